#include "access/workspace.h"

#include <inttypes.h>

#include "access/workspace.sql.h"
#include "base/clock.h"
#include "ledger/event.h"
#include "ledger/position.h"

enum {
    DEFAULT_RETENTION_DAYS = 30
};

struct workspace workspace_get(struct txn *txn, int64_t id)
{
    const struct workspace *row = record_get(txn->store, &usage_workspaces, RECORD_ID(id));
    if (!row)
        return (struct workspace){0};
    struct workspace workspace = *row;
    workspace.quota = row->max_bytes ? row->max_bytes : txn->settings->workspace_max_bytes;
    return workspace;
}

int64_t workspace_find(struct txn *txn, const char *name)
{
    return store_number(txn->store, &sql_workspace_find, ARGS(ARG_TEXT("name", name)));
}

int64_t workspace_after(struct txn *txn, int64_t id)
{
    return store_number(txn->store, &sql_workspace_after, ARGS(ARG_INT("id", id)));
}

struct store_ids workspace_list(struct txn *txn, const char *after, int64_t limit)
{
    return store_ids(txn->store, txn->arena, &sql_workspace_list,
                     ARGS(ARG_TEXT("after", after), ARG_INT("limit", limit)));
}

static const char *describe(struct arena *arena, const struct workspace *workspace)
{
    const char *retention =
        arena_printf(arena, "retention %" PRId64 " days", workspace_window(workspace) / CLOCK_DAY);
    if (workspace->conversation_days)
        retention = arena_printf(arena, "%s, conversations %" PRId64 " days", retention,
                                 workspace->conversation_days);
    return workspace->max_bytes
               ? arena_printf(arena, "%s, quota %" PRId64 " bytes", retention, workspace->max_bytes)
               : retention;
}

int64_t workspace_put(struct txn *txn, const struct workspace *workspace)
{
    int64_t id = workspace_find(txn, workspace->name);
    if (!id)
        id = txn_next(txn, COUNTER_LAST_WORKSPACE);
    store_run(txn->store, &sql_workspace_put,
              ARGS(ARG_INT("id", id), ARG_TEXT("name", workspace->name),
                   ARG_NONZERO("days", workspace->retention_days),
                   ARG_NONZERO("conversation_days", workspace->conversation_days),
                   ARG_NONZERO("max_bytes", workspace->max_bytes)));
    event_append(txn, (struct event){.workspace = id,
                                     .type = EVENT_ADMIN_WORKSPACE_CHANGED,
                                     .detail = describe(txn->arena, workspace)});
    return id;
}

void workspace_begin_deletion(struct txn *txn, const struct workspace *workspace)
{
    txn_change_workspace(txn, workspace->id)->deleting = true;
    event_append(txn, (struct event){.workspace = WORKSPACE_DEFAULT,
                                     .type = EVENT_ADMIN_WORKSPACE_DELETED,
                                     .detail = workspace->name});
    /* Its own log then has a gap, which wakes all. */
    position_advance(txn, workspace->id, COUNTER_LAST_EVENT);
}

void workspace_end_deletion(struct txn *txn, int64_t id)
{
    store_run(txn->store, &sql_workspace_delete, ARGS(ARG_INT("id", id)));
    txn_note_erasure(txn);
}

int64_t workspace_window(const struct workspace *workspace)
{
    const int64_t days = workspace->retention_days;
    return (days ? days : DEFAULT_RETENTION_DAYS) * CLOCK_DAY;
}

int64_t workspace_expiry(const struct workspace *workspace, int64_t now, int64_t ttl)
{
    const int64_t window = workspace_window(workspace);
    return now + (ttl > 0 && ttl < window ? ttl : window);
}

int64_t workspace_most_bytes(struct txn *txn)
{
    return store_number(txn->store, &sql_workspace_most_bytes, NO_ARGS);
}

void workspace_count_conversations(struct txn *txn, int64_t id, int64_t change)
{
    txn_change_workspace(txn, id)->active_conversations += change;
}

void workspace_count_dead_turns(struct txn *txn, int64_t id, int64_t change)
{
    txn_change_workspace(txn, id)->dead_turns += change;
}

/* A restore moves it past events that are still to be purged. */
void workspace_note_purge(struct txn *txn, int64_t id, int64_t seq)
{
    if (workspace_get(txn, id).purged_seq < seq)
        txn_change_workspace(txn, id)->purged_seq = seq;
}
