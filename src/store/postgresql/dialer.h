/* Connects again and again until it succeeds, on a thread of its own. libpq can look up a name, or
 * give up on one host for the next, only by blocking. */
#ifndef RESTANTE_STORE_POSTGRESQL_DIALER_H
#define RESTANTE_STORE_POSTGRESQL_DIALER_H

#include "store/postgresql/pipeline.h"

struct dialer;

/* As pipeline_open(). `url` must outlast the dialer. */
typedef struct pipeline *dialer_function(const char *url, struct arena *arena,
                                         const char **problem);

struct dialer *dialer_start(dialer_function *dial, const char *url);

/* Waits at most `patience`, and not at all once an attempt has failed or outlasted a wait. NULL,
 * with the reason, if there is no pipeline yet. */
struct pipeline *dialer_take(struct dialer *dialer, int64_t patience, struct arena *arena,
                             const char **problem);

/* Waits for the attempt that is under way. */
void dialer_stop(struct dialer *dialer);

#endif
