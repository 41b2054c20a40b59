/* The items that a runner's threads have in hand.
 *
 * A lease that lapses, as while the runner is suspended, can come back to another of its threads,
 * whose claim was waiting. That thread offers the new lease to the holder, whose run then goes on
 * under it, and is not done twice. */
#ifndef RESTANTE_CLI_RUNNER_HOLDING_H
#define RESTANTE_CLI_RUNNER_HOLDING_H

#include <pthread.h>

#include "base/arena.h"

struct holding {
    struct holding *next;
    struct bytes item;
    struct holding_offer *offer;
};

struct holdings {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct holding *first;
};

#define HOLDING_NONE                                              \
    {                                                             \
        PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, NULL \
    }

/* `item` is the delivery's JSON. It and `holding` must last until holding_end(). */
void holding_begin(struct holdings *all, struct holding *holding, struct bytes item);

/* Declines any offer. It may be called again. */
void holding_end(struct holdings *all, struct holding *holding);

/* If that very work is in hand, waits for its holder to decide. True if it took the lease. */
bool holding_offer(struct holdings *all, struct bytes item);

/* For a holder whose receipt is void: the one on offer, in `arena`, or after a short wait NULL. */
const char *holding_accept(struct holdings *all, struct holding *holding, struct arena *arena);

#endif
