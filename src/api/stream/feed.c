/* A feed that keeps up is served from the worker's tail, which passes it over until there is an
 * event for it. One that has fallen behind, or whose reader is slow, reads the log for itself, a
 * page each time that its outbox empties. */
#include "api/stream/feed.h"

#include "api/stream/stream.h"
#include "base/memory.h"

struct feed {
    struct stream stream;
    struct view_scope scope;
    struct audience_member member;
    struct view_request position; /* the last event that it has passed */
    struct waiter catch_up;
};

static void move_to(struct feed *feed, int64_t seq)
{
    feed->position.after = seq;
    feed->stream.cursor = seq;
}

static void pass(struct feed *feed, const struct view_page *page)
{
    for (size_t i = 0; i < page->events.count; i++) {
        const struct event *event = &page->events.at[i];
        if (event->seq <= feed->position.after || !view_shows(&feed->scope, event))
            continue;
        struct buffer data = {0};
        const struct event shown = view_redact(&feed->scope.token, event);
        SHAPE_PRINT(&data, view_show_event, &shown);
        stream_send(&feed->stream, event->seq, event_type_name(event->type), &data);
    }
    move_to(feed, page->to);
    stream_flush(&feed->stream);
}

static void catch_up_if_behind(struct feed *feed)
{
    if (feed->stream.behind && exchange_is_clear(feed->stream.request->exchange))
        waiter_retry(&feed->catch_up, 0);
}

/* Until now it was in step with the tail, and nothing up to `seq` was for it. */
static void skip_to(struct feed *feed, int64_t seq)
{
    if (seq > feed->position.after)
        move_to(feed, seq);
}

static void on_tail_page(struct audience_member *member, const struct view_page *page)
{
    struct feed *feed = CONTAINER_OF(member, struct feed, member);
    struct request *request = feed->stream.request;
    if (feed->stream.behind || feed->position.after >= page->to)
        return;
    skip_to(feed, page->from);
    feed->stream.behind = !exchange_is_clear(request->exchange) || !request_may_buffer(request);
    if (!feed->stream.behind)
        pass(feed, page);
    catch_up_if_behind(feed);
}

static void on_gap(struct tail_subscriber *subscriber, const struct tail_log *log)
{
    struct feed *feed = CONTAINER_OF(subscriber, struct feed, stream.subscriber);
    if (log != feed->stream.log || feed->stream.behind)
        return;
    skip_to(feed, log->cursor);
    feed->stream.behind = true;
    catch_up_if_behind(feed);
}

static void send_marker(struct feed *feed, const char *type, int64_t seq)
{
    struct buffer data = {0};
    struct shape out = shape_open(&data);
    SHOW(&out, ALWAYS, integer, "seq", seq, NULL);
    SHOW(&out, ALWAYS, text, "type", type, NULL);
    SHOW(&out, ALWAYS, boolean, "degraded", feed->stream.request->runtime->tail.degraded, NULL);
    shape_close(&out);
    stream_send(&feed->stream, seq, type, &data);
}

static void on_own_page(struct job *job)
{
    struct feed *feed = CONTAINER_OF(job, struct feed, catch_up.job);
    const struct view_page *page = job->reply;
    if (job->result == RESULT_STORE_UNAVAILABLE) { /* it stays; the recheck decides otherwise */
        waiter_retry(&feed->catch_up, job->context->settings->view_durable_poll);
        return;
    }
    if (job->result != RESULT_OK) {
        stream_end_for(&feed->stream, job->result);
        return;
    }
    if (page->gap)
        send_marker(feed, "system.gap", page->from);
    feed->position.after = page->from;
    feed->stream.behind = !page->is_last;
    pass(feed, page);
    job_release(job);
    catch_up_if_behind(feed);
}

static void on_halt(struct stream *stream)
{
    struct feed *feed = CONTAINER_OF(stream, struct feed, stream);
    waiter_release(&feed->catch_up);
    audience_leave(&stream->request->runtime->tail.views, &feed->member);
    tail_unuse(stream->log);
    stream->log = NULL;
}

static void on_flushed(struct request *request)
{
    catch_up_if_behind(request->state);
}

static void on_end(struct request *request, bool complete)
{
    (void)complete;
    stream_halt(&((struct feed *)request->state)->stream);
}

void feed_open_view(struct request *request)
{
    static const struct call_nothing nothing;

    struct feed *feed = arena_new(&request->arena, sizeof *feed);
    const struct view_request from = *(const struct view_request *)request->input;
    feed->position = from;
    feed->stream = (struct stream){request,
                                   &view_recheck,
                                   &nothing,
                                   on_halt,
                                   .subscriber = {.on_notice = stream_on_notice, .on_gap = on_gap},
                                   .cursor = SSE_NO_ID};
    struct job *job = &feed->catch_up.job;
    request_init_job(request, job, request->operation, &feed->position);
    job->on_done = on_own_page;
    waiter_init(&feed->catch_up, &request->runtime->waiters);
    job_read(job);
    if (!stream_open(&feed->stream, job))
        return;

    const struct view_page *page = job->reply;
    feed->scope = view_copy_scope(&request->arena, &page->scope);
    feed->member.on_page = on_tail_page;
    audience_join(&request->runtime->tail.views, &feed->member, &feed->scope, &request->arena);
    feed->stream.log = tail_use(&request->runtime->tail, page->scope.workspace, page->newest);
    request->state = feed;
    request->on_flushed = on_flushed;
    request->on_end = on_end;
    send_marker(feed, "system.ready", from.after >= 0 ? from.after : page->from);
    if (page->events.count > 0 && !page->gap) /* word of the bus comes before the backlog */
        stream_flush(&feed->stream);
    on_own_page(job);
}
