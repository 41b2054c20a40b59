#include "api/stream/channel.h"

#include "api/delivery.h"
#include "api/stream/stream.h"
#include "base/memory.h"
#include "operations/item_shapes.h"
#include "operations/receiving.h"

struct channel {
    struct stream stream;
    struct waiter waiter;
    struct receiving_request *receiving;
    int64_t max;
    int64_t workspace;
    struct delivery delivery;
};

static void on_claimed(struct job *job)
{
    struct channel *channel = CONTAINER_OF(job, struct channel, waiter.job);
    struct exchange *exchange = channel->stream.request->exchange;
    if (job->result == RESULT_STORE_UNAVAILABLE) { /* it stays; the recheck decides otherwise */
        waiter_retry(&channel->waiter, job->context->settings->view_durable_poll);
        return;
    }
    if (job->result != RESULT_OK) {
        stream_end_for(&channel->stream, job->result);
        return;
    }
    const struct claim *claim = &((const struct receiving_reply *)job->reply)->claim;
    for (size_t i = 0; i < claim->count; i++) {
        struct buffer message = {0};
        SHAPE_PRINT(&message, item_shapes_delivery, &claim->at[i]);
        stream_send(&channel->stream, SSE_NO_ID, "message", &message);
        delivery_add(&channel->delivery, &claim->at[i].item, exchange_queued(exchange));
    }
    channel->stream.behind = false;
    stream_flush(&channel->stream);
    delivery_settle(&channel->delivery, channel->stream.request->runtime,
                    exchange_written(exchange));
    /* Behind a stalled reader it takes nothing, and runs only to stay present. */
    channel->receiving->terms.max = exchange_is_clear(exchange) ? channel->max : 0;
    if (job->call.again)
        waiter_retry(&channel->waiter, 0);
    else
        waiter_park(&channel->waiter, 0);
}

static void on_flushed(struct request *request)
{
    struct channel *channel = request->state;
    delivery_settle(&channel->delivery, request->runtime, exchange_written(request->exchange));
    if (channel->waiter.job.state != JOB_RUNNING)
        channel->receiving->terms.max = channel->max;
    waiter_retry(&channel->waiter, 0);
}

/* Word that the bus is back waits for one more claim, which takes the backlog. */
static void on_notice(struct tail_subscriber *subscriber, enum tail_notice notice)
{
    struct channel *channel = CONTAINER_OF(subscriber, struct channel, stream.subscriber);
    channel->stream.behind = notice == TAIL_RECOVERED;
    if (channel->stream.behind)
        waiter_retry(&channel->waiter, 0);
    stream_on_notice(subscriber, notice);
}

static void on_halt(struct stream *stream)
{
    waiter_release(&CONTAINER_OF(stream, struct channel, stream)->waiter);
}

static void on_end(struct request *request, bool complete)
{
    (void)complete;
    struct channel *channel = request->state;
    stream_halt(&channel->stream);
    delivery_settle(&channel->delivery, request->runtime, exchange_written(request->exchange));
    delivery_abandon(&channel->delivery, request->runtime, channel->workspace,
                     channel->receiving->address);
}

void channel_open(struct request *request)
{
    struct channel *channel = arena_new(&request->arena, sizeof *channel);
    channel->receiving = request->input;
    channel->receiving->terms.holder = id_random();
    channel->max = channel->receiving->terms.max;
    channel->stream = (struct stream){request,
                                      &receiving_check,
                                      request->input,
                                      on_halt,
                                      .subscriber.on_notice = on_notice,
                                      .cursor = SSE_NO_ID};
    struct job check;
    request_init_job(request, &check, &receiving_check, request->input);
    job_read(&check);
    if (!stream_open(&channel->stream, &check))
        return;
    channel->workspace = check.call.workspace.id;
    job_release(&check);
    sse_comment(exchange_outbox(request->exchange), SSE_NO_ID, "attached");
    stream_flush(&channel->stream);

    request_init_job(request, &channel->waiter.job, &receiving_receive, request->input);
    channel->waiter.job.on_done = on_claimed;
    waiter_init(&channel->waiter, &request->runtime->waiters);
    request->state = channel;
    request->on_flushed = on_flushed;
    request->on_end = on_end;
    scheduler_start(&request->runtime->scheduler, &channel->waiter.job);
}
