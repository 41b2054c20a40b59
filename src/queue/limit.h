/* What a queue's limits and its timed pause let a claim start. */
#ifndef RESTANTE_QUEUE_LIMIT_H
#define RESTANTE_QUEUE_LIMIT_H

#include "queue/turn_queue.h"

enum limit_reason {
    LIMIT_NONE,
    LIMIT_PAUSED, /* for a time; an operator's pause is `queue->paused` */
    LIMIT_QUEUE,
    LIMIT_GROUP,
    LIMIT_RATE,
    LIMIT_REASON_COUNT
};

struct limit_block {
    enum limit_reason reason;
    int64_t until; /* 0 if it lasts until a turn ends */
};

/* What holds back a ready turn of `group` now, which is NULL for a turn with no group; and what
 * holds back the whole queue, where LIMIT_GROUP means that every group with a ready turn is full.
 * They write nothing, so a lease counts until its lapse has been noticed. */
struct limit_block limit_on_group(struct txn *txn, const struct turn_queue *queue,
                                  const char *group);
struct limit_block limit_on_queue(struct txn *txn, const struct turn_queue *queue);

/* How many more may start now: on the queue, and of the turns with no group. */
int64_t limit_room(const struct txn *txn, const struct turn_queue *queue);
int64_t limit_room_of_ungrouped(struct txn *txn, const struct turn_queue *queue);

/* When the pause and the rate next let one start, or 0 if they do now. */
int64_t limit_next_start(const struct txn *txn, const struct turn_queue *queue);

void limit_count_starts(struct txn *txn, struct turn_queue *queue, int64_t starts);

/* A limit below zero in `wanted` stays as it is. */
void limit_set(struct txn *txn, int64_t workspace, const char *name,
               const struct turn_queue_limits *wanted);

#endif
