#include "access/workspace.h"

#include <inttypes.h>

#include "access/workspace.sql.h"
#include "base/clock.h"
#include "ledger/event.h"

enum {
    DEFAULT_RETENTION_DAYS = 30
};

static struct workspace *load(struct txn *txn, int64_t id)
{
    const struct memo_key key = {MEMO_WORKSPACE, .number = id};
    struct workspace *workspace = memo_get(&txn->memo, key);
    if (workspace)
        return workspace;
    workspace = memo_add(&txn->memo, key, sizeof *workspace);
    struct store *row = txn->store;
    if (store_first(row, &sql_workspace_get, ARGS(ARG_INT("id", id)))) {
        workspace->id = id;
        workspace->name = store_text(row, txn->memo.arena, "name");
        workspace->retention_days = store_int(row, "message_retention_days");
        workspace->conversation_days = store_int(row, "conversation_retention_days");
        workspace->active_conversations = store_int(row, "active_conversations");
        workspace->dead_turns = store_int(row, "dead_turns");
        workspace->purged_seq = store_int(row, "last_purged_event");
        workspace->bytes = store_int(row, "bytes");
        workspace->max_bytes = store_int(row, "max_bytes");
        workspace->quota =
            workspace->max_bytes ? workspace->max_bytes : txn->settings->workspace_max_bytes;
        workspace->deleting = store_int(row, "deleting");
    }
    return workspace;
}

struct workspace workspace_get(struct txn *txn, int64_t id)
{
    struct workspace workspace = *load(txn, id);
    workspace.bytes += usage_unwritten(&txn->usage, id);
    return workspace;
}

void workspace_expect(struct txn *txn, int64_t id)
{
    store_expect(txn->store, &sql_workspace_get, ARGS(ARG_INT("id", id)));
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
    memo_forget(&txn->memo, MEMO_WORKSPACE);
    event_append(txn, (struct event){.workspace = id,
                                     .type = EVENT_ADMIN_WORKSPACE_CHANGED,
                                     .detail = describe(txn->arena, workspace)});
    return id;
}

void workspace_begin_deletion(struct txn *txn, const struct workspace *workspace)
{
    store_run(txn->store, &sql_workspace_mark_deleting, ARGS(ARG_INT("id", workspace->id)));
    memo_forget(&txn->memo, MEMO_WORKSPACE);
    memo_forget(&txn->memo, MEMO_TOKEN);
    event_append(txn, (struct event){.workspace = WORKSPACE_DEFAULT,
                                     .type = EVENT_ADMIN_WORKSPACE_DELETED,
                                     .detail = workspace->name});
    txn_mark(txn, workspace->id, USAGE_HAS_EVENT); /* its own log then has a gap, which wakes all */
}

void workspace_end_deletion(struct txn *txn, int64_t id)
{
    store_run(txn->store, &sql_workspace_delete, ARGS(ARG_INT("id", id)));
    memo_forget(&txn->memo, MEMO_WORKSPACE);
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
    load(txn, id)->active_conversations += change;
    store_add(txn->store, &sql_workspace_count_conversations,
              ARGS(ARG_INT("id", id), ARG_SUM("change", change)));
}

void workspace_count_dead_turns(struct txn *txn, int64_t id, int64_t change)
{
    load(txn, id)->dead_turns += change;
    store_run(txn->store, &sql_workspace_count_dead_turns,
              ARGS(ARG_INT("id", id), ARG_INT("change", change)));
}

void workspace_note_purge(struct txn *txn, int64_t id, int64_t seq)
{
    load(txn, id)->purged_seq = seq;
    store_run(txn->store, &sql_workspace_note_purge, ARGS(ARG_INT("id", id), ARG_INT("seq", seq)));
}
