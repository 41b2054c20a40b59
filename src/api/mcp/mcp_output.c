#include "api/mcp/mcp_output.h"

#include "base/json_scan.h"
#include "operations/item_shapes.h"
#include "operations/journal/streaming.h"

/* A page goes into a model's context. It ends with the chunk that passes this. */
enum {
    PAGE_BYTES = 32 << 10
};

struct mcp_output_page {
    struct bytes text;
    const char *next;
    bool starts_over, has_more;
    struct items_view turn;
};

static void add_chunk(struct arena *arena, struct buffer *text, struct bytes chunk)
{
    if (json_scan_kind(chunk) == JSON_SCAN_STRING) {
        buffer_add(text, json_scan_text(arena, chunk, NULL));
        return;
    }
    buffer_add_text(text, text->size > 0 && text->data[text->size - 1] != '\n' ? "\n" : "");
    buffer_add(text, chunk);
    buffer_add_text(text, "\n");
}

static enum result read_text(struct call *call, const struct streaming_read_request *request,
                             struct mcp_output_page *reply)
{
    struct arena *arena = call->txn->arena;
    struct streaming_page page = {0};
    CALL_TRY(streaming_read.run(call, request, &page));
    /* A model cannot count chunks, so it gets all again. */
    reply->starts_over = page.output.resets || page.from.has_ended;
    if (reply->starts_over) {
        page = (struct streaming_page){0};
        CALL_TRY(
            streaming_read.run(call, &(struct streaming_read_request){.id = request->id}, &page));
    }
    struct streaming_position position = {page.from.output,
                                          .suspension = page.turn.item.suspensions};
    struct buffer text = {0};
    size_t taken = 0;
    for (; taken < page.output.count && text.size < PAGE_BYTES; taken++) {
        add_chunk(arena, &text, page.output.at[taken].data);
        position.output = page.output.at[taken].cursor;
    }
    reply->text = arena_copy(arena, buffer_bytes(&text));
    buffer_free(&text);
    reply->next = arena_printf(arena, "%s", streaming_format(position).text);
    reply->has_more = taken < page.output.count || !page.output.is_last;
    reply->turn = page.turn;
    reply->turn.result = (struct bytes){0}; /* often the same text again */
    if (taken > 0 || reply->starts_over ||
        (page.turn.item.suspended && position.suspension != page.from.suspension))
        call->wait = (struct call_wait){.topic = CALL_NO_WAIT};
    return RESULT_OK;
}

static void show_page(struct shape *out, const struct mcp_output_page *page)
{
    SHOW(out, ALWAYS, bytes, "text", page->text, "A chunk that is no string is a line of JSON.");
    SHOW(out, ALWAYS, text, "next", page->next, "The `after` for what follows.");
    SHOW(out, IF_ANY, boolean, "more", page->has_more, "More is there already.");
    SHOW(out, IF_ANY, boolean, "startsOver", page->starts_over,
         "The turn was run again. Forget the earlier pages: this one is from its start.");
    streaming_show_end(out, &page->turn);
    SHOW_OBJECT(SHAPE_IF(out, page->turn.item.suspended), "suspension", item_shapes_suspension,
                &page->turn);
}

OPERATION(mcp_output_read, read_text, streaming_read_request, mcp_output_page, show_page,
          CALL_READER, CALL_SETTLES | CALL_FOR_CLIENTS,
          .fields = FIELDS(FIELD("id", ID, streaming_read_request, id, NULL, REQUIRED),
                           FIELD("after", TEXT, streaming_read_request, after, NULL,
                                 BETWEEN(1, 63))));
