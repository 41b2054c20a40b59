/* The supervisor: it gets the socket, migrates the store, and keeps the workers running. */
#ifndef RESTANTE_WORKER_POOL_H
#define RESTANTE_WORKER_POOL_H

#include "base/settings.h"

/* Returns the exit status, after SIGTERM or if it cannot start. */
int pool_run(const struct settings *settings);

#endif
