#include "access/freeze.h"

#include "access/workspace.h"
#include "ledger/event.h"

struct instance {
    int64_t id;
    struct freeze freeze;
};

/* clang-format off */
static const struct record_table instances = RECORD_TABLE(instance, "instance", RECORD_ROWS,
    RECORD_COLUMN(instance, id, "id", 0),
    RECORD_COLUMN(instance, freeze.since, "frozen_since", RECORD_NULLABLE),
    RECORD_COLUMN(instance, freeze.reason, "freeze_reason", 0),
);
/* clang-format on */

#define THE_INSTANCE RECORD_ID(1)

struct freeze freeze_read(struct txn *txn)
{
    const struct instance *instance = record_get(txn->store, &instances, THE_INSTANCE);
    return instance ? instance->freeze : (struct freeze){0};
}

void freeze_want(struct txn *txn)
{
    record_want(txn->store, &instances, THE_INSTANCE);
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
    struct instance *instance = record_get(txn->store, &instances, THE_INSTANCE);
    const int64_t since = freeze_read(txn).since;
    if (!instance || (!frozen && since == 0))
        return (struct freeze){0};
    const struct freeze freeze =
        frozen ? (struct freeze){since ? since : txn->now, reason} : (struct freeze){0};
    instance->freeze = freeze;
    record_change(txn->store, instance);
    event_append(txn, (struct event){.workspace = WORKSPACE_DEFAULT,
                                     .type = frozen ? EVENT_ADMIN_FROZEN : EVENT_ADMIN_THAWED});
    if (frozen)
        tell_other_logs(txn);
    return freeze;
}
