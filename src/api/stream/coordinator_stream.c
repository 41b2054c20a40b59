/* It reads every log, so it keeps its own places in them, and reads when its outbox is empty. */
#include "api/stream/coordinator_stream.h"

#include "api/stream/stream.h"
#include "base/clock.h"
#include "base/memory.h"
#include "operations/admin.h"

enum {
    STATUS_INTERVAL_MS = 2000
};

struct coordinator_stream {
    struct stream stream;
    struct view_places places;
    struct arena arena; /* of those */
    struct waiter reader;
    bool has_news;
    ev_timer status;
};

static const char *eddi_event_name(enum event_type type)
{
    static const char *const names[EVENT_TYPE_COUNT] = {
        [EVENT_TURN_SUBMITTED] = "task_submitted", [EVENT_TURN_COMPLETED] = "task_completed",
        [EVENT_TURN_FAILED] = "task_failed",       [EVENT_TURN_LAPSED] = "task_failed",
        [EVENT_TURN_DEAD] = "task_dead_lettered",
    };

    return names[type];
}

static void pass(struct coordinator_stream *admin, const struct view_page *page)
{
    for (size_t i = 0; i < page->events.count; i++) {
        const char *name = eddi_event_name(page->events.at[i].type);
        if (!name)
            continue;
        struct buffer data = {0};
        SHAPE_PRINT(&data, view_show_event, &page->events.at[i]);
        stream_send(&admin->stream, SSE_NO_ID, name, &data);
    }
    *ARENA_PUSH(&admin->arena, &admin->places.positions) =
        (struct position){.log = page->scope.workspace, .event = page->to};
    admin->has_news |= !page->is_last;
}

static void read_if_due(struct coordinator_stream *admin)
{
    if (admin->stream.open && admin->has_news && exchange_is_clear(admin->stream.request->exchange))
        waiter_retry(&admin->reader, 0);
}

static void on_pages(struct job *job)
{
    struct coordinator_stream *admin = CONTAINER_OF(job, struct coordinator_stream, reader.job);
    if (job->result != RESULT_OK) { /* the recheck decides on a store that fails */
        if (job->result != RESULT_STORE_UNAVAILABLE)
            stream_end_for(&admin->stream, job->result);
        return;
    }
    const struct view_pages *pages = job->reply;
    arena_free(&admin->arena);
    admin->places = (struct view_places){.logs = VIEW_THESE_AND_NEW};
    admin->has_news = false;
    for (size_t i = 0; i < pages->count; i++)
        pass(admin, &pages->at[i]);
    job_release(job);
    stream_flush(&admin->stream);
    read_if_due(admin);
}

static void on_poke(struct tail_subscriber *subscriber)
{
    struct coordinator_stream *admin =
        CONTAINER_OF(subscriber, struct coordinator_stream, stream.subscriber);
    admin->has_news = true;
    read_if_due(admin);
}

static void on_status(struct ev_loop *loop, ev_timer *watcher, int events)
{
    (void)events;
    struct coordinator_stream *admin = CONTAINER_OF(watcher, struct coordinator_stream, status);
    struct request *request = admin->stream.request;
    ev_timer_again(loop, watcher);
    struct admin_status status;
    struct job job;
    job_init(&job, &request->runtime->context, &admin_get_status, &(struct call_nothing){0},
             &status);
    job.call.credentials = request->credentials;
    const bool stalled =
        exchange_written(request->exchange) > 0 && !exchange_is_clear(request->exchange);
    if (!stalled && job_read(&job) == RESULT_OK) {
        struct buffer data = {0};
        operation_print(&admin_get_status, &status, &data);
        stream_send(&admin->stream, SSE_NO_ID, "status", &data);
    }
    job_release(&job);
    scheduler_probe_if_stale(&request->runtime->scheduler);
    stream_flush(&admin->stream);
}

static void on_halt(struct stream *stream)
{
    struct coordinator_stream *admin = CONTAINER_OF(stream, struct coordinator_stream, stream);
    ev_timer_stop(stream->request->runtime->loop, &admin->status);
    waiter_release(&admin->reader);
    arena_free(&admin->arena);
}

static void on_flushed(struct request *request)
{
    read_if_due(request->state);
}

static void on_end(struct request *request, bool complete)
{
    (void)complete;
    stream_halt(&((struct coordinator_stream *)request->state)->stream);
}

void coordinator_stream_open(struct request *request)
{
    static const struct call_nothing nothing;

    struct coordinator_stream *admin = arena_new(&request->arena, sizeof *admin);
    admin->places.logs = VIEW_FROM_NOW;
    admin->stream =
        (struct stream){request,
                        &view_recheck_as_admin,
                        &nothing,
                        on_halt,
                        .subscriber = {.on_notice = stream_on_notice, .on_poke = on_poke},
                        .cursor = SSE_NO_ID};
    struct job *job = &admin->reader.job;
    request_init_job(request, job, request->operation, &admin->places);
    job->on_done = on_pages;
    waiter_init(&admin->reader, &request->runtime->waiters);
    job_read(job);
    if (!stream_open(&admin->stream, job))
        return;

    request->state = admin;
    request->on_flushed = on_flushed;
    request->on_end = on_end;
    ev_timer_init(&admin->status, on_status, 0, clock_seconds(STATUS_INTERVAL_MS));
    on_status(request->runtime->loop, &admin->status, 0);
    if (admin->stream.open)
        on_pages(job);
}
