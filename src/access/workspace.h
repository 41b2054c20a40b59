/* Workspaces, which share nothing with each other. An id is never used again. */
#ifndef RESTANTE_ACCESS_WORKSPACE_H
#define RESTANTE_ACCESS_WORKSPACE_H

#include "ledger/txn.h"

enum {
    /* Named `default`. It also records the events of the whole instance. */
    WORKSPACE_DEFAULT = 1
};

struct workspace {
    int64_t id;
    const char *name;
    int64_t retention_days;       /* 0 for the default */
    int64_t conversation_days;    /* for which an idle one keeps its memory; 0 for ever */
    int64_t active_conversations; /* those with a turn ready or running */
    int64_t dead_turns;
    int64_t purged_seq;
    int64_t bytes;     /* see ledger/usage.h */
    int64_t max_bytes; /* 0 for the setting */
    int64_t quota;     /* the one of those that applies; 0 is no limit */
    bool deleting;     /* it admits nobody, and its rows are on their way out */
};

/* Zeroed if there is none. */
struct workspace workspace_get(struct txn *txn, int64_t id);
void workspace_expect(struct txn *txn, int64_t id); /* see store_expect() */

/* Its id, or 0. */
int64_t workspace_find(struct txn *txn, const char *name);

/* The id that follows `id`, or 0. */
int64_t workspace_after(struct txn *txn, int64_t id);

/* In order of name. */
struct store_ids workspace_list(struct txn *txn, const char *after, int64_t limit);

/* Creates it, or changes its retentions and `max_bytes`, and returns its id. */
int64_t workspace_put(struct txn *txn, const struct workspace *workspace);

/* The first and the last step of deleting it. coordinator/teardown.h has those between. */
void workspace_begin_deletion(struct txn *txn, const struct workspace *workspace);
void workspace_end_deletion(struct txn *txn, int64_t id);

/* How long mail may wait, and how long what has ended is kept. */
int64_t workspace_window(const struct workspace *workspace);

/* When something sent now expires. `ttl`, if above zero, can only bring that closer. */
int64_t workspace_expiry(const struct workspace *workspace, int64_t now, int64_t ttl);

/* The `bytes` of the one that has most. */
int64_t workspace_most_bytes(struct txn *txn);

void workspace_count_conversations(struct txn *txn, int64_t id, int64_t change);
void workspace_count_dead_turns(struct txn *txn, int64_t id, int64_t change);
void workspace_note_purge(struct txn *txn, int64_t id, int64_t seq);

#endif
