#include "operations/journal/transcripts.h"

#include "coordinator/conversation.h"
#include "operations/leases.h"

static enum result append(struct call *call, const struct transcripts_request *request,
                          struct streaming_written *reply)
{
    struct txn *txn = call->txn;
    const struct streaming_write_request *write = &request->write;
    if (request->summary && write->values.count != 1)
        return txn_refuse_field(txn, RESULT_INVALID_REQUEST, "summary",
                                "it goes with exactly one item");
    struct item turn;
    struct bytes_list fresh = {0};
    CALL_TRY(leases_keep_journal(call, write->receipt, "a transcript", &turn));
    CALL_TRY(streaming_skip_repeats(txn, write, journal_of(txn, &turn)->items_written, &fresh));
    CALL_TRY(transcript_append(txn, &turn, write->step.data, fresh, request->summary));
    *reply = (struct streaming_written){journal_of(txn, &turn)->items_written, lease_end(&turn),
                                        turn.state == ITEM_CANCELLED};
    return RESULT_OK;
}

OPERATION(transcripts_append, append, transcripts_request, streaming_written,
          streaming_show_written, CALL_AGENT, CALL_WRITES,
          ROUTE(POST, "/v1/leases/{receipt}/transcript", "appendTranscript",
                "Add to the conversation's transcript, and renew the lease"),
          FIELDS(FIELD("receipt", ID, transcripts_request, write.receipt,
                       "The `receipt` of the claim.", REQUIRED),
                 FIELD("items", VALUES, transcripts_request, write.values, "Any JSON values.",
                       REQUIRED, BETWEEN(1, BOUNDS_PAGE_ITEMS)),
                 STREAMING_PLACE_FIELDS(transcripts_request, write., "items"),
                 FIELD("summary", BOOLEAN, transcripts_request, summary,
                       "The one item stands in for all before it.")),
          200, .want = leases_want_journal);

static enum result read_page(struct call *call, const struct transcripts_query *asked,
                             struct transcript_page *page)
{
    static const char *wildcard[] = {"*"};
    static const struct name_list every_queue = {wildcard, 1};
    struct transcript_query query = {
        .queues = call->caller.role == TOKEN_ADMIN ? &every_queue : &call->caller.queues,
        .all = asked->all,
        .newest_first = asked->order == ITEMS_NEWEST_FIRST,
        .limit = asked->page.limit};
    CALL_TRY(call_page_start(call, &asked->page, ID_ENTRY, &query.after));
    const struct lane *lane = conversation_find(call->txn, call->workspace.id, asked->conversation);
    struct item turn;
    if (asked->before) {
        CALL_TRY(items_find_readable(call, ID_TURN, asked->before, &turn));
        if (turn.lane != lane)
            return txn_refuse_field(call->txn, RESULT_INVALID_REQUEST, "before",
                                    "%s is of another conversation", asked->before);
        query.before = &turn;
    }
    if (lane)
        *page = transcript_read(call->txn, lane, &query);
    return RESULT_OK;
}

static void show_item(struct shape *out, const struct transcript_item *item)
{
    shape_title(out, "TranscriptItem", NULL);
    SHOW(out, ALWAYS, text, "id", id_format(ID_ENTRY, item->id).text, NULL);
    SHOW(out, ALWAYS, text, "turnId", id_format(ID_TURN, item->turn).text, NULL);
    SHOW(out, ALWAYS, json, "item", item->value, "Byte for byte as it was appended.");
    SHOW(out, IF_ANY, boolean, "summary", item->is_summary, "It stands in for all before it.");
}

static void show_page(struct shape *out, const struct transcript_page *page)
{
    SHOW_EACH(out, "items", show_item, page);
    shape_next_page(out, page->next ? id_format(ID_ENTRY, page->next).text : NULL);
}

OPERATION(
    transcripts_read, read_page, transcripts_query, transcript_page, show_page, CALL_READER, 0,
    ROUTE(GET, "/v1/conversations/{conversationId}/transcript", "getTranscript",
          "Read a conversation's transcript"),
    FIELDS(FIELD_OF_CONVERSATION(transcripts_query, conversation),
           FIELD("before", ID, transcripts_query, before,
                 "Only what this turn is to see: the items that were there when it first started."),
           FIELD("all", BOOLEAN, transcripts_query, all, "Also what is before the latest summary."),
           FIELD("order", CHOICE, transcripts_query, order, "Which come first.",
                 .choices = items_orders),
           FIELDS_OF_PAGE(transcripts_query, page.limit, page.after), FIELD_OF_WORKSPACE),
    200);
