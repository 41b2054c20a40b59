#include "operations/mailboxes.h"

#include "base/clock.h"
#include "ledger/position.h"
#include "mailbox/mailbox.h"
#include "mailbox/presence.h"
#include "mailbox/session.h"
#include "mailbox/team.h"
#include "operations/item_shapes.h"

struct mailboxes_view mailboxes_view_of(struct call *call, int64_t workspace, const char *address)
{
    struct txn *txn = call->txn;
    struct mailboxes_view view = {.address = address,
                                  .own = call_has_address(call, address),
                                  .max_queued = txn->settings->mailbox_max_queued};
    struct mailbox mailbox;
    if (!mailbox_find(txn, workspace, address, &mailbox))
        return view;
    const struct lane *lane = mailbox.lane;
    view.live = presence_of(txn, lane, NULL) == PRESENCE_LIVE;
    if (!view.own)
        return view;
    view.queued = lane->queued;
    view.delivering = lane->leased;
    view.max_queued = mailbox.max_queued;
    view.due_at = lane_is_empty(lane) ? 0 : mailbox_due_at(txn, lane);
    view.is_due = view.due_at && view.due_at <= txn->now;
    view.dropped = mailbox.dropped;
    view.oldest_queued_at = lane_oldest_queued_at(txn, lane);
    view.last_received_at = lane->attended_at ? clock_earlier(lane->attended_at, txn->now) : 0;
    view.waiting = waiting_of_lane(txn, lane);
    if (call->caller.role == TOKEN_ADMIN)
        view.as_of = position_last(txn, workspace, COUNTER_LAST_EVENT, 0);
    return view;
}

static enum result get(struct call *call, const struct mailboxes_request *request,
                       struct mailboxes_view *view)
{
    CALL_TRY(call_need_address(call, request->address));
    *view = mailboxes_view_of(call, call->workspace.id, request->address);
    if (!view->is_due)
        call->wait = (struct call_wait){CALL_ON_MAIL, request->address, 0, view->due_at};
    return RESULT_OK;
}

void mailboxes_show(struct shape *out, const struct mailboxes_view *view)
{
    struct shape *own = SHAPE_IF(out, view->own);
    shape_title(out, "Mailbox",
                "Only the first three are shown for an address that is not the caller's.");
    SHOW(out, ALWAYS, text, "address", view->address, NULL);
    SHOW_CHOICE(out, "kind", name_kinds, name_kind_of(view->address), NULL);
    SHOW(out, ALWAYS, boolean, "live", view->live, "Someone is receiving there.");
    SHOW(own, ALWAYS, boolean, "due", view->is_due, "A receive would get a message now.");
    SHOW(own, ALWAYS, integer, "queued", view->queued, NULL);
    SHOW(own, ALWAYS, integer, "delivering", view->delivering, NULL);
    SHOW(own, ALWAYS, integer, "maxQueued", view->max_queued, NULL);
    SHOW(own, ALWAYS, integer, "dropped", view->dropped, "Sends that the ceiling refused.");
    SHOW(own, OR_NULL, time, "oldestQueuedAt", view->oldest_queued_at, NULL);
    SHOW(own, OR_NULL, time, "lastReceivedAt", view->last_received_at, NULL);
    SHOW(out, IF_ANY, integer, "asOf", view->as_of,
         "For an admin: what to pass on, to cancel only these queued messages.");
    item_shapes_waiting(out, &view->waiting);
}

OPERATION(mailboxes_get, get, mailboxes_request, mailboxes_view, mailboxes_show, CALL_READER, 0,
          ROUTE(GET, "/v1/mailboxes/{address}", "getMailbox",
                "Show a mailbox, or wait for mail without taking it"),
          FIELDS(FIELD("address", ADDRESS, mailboxes_request, address, "Your own address.",
                       REQUIRED),
                 FIELD_OF_WAIT("until a message is due"), FIELD_OF_WORKSPACE),
          200);

static enum result list(struct call *call, const struct mailboxes_query *query,
                        struct mailboxes_page *page)
{
    struct txn *txn = call->txn;
    const int64_t workspace = call->workspace.id;
    struct name_list addresses =
        mailbox_list(txn, workspace, query->prefix, query->page.after, query->page.limit + 1);
    page->next = call_page_of_names(&query->page, &addresses);
    for (size_t i = 0; i < addresses.count; i++) {
        if (team_job_has_read_enough(txn)) {
            page->next = addresses.at[i - 1];
            break;
        }
        if (!session_has_ended(txn, workspace, addresses.at[i]))
            *ARENA_PUSH(txn->arena, page) = mailboxes_view_of(call, workspace, addresses.at[i]);
    }
    return RESULT_OK;
}

static void show_page(struct shape *out, const struct mailboxes_page *page)
{
    SHOW_EACH(out, "mailboxes", mailboxes_show, page);
    shape_next_page(out, page->next);
}

OPERATION(mailboxes_list, list, mailboxes_query, mailboxes_page, show_page, CALL_READER, 0,
          ROUTE(GET, "/v1/mailboxes", "listMailboxes", "List who can be written to"),
          FIELDS(FIELD("prefix", NAME, mailboxes_query, prefix,
                       "Only addresses that start with this, such as team:."),
                 FIELDS_OF_PAGE(mailboxes_query, page.limit, page.after), FIELD_OF_WORKSPACE),
          200);
