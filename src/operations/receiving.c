#include "operations/receiving.h"

#include <string.h>

#include "access/quota.h"
#include "mailbox/drain.h"
#include "mailbox/mailbox.h"
#include "mailbox/presence.h"
#include "mailbox/session.h"
#include "mailbox/team.h"
#include "operations/item_shapes.h"
#include "operations/leases.h"
#include "queue/lease.h"
#include "queue/overdue.h"

enum stage {
    STAGE_START,
    STAGE_TAKEN_OVER,
};

static enum result check(struct call *call, const struct receiving_request *request,
                         struct call_nothing *reply)
{
    (void)reply;
    CALL_TRY(call_need_address(call, request->address));
    if (name_kind_of(request->address) == NAME_TEAM)
        return txn_refuse_field(call->txn, RESULT_INVALID_REQUEST, "address",
                                "%s is a team, whose mail goes to its members; receive from a "
                                "member's address",
                                request->address);
    return session_check(call->txn, call->workspace.id, request->address);
}

#define ADDRESS_FIELD \
    FIELD("address", ADDRESS, receiving_request, address, "Your own address.", REQUIRED)

OPERATION(receiving_check, check, receiving_request, call_nothing, shape_nothing, CALL_AGENT,
          CALL_FREEZES,
          ROUTE(GET, "/v1/mailboxes/{address}/channel", "openChannel", "Stream deliveries"),
          FIELDS(ADDRESS_FIELD,
                 FIELD_OF_COUNT("max", receiving_request, terms.max,
                                "The most to hold under lease at once.", .fallback = 16),
                 FIELD_OF_LEASE(receiving_request, terms.lease)),
          EVENT_STREAM("An event `message`, holding a Delivery, for each"), .http = HTTP_NO_COOKIE);

/* A repeat changes nothing, so each run of a waiting receive finds the same `lost`. */
static enum result acknowledge(struct call *call, const struct name_list *receipts,
                               struct name_list *lost)
{
    if (receipts->count > 0)
        txn_confirm(call->txn);
    for (size_t i = 0; i < receipts->count; i++) {
        struct item item;
        int64_t nonce;
        enum result result = leases_find(call, receipts->at[i], &item, &nonce);
        if (result == RESULT_FORBIDDEN) {
            call->txn->refusal.index = (int64_t)i;
            return result;
        }
        if (result == RESULT_OK)
            result = lease_ack(call->txn, &item, nonce, (struct bytes){0});
        if (result == RESULT_CANCELLED)
            lease_let_go(call->txn, &item);
        if (result != RESULT_OK)
            *ARENA_PUSH(call->txn->arena, lost) = receipts->at[i];
    }
    return RESULT_OK;
}

/* True once no lease is left. */
static bool take_over(struct txn *txn, const struct lane *lane)
{
    const struct store_ids leased = lane_leased_items(txn, lane, OVERDUE_MOST_AT_ONCE);
    struct item item;
    for (size_t i = 0; i < leased.count && item_get(txn, leased.at[i], &item); i++)
        overdue_lapse(txn, &item);
    return leased.count < OVERDUE_MOST_AT_ONCE;
}

static enum result cancel(struct call *call, const struct receiving_wait *wait,
                          struct call_nothing *reply)
{
    (void)reply;
    event_append(call->txn, (struct event){.workspace = call->workspace.id,
                                           .type = EVENT_CANCEL_WAIT,
                                           .detail = wait->tag});
    return RESULT_OK;
}
OPERATION(receiving_cancel, cancel, receiving_wait, call_nothing, shape_nothing,
          .access = CALL_AGENT, .traits = CALL_WRITES);

bool receiving_is_cancelled_by(const struct receiving_wait *wait, const struct event *event)
{
    return event->type == EVENT_CANCEL_WAIT && event->seq > wait->after &&
           strcmp(event->detail, wait->tag) == 0;
}

/* The store may hold a cancel, and a message sent after it, that this worker has yet to hear of. */
static bool is_cancelled(struct call *call, const struct receiving_wait *wait)
{
    if (!wait || !wait->has_begun)
        return false;
    for (int64_t after = wait->after;;) {
        const struct event_list events = event_read_after(call->txn, call->workspace.id, after);
        for (size_t i = 0; i < events.count; i++) {
            if (receiving_is_cancelled_by(wait, &events.at[i]))
                return true;
        }
        if (events.count < EVENT_PAGE_SIZE)
            return false;
        after = events.at[events.count - 1].seq;
    }
}

/* With no room for a new mailbox, a receiver waits without one, unless a team may have mail for it.
 */
static bool may_open(struct call *call, const char *address)
{
    struct txn *txn = call->txn;
    const int64_t workspace = call->workspace.id;
    return mailbox_find(txn, workspace, address, &(struct mailbox){0}) ||
           quota_has_room(txn, workspace) || team_list_of_member(txn, workspace, address).count > 0;
}

static enum result receive(struct call *call, const struct receiving_request *request,
                           struct receiving_reply *reply)
{
    struct txn *txn = call->txn;
    CALL_TRY(check(call, request, NULL));
    CALL_TRY(acknowledge(call, &request->ack, &reply->lost));
    if (!may_open(call, request->address)) {
        call->claim = &reply->claim;
        call->wait = (struct call_wait){.topic = CALL_ON_MAILBOX, .name = request->address};
        return RESULT_OK;
    }
    struct lane *lane = mailbox_open(txn, call->workspace.id, request->address).lane;
    if (request->takeover && call->progress.stage == STAGE_START) {
        call->again = !take_over(txn, lane);
        if (call->again)
            return RESULT_OK;
        call->progress.stage = STAGE_TAKEN_OVER;
    }

    struct claim_terms terms = request->terms;
    if (terms.lease == 0)
        terms.lease = txn->settings->mailbox_lease;
    int64_t next_due = 0;
    if (!is_cancelled(call, request->wait))
        reply->claim = drain_to_receiver(txn, lane, &terms, &next_due);
    call->claim = &reply->claim;
    call->again = reply->claim.count == 0 && txn->unfinished;
    if (reply->claim.count == 0 || terms.holder)
        call->wait = (struct call_wait){CALL_ON_MAILBOX, request->address, 0, next_due};
    return RESULT_OK;
}

static void want(struct txn *txn, int64_t workspace, const void *input)
{
    const struct receiving_request *request = input;
    for (size_t i = 0; i < request->ack.count; i++)
        item_want(txn, id_parse_receipt(request->ack.at[i]).item);
    mailbox_want_delivery(txn, workspace, request->address);
    team_want_member(txn, workspace, request->address);
}

static void show_received(struct shape *out, const struct receiving_reply *reply)
{
    SHOW_EACH(out, "messages", item_shapes_delivery, &reply->claim);
    SHOW(out, ALWAYS, names, "lost", &reply->lost, "The receipts in `ack` that were void.");
}

OPERATION(
    receiving_receive, receive, receiving_request, receiving_reply, show_received, CALL_AGENT,
    CALL_FREEZES | CALL_CLAIMS,
    ROUTE(POST, "/v1/mailboxes/{address}/receive", "receive", "Take messages under a lease"),
    FIELDS(ADDRESS_FIELD,
           FIELD_OF_COUNT("max", receiving_request, terms.max, "The most to take.", .fallback = 10),
           FIELD_OF_WAIT("for a message"), FIELD_OF_LEASE(receiving_request, terms.lease),
           FIELD("ack", IDS, receiving_request, ack,
                 "Receipts to acknowledge first, which saves a call.",
                 BETWEEN(0, BOUNDS_PAGE_ITEMS)),
           FIELD("takeover", BOOLEAN, receiving_request, takeover,
                 "First lapse every lease on the mailbox, for a receiver that has restarted.")),
    200, .want = want);

static enum result depart(struct call *call, const struct receiving_departure *departure,
                          struct call_nothing *reply)
{
    (void)reply;
    struct txn *txn = call->txn;
    CALL_TRY(call_enter(call, departure->workspace));
    for (size_t i = 0; i < departure->unwritten.count; i++) {
        const struct id_receipt receipt = departure->unwritten.at[i];
        struct item item;
        if (item_get(txn, receipt.item, &item) &&
            lease_release(txn, &item, receipt.nonce, 0) == RESULT_CANCELLED)
            lease_let_go(txn, &item);
    }
    struct mailbox mailbox;
    if (departure->address && mailbox_find(txn, departure->workspace, departure->address, &mailbox))
        presence_renew(txn, mailbox.lane);
    return RESULT_OK;
}
OPERATION(receiving_depart, depart, receiving_departure, call_nothing, shape_nothing,
          .access = CALL_OPEN);
