/* The named queues that runners claim turns from. One exists from its first use. */
#ifndef RESTANTE_QUEUE_TURN_QUEUE_H
#define RESTANTE_QUEUE_TURN_QUEUE_H

#include "ledger/txn.h"

struct turn_queue {
    const char *name;
    int64_t depth; /* unfinished turns */
    bool paused;
};

struct turn_queue_list {
    struct turn_queue *at;
    size_t count;
};

struct turn_queue turn_queue_get(struct txn *txn, int64_t workspace, const char *name);
void turn_queue_count(struct txn *txn, int64_t workspace, const char *name, int64_t change);
void turn_queue_pause(struct txn *txn, int64_t workspace, const char *name, bool paused);

/* In order of name. */
struct turn_queue_list turn_queue_list(struct txn *txn, int64_t workspace, const char *after,
                                       int64_t limit);

/* The depth of each name, over all workspaces. */
struct turn_queue_list turn_queue_totals(struct txn *txn);

/* Deletes up to `limit` that are empty, not paused and unused since `before`. */
int64_t turn_queue_purge(struct txn *txn, int64_t workspace, int64_t before, int64_t limit);

#endif
