#include "service/turns.h"

#include "queue/overdue.h"

static enum result submit(struct call *call, const struct conversation_turn *request,
                          struct turns_submitted *reply)
{
    CALL_TRY(call_need_queue(call, request->queue));
    CALL_TRY(
        conversation_submit(call->txn, &call->workspace, request, &reply->turn, &reply->duplicate));
    /* A repeat shows the first turn, which may be on another queue. */
    return call_need_queue(call, reply->turn.queue);
}
SERVICE(turns_submit, submit, conversation_turn, turns_submitted, CALL_AGENT,
        CALL_WRITES | CALL_FREEZES);

static enum result claim(struct call *call, const struct turns_claim_request *request,
                         struct claim *reply)
{
    struct txn *txn = call->txn;
    const int64_t workspace = call->workspace.id;
    CALL_TRY(call_need_queue(call, request->queue));
    const struct turn_queue queue = turn_queue_get(txn, workspace, request->queue);
    const bool may_have_turns = queue.depth > 0 && !queue.paused;
    struct claim_terms terms = request->terms;
    if (terms.lease == 0)
        terms.lease = txn->settings->coordinator_lease;
    if (may_have_turns)
        *reply = claim_from_queue(txn, workspace, request->queue, &terms);
    if (reply->count > 0)
        return RESULT_OK;
    call->again = txn->unfinished;
    call->wait = (struct call_wait){
        .topic = CALL_ON_QUEUE,
        .name = request->queue,
        .due_at = may_have_turns ? claim_next_due_in_queue(txn, workspace, request->queue) : 0,
    };
    return RESULT_OK;
}
SERVICE(turns_claim, claim, turns_claim_request, claim, CALL_AGENT, CALL_FREEZES);

static enum result get(struct call *call, const struct items_request *request,
                       struct items_view *view)
{
    struct item turn;
    CALL_TRY(items_find_readable(call, ID_TURN, request->id, &turn));
    items_tidy(call, &turn);
    *view = items_view_of(call->txn, &turn, true);
    if (item_is_open(&turn))
        call->wait = (struct call_wait){CALL_ON_ITEM, NULL, turn.id, overdue_deadline(&turn)};
    return RESULT_OK;
}
SERVICE(turns_get, get, items_request, items_view, CALL_READER, CALL_TIDIES);

static enum result cancel(struct call *call, const struct items_request *request,
                          struct call_nothing *reply)
{
    (void)reply;
    struct item turn;
    CALL_TRY(items_find_readable(call, ID_TURN, request->id, &turn));
    return items_cancel(call, &turn);
}
SERVICE(turns_cancel, cancel, items_request, call_nothing, CALL_AGENT, CALL_WRITES | CALL_FREEZES);

static enum result list(struct call *call, const struct turns_query *query, struct items_page *page)
{
    struct listing listing;
    CALL_TRY(items_start_listing(call, &query->items, ID_TURN, &listing));
    const struct lane *lane = conversation_find(call->txn, call->workspace.id, query->conversation);
    if (!lane)
        return RESULT_OK;
    listing_add_lane(call->txn, &listing, lane->id);
    items_fill_page(call, &query->items, listing.ids, NULL, page);
    /* Turns from when it was on another queue can still be that queue's to read. */
    return page->count == 0 && lane->queue && !page->next && !query->items.page.after
               ? call_need_queue(call, lane->queue)
               : RESULT_OK;
}
SERVICE(turns_list, list, turns_query, items_page, CALL_READER, 0);

static enum result list_conversations(struct call *call,
                                      const struct turns_conversation_query *query,
                                      struct turns_conversation_page *page)
{
    struct txn *txn = call->txn;
    const size_t limit = (size_t)query->page.limit;
    const struct store_ids lanes = conversation_list(txn, call->workspace.id, query->prefix,
                                                     query->page.after, query->page.limit + 1);
    for (size_t i = 0; i < lanes.count && i < limit; i++) {
        const struct lane *lane = lane_get(txn, lanes.at[i]);
        if (lane->queue && call_has_queue(call, lane->queue))
            *ARENA_PUSH(txn->arena, page) = *lane;
        if (lanes.count > limit)
            page->next = lane->name;
    }
    return RESULT_OK;
}
SERVICE(turns_list_conversations, list_conversations, turns_conversation_query,
        turns_conversation_page, CALL_READER, 0);

static enum result list_queues(struct call *call, const struct call_page *query,
                               struct turns_queue_page *page)
{
    const size_t limit = (size_t)query->limit;
    const struct turn_queue_list all = turn_queue_list(
        call->txn, call->workspace.id, query->after ? query->after : "", query->limit + 1);
    for (size_t i = 0; i < all.count && i < limit; i++) {
        if (call_has_queue(call, all.at[i].name))
            *ARENA_PUSH(call->txn->arena, &page->queues) = all.at[i];
    }
    page->next = all.count > limit ? all.at[limit - 1].name : NULL;
    return RESULT_OK;
}
SERVICE(turns_list_queues, list_queues, call_page, turns_queue_page, CALL_READER, 0);
