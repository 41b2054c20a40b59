/* The dead letters: an entry for each item that ran out of attempts, until an operator acts. */
#ifndef RESTANTE_QUEUE_DEAD_LETTER_H
#define RESTANTE_QUEUE_DEAD_LETTER_H

#include "queue/item.h"

enum dead_letter_source {
    DEAD_LETTER_TURNS,
    DEAD_LETTER_MESSAGES,
    DEAD_LETTER_ALL,
};

struct dead_letter {
    int64_t id;
    int64_t at;
    struct item item;
};

/* A workspace, lane, error or list that is 0, absent or empty matches all. */
struct dead_letter_filter {
    enum dead_letter_source source;
    int64_t workspace;
    const char *lane;
    struct bytes error;   /* a part of it */
    int64_t through;      /* the last id */
    struct store_ids ids; /* only these */
    bool by_item;         /* in the order of their items, and not of their deaths */
};

/* Ends a queued item as dead. If the workspace then has too many dead turns, evicts the oldest
 * of the end user, the group or the conversation that has most. */
void dead_letter_bury(struct txn *txn, struct item *item);

bool dead_letter_get(struct txn *txn, int64_t id, struct dead_letter *entry);

/* Up to `limit` matches after `*cursor`, an entry's id or its item's, in order, out of a bounded
 * number of entries. Moves
 * `*cursor` past those examined, or sets it to 0 if no more follow. */
struct store_ids dead_letter_scan(struct txn *txn, const struct dead_letter_filter *filter,
                                  int64_t *cursor, size_t limit);

/* The entry goes and the item returns to its place, with fresh attempts and a fresh TTL. A
 * turn goes on from its last step, or if it is to be `fresh` from nothing. */
void dead_letter_replay(struct txn *txn, struct item *item, bool fresh);

/* The entry and the payload go; the item stays dead. */
void dead_letter_discard(struct txn *txn, struct item *item);

/* Only the entry goes. The caller saves or deletes the item. */
void dead_letter_forget(struct txn *txn, struct item *item);

/* 0 if there is no such entry. */
int64_t dead_letter_workspace(struct txn *txn, int64_t id);

#endif
