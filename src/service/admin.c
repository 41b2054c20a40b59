#include "service/admin.h"

#include "ledger/event.h"
#include "mailbox/mailbox.h"
#include "queue/item.h"
#include "queue/overdue.h"

static enum result get_status(struct call *call, const struct call_nothing *request,
                              struct admin_status *status)
{
    (void)request;
    struct store *store = call->txn->store;
    status->writable = !call->read_only;
    status->active_conversations = counter_read(store, COUNTER_ACTIVE_CONVERSATIONS);
    status->dead_lettered = counter_read(store, COUNTER_TURNS_DEAD);
    status->processed = counter_read(store, COUNTER_TURNS_COMPLETED) + status->dead_lettered;
    status->queues = turn_queue_totals(call->txn);
    return RESULT_OK;
}
SERVICE(admin_get_status, get_status, call_nothing, admin_status, CALL_ADMIN, CALL_REPORTS_HEALTH);

static enum result list_workspaces(struct call *call, const struct call_page *query,
                                   struct admin_workspace_page *page)
{
    struct txn *txn = call->txn;
    const struct store_ids ids =
        workspace_list(txn, query->after ? query->after : "", query->limit + 1);
    for (size_t i = 0; i < ids.count && (int64_t)i < query->limit; i++) {
        const struct workspace workspace = workspace_get(txn, ids.at[i]);
        *ARENA_PUSH(txn->arena, page) = workspace;
        page->next = (int64_t)ids.count > query->limit ? workspace.name : NULL;
    }
    return RESULT_OK;
}
SERVICE(admin_list_workspaces, list_workspaces, call_page, admin_workspace_page, CALL_ADMIN, 0);

static enum result put_workspace(struct call *call, const struct admin_request *request,
                                 struct workspace *workspace)
{
    const int64_t id = workspace_put(call->txn, request->workspace, request->retention_days);
    *workspace = workspace_get(call->txn, id);
    return RESULT_OK;
}
SERVICE(admin_put_workspace, put_workspace, admin_request, workspace, CALL_ADMIN, CALL_WRITES);

static enum result set_ceiling(struct call *call, const struct admin_request *request,
                               struct mailboxes_view *view)
{
    int64_t workspace;
    CALL_TRY(call_find_workspace(call, request->workspace, &workspace));
    mailbox_set_ceiling(call->txn, workspace, request->address, request->max_queued);
    *view = mailboxes_view_of(call, workspace, request->address);
    return RESULT_OK;
}
SERVICE(admin_set_ceiling, set_ceiling, admin_request, mailboxes_view, CALL_ADMIN, CALL_WRITES);

static enum result empty_mailbox(struct call *call, const struct admin_request *request,
                                 struct admin_count *cancelled)
{
    struct txn *txn = call->txn;
    struct call_progress *progress = &call->progress;
    int64_t workspace;
    struct mailbox mailbox;
    CALL_TRY(call_find_workspace(call, request->workspace, &workspace));
    if (!mailbox_find(txn, workspace, request->address, &mailbox))
        return RESULT_OK;
    if (!progress->through) {
        progress->through = txn_last(txn, COUNTER_LAST_ITEM);
        event_append(txn, (struct event){.workspace = workspace,
                                         .type = EVENT_ADMIN_MAILBOX_EMPTIED,
                                         .lane = request->address});
    }
    overdue_lane(txn, mailbox.lane); /* a message whose lease has lapsed is queued */
    progress->count += mailbox_cancel(txn, mailbox.lane, 1U << ITEM_QUEUED, progress->through);
    cancelled->count = progress->count;
    call->again = txn->unfinished;
    return RESULT_OK;
}
SERVICE(admin_empty_mailbox, empty_mailbox, admin_request, admin_count, CALL_ADMIN, CALL_WRITES);

static enum result pause_queue(struct call *call, const struct admin_request *request,
                               struct turn_queue *queue)
{
    int64_t workspace;
    CALL_TRY(call_find_workspace(call, request->workspace, &workspace));
    turn_queue_pause(call->txn, workspace, request->queue, request->paused);
    *queue = turn_queue_get(call->txn, workspace, request->queue);
    return RESULT_OK;
}
SERVICE(admin_pause_queue, pause_queue, admin_request, turn_queue, CALL_ADMIN, CALL_WRITES);

static enum result get_freeze(struct call *call, const struct call_nothing *request,
                              struct freeze *freeze)
{
    (void)request;
    *freeze = freeze_read(call->txn);
    return RESULT_OK;
}
SERVICE(admin_get_freeze, get_freeze, call_nothing, freeze, CALL_ADMIN, 0);

static enum result set_freeze(struct call *call, const struct admin_request *request,
                              struct freeze *freeze)
{
    *freeze = freeze_set(call->txn, request->frozen, request->reason);
    return RESULT_OK;
}
SERVICE(admin_set_freeze, set_freeze, admin_request, freeze, CALL_ADMIN, CALL_WRITES);
