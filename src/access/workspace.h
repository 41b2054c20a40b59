/* Workspaces, which share nothing with each other. One is never deleted. */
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
    int64_t retention_days; /* 0 for the default */
    int64_t active_conversations;
    int64_t dead_turns;
    int64_t purged_seq;
};

/* Zeroed if there is none. */
struct workspace workspace_get(struct txn *txn, int64_t id);

/* Its id, or 0. */
int64_t workspace_find(struct txn *txn, const char *name);

/* The id that follows `id`, or 0. */
int64_t workspace_after(struct txn *txn, int64_t id);

/* In order of name. */
struct store_ids workspace_list(struct txn *txn, const char *after, int64_t limit);

/* Creates or changes it, and returns its id. */
int64_t workspace_put(struct txn *txn, const char *name, int64_t retention_days);

/* How long mail may wait, and how long what has ended is kept. */
int64_t workspace_window(const struct workspace *workspace);

/* When something sent now expires. `ttl`, if above zero, can only bring that closer. */
int64_t workspace_expiry(const struct workspace *workspace, int64_t now, int64_t ttl);

void workspace_count_conversations(struct txn *txn, int64_t id, int64_t change);
void workspace_count_dead_turns(struct txn *txn, int64_t id, int64_t change);
void workspace_note_purge(struct txn *txn, int64_t id, int64_t seq);

#endif
