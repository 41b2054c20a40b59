#include "access/freeze.h"

#include "access/freeze.sql.h"
#include "access/workspace.h"
#include "ledger/event.h"

struct freeze freeze_read(struct txn *txn)
{
    const struct memo_key key = {.kind = MEMO_FREEZE};
    struct freeze *freeze = memo_get(&txn->memo, key);
    if (freeze)
        return *freeze;
    freeze = memo_add(&txn->memo, key, sizeof *freeze);
    if (store_first(txn->store, &sql_freeze_read, NO_ARGS)) {
        freeze->since = store_int(txn->store, "frozen_since");
        freeze->reason = store_bytes(txn->store, txn->memo.arena, "freeze_reason");
    }
    return *freeze;
}

void freeze_expect(struct txn *txn)
{
    store_expect(txn->store, &sql_freeze_read, NO_ARGS);
}

/* A worker follows only the logs in which it has waiters. */
static void tell_other_logs(struct txn *txn)
{
    for (int64_t id = WORKSPACE_DEFAULT;
         transaction_is_concurrent(txn->store) && (id = workspace_after(txn, id));)
        event_append(txn, (struct event){.workspace = id, .type = EVENT_WAKE_ALL});
}

struct freeze freeze_set(struct txn *txn, bool frozen, struct bytes reason)
{
    const int64_t since = freeze_read(txn).since;
    if (!frozen && since == 0)
        return (struct freeze){0};
    const struct freeze freeze =
        frozen ? (struct freeze){since ? since : txn->now, reason} : (struct freeze){0};
    store_run(txn->store, &sql_freeze_write,
              ARGS(ARG_NONZERO("since", freeze.since), ARG_BYTES("reason", freeze.reason)));
    memo_forget(&txn->memo, MEMO_FREEZE);
    event_append(txn, (struct event){.workspace = WORKSPACE_DEFAULT,
                                     .type = frozen ? EVENT_ADMIN_FROZEN : EVENT_ADMIN_THAWED});
    if (frozen)
        tell_other_logs(txn);
    return freeze;
}
