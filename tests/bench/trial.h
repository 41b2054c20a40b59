/* One timed load on a running server, checked against what the server says that it holds. */
#ifndef RESTANTE_BENCH_TRIAL_H
#define RESTANTE_BENCH_TRIAL_H

#include "load.h"

/* Warms up, measures, and describes the trial on stderr. Adds the rate to the figures under the
 * work's name and `subject`. */
struct load_result trial_run(const struct system_server *server, const struct work *work,
                             double seconds, const char *subject);

/* The CPU time that each part of the server has used so far, and this process, in microseconds. */
struct trial_cpu {
    double parts[SYSTEM_MOST_PARTS];
    double generator;
};
struct trial_cpu trial_cpu(const struct system_server *server);

/* Ends a trial's line on stderr with what one of its operations cost each of those. */
void trial_print_cpu(const struct system_server *server, struct trial_cpu before,
                     struct trial_cpu after, double operations);

#endif
