/* The sweeper daemon: the sweep and the metrics file, each on its clock, and the bus's hub. */
#ifndef RESTANTE_SWEEPER_SWEEPER_H
#define RESTANTE_SWEEPER_SWEEPER_H

#include "base/settings.h"

/* Returns the exit status, after SIGTERM or SIGINT or if it cannot start. */
int sweeper_run(const struct settings *settings);

#endif
