#include "runtime/tail.h"

#include "base/clock.h"
#include "base/memory.h"
#include "runtime/runtime.h"

static void on_poll(struct ev_loop *loop, ev_timer *watcher, int events)
{
    (void)loop;
    (void)events;
    tail_poke(CONTAINER_OF(watcher, struct runtime, tail.poll));
}

void tail_init(struct runtime *runtime)
{
    struct tail *tail = &runtime->tail;
    list_init(&tail->readers);
    list_init(&tail->listeners);
    ev_timer_init(&tail->poll, on_poll, 0, clock_seconds(runtime->settings->view_durable_poll));
}

void tail_use(struct runtime *runtime, int64_t seen_seq)
{
    struct tail *tail = &runtime->tail;
    if (tail->users++ > 0)
        return;
    tail->cursor = seen_seq;
    ev_timer_again(runtime->loop, &tail->poll);
}

void tail_unuse(struct runtime *runtime)
{
    if (--runtime->tail.users == 0)
        ev_timer_stop(runtime->loop, &runtime->tail.poll);
}

void tail_subscribe(struct runtime *runtime, struct tail_subscriber *subscriber)
{
    list_init(&subscriber->link);
    list_append(subscriber->on_page ? &runtime->tail.readers : &runtime->tail.listeners,
                &subscriber->link);
}

static void notify(struct list *subscribers, enum tail_notice notice)
{
    LIST_EACH (node, subscribers) {
        struct tail_subscriber *subscriber = CONTAINER_OF(node, struct tail_subscriber, link);
        subscriber->on_notice(subscriber, notice);
    }
}

void tail_announce(struct runtime *runtime, enum tail_notice notice)
{
    if (notice != TAIL_STOPPING)
        runtime->tail.degraded = notice == TAIL_DEGRADED;
    notify(&runtime->tail.readers, notice);
    notify(&runtime->tail.listeners, notice);
}

void tail_poke(struct runtime *runtime)
{
    runtime->tail.poked = true;
}

static void spread(struct runtime *runtime, const struct view_page *page)
{
    if (page->gap)
        waiter_wake_all(runtime);
    for (size_t i = 0; i < page->events.count; i++)
        waiter_wake_for(runtime, &page->events.at[i]);
    LIST_EACH (node, &runtime->tail.readers) {
        struct tail_subscriber *reader = CONTAINER_OF(node, struct tail_subscriber, link);
        reader->on_page(reader, page);
    }
}

/* True if it has reached the end. If the store fails, the next poll tries again. */
static bool read_page(struct runtime *runtime)
{
    struct tail *tail = &runtime->tail;
    const struct view_request request = {tail->cursor};
    struct view_page page;
    struct job job;
    job_init(&job, runtime, &view_read_all, &request, &page);
    const bool worked = job_read(&job) == RESULT_OK;
    if (worked) {
        tail->cursor = page.to;
        tail->poked = !page.is_last;
        if (page.gap || page.to > page.from)
            spread(runtime, &page);
    }
    job_release(&job);
    return worked && page.is_last;
}

void tail_run(struct runtime *runtime)
{
    struct tail *tail = &runtime->tail;
    if (!tail->poked)
        return;
    tail->poked = false;
    if ((tail->users == 0 || read_page(runtime)) && tail->degraded && runtime->bus.up)
        tail_announce(runtime, TAIL_RECOVERED);
}
