#include "service/view.h"

bool view_shows(const struct view_scope *scope, const struct event *event)
{
    if (event->type == EVENT_NUDGE || (scope->workspace && scope->workspace != event->workspace))
        return false;
    if (scope->everything)
        return true;
    if (event->queue)
        return name_covered(&scope->queues, event->queue);
    return (event->lane && name_covered(&scope->addresses, event->lane)) ||
           (event->sender && name_covered(&scope->addresses, event->sender));
}

static void read_page(struct txn *txn, int64_t after, int64_t purged_seq, struct view_page *page)
{
    const int64_t newest = txn_last(txn, COUNTER_LAST_EVENT);
    page->newest = newest;
    page->gap = after > newest || (after >= 0 && after < purged_seq);
    page->from = after < 0 || after > newest ? newest : page->gap ? purged_seq : after;
    if (page->from < newest)
        page->events = event_read_after(txn, page->scope.workspace, page->from);
    const size_t count = page->events.count;
    page->is_last = count < EVENT_PAGE_SIZE;
    page->to = page->is_last ? newest : page->events.at[count - 1].seq;
}

static enum result read_own(struct call *call, const struct view_request *request,
                            struct view_page *page)
{
    page->scope = (struct view_scope){call->workspace.id, call->caller.role == TOKEN_ADMIN,
                                      call->caller.addresses, call->caller.queues};
    read_page(call->txn, request->after, call->workspace.purged_seq, page);
    return RESULT_OK;
}
SERVICE(view_read, read_own, view_request, view_page, CALL_READER, 0);

static enum result read_all(struct call *call, const struct view_request *request,
                            struct view_page *page)
{
    page->scope.everything = true;
    read_page(call->txn, request->after, 0, page);
    /* Sequence numbers are consecutive, so any that are missing have been purged. */
    if ((int64_t)page->events.count != page->to - page->from)
        page->gap = true;
    return RESULT_OK;
}
SERVICE(view_read_as_admin, read_all, view_request, view_page, CALL_ADMIN, 0);
SERVICE(view_read_all, read_all, view_request, view_page, CALL_OPEN, 0);

SERVICE(view_recheck, call_do_nothing, call_nothing, call_nothing, CALL_READER, 0);
SERVICE(view_recheck_as_admin, call_do_nothing, call_nothing, call_nothing, CALL_ADMIN, 0);
