/* A worker process: one event loop that serves many requests. */
#ifndef RESTANTE_WORKER_WORKER_H
#define RESTANTE_WORKER_WORKER_H

#include "worker/roster.h"

/* Serves until SIGTERM, finishes the requests that it has, and returns the exit status. */
int worker_run(const struct settings *settings, int socket, struct roster *roster, int index);

#endif
