/* One timed load on a running server, checked against what the server says that it holds. */
#ifndef RESTANTE_BENCH_TRIAL_H
#define RESTANTE_BENCH_TRIAL_H

#include "load.h"

/* Warms up, measures, and describes the trial on stderr. Adds the rate to the figures under the
 * work's name and `subject`. */
struct load_result trial_run(const struct system_server *server, const struct work *work,
                             double seconds, const char *subject);

#endif
