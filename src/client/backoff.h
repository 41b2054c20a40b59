/* When to try again. */
#ifndef RESTANTE_CLIENT_BACKOFF_H
#define RESTANTE_CLIENT_BACKOFF_H

#include <stdint.h>

#define BACKOFF_SHORTEST INT64_C(500)
#define BACKOFF_LONGEST INT64_C(10000)
#define BACKOFF_FOREVER INT64_MAX
#define BACKOFF_GIVE_UP INT64_C(-1)

/* One run of failures. Set `patience` and zero the rest. */
struct backoff {
    int64_t patience; /* from the first failure to the last try */
    int64_t failures;
    int64_t first_failure;
};

/* Counts a failure, and gives the pause before the next try, or BACKOFF_GIVE_UP. Pauses double,
 * with jitter, and are never shorter than `retry_after`. Needs id_init(). */
int64_t backoff_next(struct backoff *backoff, int64_t now, int64_t retry_after);

#endif
