#include "api/stream/output_stream.h"

#include <inttypes.h>

#include "api/stream/stream.h"
#include "base/memory.h"
#include "http/sse.h"
#include "operations/item_shapes.h"
#include "operations/journal/streaming.h"

struct output_stream {
    struct stream stream;
    struct waiter waiter;
    struct streaming_read_request request;
    struct streaming_position position;
    struct streaming_position_text text; /* of that, which `request` points to once it has moved */
};

/* Gives the next event its id. */
static void move_to(struct output_stream *output, struct streaming_position position)
{
    output->position = position;
    output->text = streaming_format(position);
    output->request.after = bytes_of(output->text.text);
    sse_id(exchange_outbox(output->stream.request->exchange), output->text.text);
}

static void send_chunks(struct output_stream *output, const struct output_page *page)
{
    struct streaming_position position = output->position;
    if (page->resets) {
        struct buffer data = {0};
        position.output.count = page->keep;
        buffer_printf(&data, "{\"keep\":%" PRId64 "}", page->keep);
        move_to(output, position);
        stream_send(&output->stream, SSE_NO_ID, "reset", &data);
    }
    for (size_t i = 0; i < page->count; i++) {
        position.output = page->at[i].cursor;
        move_to(output, position);
        sse_event(exchange_outbox(output->stream.request->exchange), SSE_NO_ID, "chunk",
                  page->at[i].data);
    }
}

/* True if it has sent the end. */
static bool send_page(struct output_stream *output, const struct streaming_page *page)
{
    const struct item *turn = &page->turn.item;
    output->position = page->from;
    send_chunks(output, &page->output);
    struct streaming_position position = output->position;
    position.has_ended = !item_is_open(turn);
    const bool newly_suspended = turn->suspended && turn->suspensions != position.suspension;
    if (!page->output.is_last || !(position.has_ended || newly_suspended))
        return false;
    struct buffer data = {0};
    SHAPE_PRINT(&data, newly_suspended ? item_shapes_suspension : streaming_show_end, &page->turn);
    position.suspension = turn->suspensions;
    move_to(output, position);
    stream_send(&output->stream, SSE_NO_ID, newly_suspended ? "suspended" : "end", &data);
    return position.has_ended;
}

static void on_page(struct job *job)
{
    struct output_stream *output = CONTAINER_OF(job, struct output_stream, waiter.job);
    struct request *request = output->stream.request;
    const struct streaming_page *page = job->reply;
    if (job->result == RESULT_STORE_UNAVAILABLE && output->stream.open) { /* the recheck decides */
        waiter_retry(&output->waiter, request->runtime->context.settings->view_durable_poll);
        return;
    }
    if (job->result == RESULT_OK && page->from.has_ended) {
        request_reply(request, 204, NULL, NULL);
        return;
    }
    if (!output->stream.open) {
        if (!stream_open(&output->stream, job))
            return;
        /* nginx holds the headers back until some of the body has come. */
        sse_comment(exchange_outbox(request->exchange), SSE_NO_ID, "open");
    }
    if (job->result != RESULT_OK) {
        stream_end_for(&output->stream, job->result);
        return;
    }
    if (send_page(output, page)) {
        stream_halt(&output->stream);
        exchange_finish(request->exchange);
        return;
    }
    stream_flush(&output->stream);
    if (!exchange_is_clear(request->exchange))
        job_release(job); /* until its reader has caught up */
    else if (page->output.is_last)
        waiter_park(&output->waiter, 0);
    else
        waiter_retry(&output->waiter, 0);
}

/* A reader that keeps up needs no read of its own. */
static bool on_output(struct waiter *waiter, struct output_writes writes)
{
    struct output_stream *output = CONTAINER_OF(waiter, struct output_stream, waiter);
    struct request *request = output->stream.request;
    struct arena arena = {0};
    struct output_page page;
    const bool follows =
        exchange_is_clear(request->exchange) && request_may_buffer(request) &&
        output_follow(&arena, output->position.output, waiter->job.call.seen_chunk, writes, &page);
    if (follows) {
        send_chunks(output, &page);
        stream_flush(&output->stream);
    }
    arena_free(&arena);
    return follows;
}

static void on_flushed(struct request *request)
{
    waiter_retry(&((struct output_stream *)request->state)->waiter, 0);
}

static void on_halt(struct stream *stream)
{
    waiter_release(&CONTAINER_OF(stream, struct output_stream, stream)->waiter);
}

static void on_end(struct request *request, bool complete)
{
    (void)complete;
    struct output_stream *output = request->state;
    stream_halt(&output->stream);
    waiter_release(&output->waiter); /* it may not have opened */
}

void output_stream_open(struct request *request)
{
    static const struct call_nothing nothing;
    struct output_stream *output = arena_new(&request->arena, sizeof *output);
    output->request = *(const struct streaming_read_request *)request->input;
    output->stream = (struct stream){request,
                                     &view_recheck,
                                     &nothing,
                                     on_halt,
                                     .subscriber.on_notice = stream_on_notice,
                                     .cursor = SSE_NO_ID};
    request_init_job(request, &output->waiter.job, &streaming_read, &output->request);
    output->waiter.job.on_done = on_page;
    output->waiter.on_output = on_output;
    waiter_init(&output->waiter, &request->runtime->waiters);
    request->state = output;
    request->on_flushed = on_flushed;
    request->on_end = on_end;
    scheduler_start(&request->runtime->scheduler, &output->waiter.job);
}
