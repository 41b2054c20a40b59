#include "api/stream/stream.h"

#include "base/clock.h"
#include "base/memory.h"

enum {
    BURSTS_IN_A_PERIOD = 16
};

void stream_send(struct stream *stream, int64_t id, const char *event, struct buffer *data)
{
    sse_event(exchange_outbox(stream->request->exchange), id, event, buffer_bytes(data));
    buffer_free(data);
}

void stream_flush(struct stream *stream)
{
    const bool degraded = stream->request->runtime->tail.degraded;
    if (degraded != stream->told_degraded && (degraded || !stream->behind)) {
        struct buffer data = {0};
        buffer_printf(&data, "{\"dependency\":\"bus\"%s}",
                      degraded ? ",\"mode\":\"durable_polling\"" : "");
        stream_send(stream, SSE_NO_ID, degraded ? "system.degraded" : "system.recovered", &data);
        stream->told_degraded = degraded;
    }
    exchange_flush(stream->request->exchange);
}

void stream_halt(struct stream *stream)
{
    if (!stream->open)
        return;
    stream->open = false;
    struct ev_loop *loop = stream->request->runtime->loop;
    ev_timer_stop(loop, &stream->heartbeat);
    ev_timer_stop(loop, &stream->recheck);
    ev_timer_stop(loop, &stream->lifetime);
    list_remove(&stream->subscriber.link);
    stream->on_halt(stream);
}

/* A view that is not behind has had all that the tail has read. */
static int64_t cursor_of(const struct stream *stream)
{
    const int64_t tail = stream->log ? stream->log->cursor : 0;
    return stream->cursor == SSE_NO_ID || stream->behind || stream->cursor > tail ? stream->cursor
                                                                                  : tail;
}

static void end(struct stream *stream, const char *reason)
{
    stream->cursor = cursor_of(stream);
    stream_halt(stream);
    struct buffer data = {0};
    buffer_printf(&data, "{\"reason\":\"%s\"}", reason);
    stream_send(stream, stream->cursor, "reconnect", &data);
    exchange_finish(stream->request->exchange);
}

void stream_end_for(struct stream *stream, enum result result)
{
    end(stream, result == RESULT_FROZEN              ? "frozen"
                : result == RESULT_STORE_UNAVAILABLE ? "authorization_unavailable"
                                                     : "unauthorized");
}

static void on_heartbeat(struct ev_loop *loop, ev_timer *watcher, int events)
{
    (void)events;
    struct stream *stream = CONTAINER_OF(watcher, struct stream, heartbeat);
    struct exchange *exchange = stream->request->exchange;
    ev_timer_again(loop, watcher);
    if (exchange_is_clear(exchange))
        sse_comment(exchange_outbox(exchange), cursor_of(stream), "heartbeat");
    exchange_flush(exchange);
}

static void on_recheck(struct ev_loop *loop, ev_timer *watcher, int events)
{
    (void)events;
    struct stream *stream = CONTAINER_OF(watcher, struct stream, recheck);
    ev_timer_again(loop, watcher);
    struct call_nothing reply;
    struct job job;
    job_init(&job, &stream->request->runtime->context, stream->check, stream->check_input, &reply);
    job.call.credentials = stream->request->credentials;
    const enum result result = job_read(&job);
    job_release(&job);
    if (result != RESULT_OK)
        stream_end_for(stream, result);
}

static void on_lifetime(struct ev_loop *loop, ev_timer *watcher, int events)
{
    (void)loop;
    (void)events;
    struct stream *stream = CONTAINER_OF(watcher, struct stream, lifetime);
    end(stream, stream->request->runtime->stopping ? "shutdown" : "lifetime");
}

void stream_on_notice(struct tail_subscriber *subscriber, enum tail_notice notice)
{
    struct stream *stream = CONTAINER_OF(subscriber, struct stream, subscriber);
    if (notice == TAIL_STOPPING)
        end(stream, "shutdown");
    else
        stream_flush(stream);
}

/* The first period is cut a little short, so that the streams' timers fall into a few bursts.
 * Waking the worker and nginx for one stream costs several times what is then done for it. */
static void start_repeating(struct ev_loop *loop, ev_timer *timer, int64_t period)
{
    const int64_t early = clock_steady() % (period / BURSTS_IN_A_PERIOD + 1);
    ev_timer_set(timer, clock_seconds(period - early), clock_seconds(period));
    ev_timer_start(loop, timer);
}

static void start_timers(struct stream *stream, const struct runtime *runtime)
{
    const struct settings *settings = runtime->settings;
    ev_init(&stream->heartbeat, on_heartbeat);
    start_repeating(runtime->loop, &stream->heartbeat, settings->stream_heartbeat);
    ev_init(&stream->recheck, on_recheck);
    start_repeating(runtime->loop, &stream->recheck, settings->view_capability_recheck);
    /* Only nginx can ask the sign-on proxy again, and it does so for a new request. */
    const int64_t longest =
        stream->request->credentials.sso_user
            ? clock_earlier(settings->stream_lifetime, settings->view_capability_recheck)
            : settings->stream_lifetime;
    /* Up to a tenth shorter, so that streams which opened together do not return together. */
    const int64_t life = longest - id_random() / 2 % (longest / 10 + 1);
    ev_timer_init(&stream->lifetime, on_lifetime, runtime->stopping ? 0 : clock_seconds(life), 0);
    ev_timer_start(runtime->loop, &stream->lifetime);
}

bool stream_open(struct stream *stream, struct job *job)
{
    struct request *request = stream->request;
    if (job->result != RESULT_OK || !request_park(request, job)) {
        /* The refusal may free the request, and the job with it. */
        struct arena kept = job->arena;
        const struct refusal refusal = job->call.refusal;
        job->arena = (struct arena){0};
        job_release(job);
        request_refuse(request, job->result, refusal);
        arena_free(&kept);
        return false;
    }
    stream->open = true;
    tail_subscribe(&request->runtime->tail, &stream->subscriber);
    start_timers(stream, request->runtime);
    headers_start_stream(request->exchange, "text/event-stream");
    return true;
}
