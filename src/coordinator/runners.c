#include "coordinator/runners.h"

#include "access/quota.h"
#include "coordinator/runners.sql.h"
#include "mailbox/presence.h"
#include "queue/turn_queue.h"

void runners_note_claim(struct txn *txn, int64_t workspace, const char *name)
{
    struct turn_queue *queue = turn_queue_find(txn, workspace, name);
    if (!queue && quota_has_room(txn, workspace)) /* or a claim on an invented queue makes none */
        queue = turn_queue_open(txn, workspace, name);
    if (!queue || !presence_advance(txn, &queue->claimed_at))
        return;
    queue->touched_at = txn->now;
    record_change_unsynced(txn->store, queue);
}

bool runners_claimed_lately(struct txn *txn, int64_t workspace, const char *queue)
{
    return presence_is_recent(txn, turn_queue_get(txn, workspace, queue).claimed_at);
}

bool runners_find_lease(struct txn *txn, int64_t workspace, const char *queue, struct item *turn)
{
    const int64_t id = store_number(
        txn->store, &sql_runners_first_lease,
        ARGS(ARG_INT("workspace", workspace), ARG_TEXT("queue", queue), ARG_INT("now", txn->now)));
    return id && item_get(txn, id, turn);
}
