/* Counts the long-polls and streams that a worker holds, so that it never holds too many and no
 * one token takes them all. A token is counted together with those that it has made. */
#ifndef RESTANTE_RUNTIME_PARKING_H
#define RESTANTE_RUNTIME_PARKING_H

#include <stdint.h>

#include "base/list.h"

enum {
    PARKING_BUCKETS = 64
};

struct parking {
    int64_t capacity, taken;
    struct list owners[PARKING_BUCKETS];
};

/* It holds `wanted`, or fewer if the process may not open that many files. */
void parking_init(struct parking *parking, int64_t wanted);

/* NULL if there is no room. `root` is the token's. */
struct parking_owner *parking_enter(struct parking *parking, int64_t root);

/* Takes what parking_enter() gave, or NULL. */
void parking_leave(struct parking *parking, struct parking_owner *owner);

#endif
