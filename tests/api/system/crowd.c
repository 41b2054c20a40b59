/* Many streams at once, and readers that stop reading. */
#include <string.h>
#include <sys/stat.h>

#include "base/bounds.h"
#include "support/feed.h"
#include "support/footprint.h"

enum {
    STREAMS = 1000,
    EVENTS = 20,
    /* Long names make an event about 600 bytes, so this many overfill every socket buffer. */
    OVERFILL = 15000,
};

static const char *long_name(const char *kind)
{
    return scratch_text("%s:%s", kind, scratch_repeat("x", BOUNDS_NAME_BYTES - 1 - strlen(kind)));
}

static struct stack *start(const char *workers)
{
    return stack_start(STRINGS(workers, "mailbox.max-queued=1000000", "bus.timeout-seconds=60",
                               "store.busy-seconds=60"));
}

static struct sse open_stalled_view(struct caller caller)
{
    struct sse view = sse_open(caller, "/v1/view/events", NULL);
    sse_await(&view, "system.ready");
    http_stall(view.call, true);
    return view;
}

/* One worker, so that every stream shares its loop with the stalled one. */
static void a_thousand_streams_get_every_event_while_one_reader_is_stalled(UNIT_STATE)
{
    const struct stack *stack = start("pool.workers=1");
    const struct caller agent = stack->agent;
    const int64_t start_seq = feed_newest_seq(stack);
    struct sse stalled = open_stalled_view(agent);
    feed_flood(agent, long_name("run"), long_name("task"), OVERFILL);
    const int64_t flooded = feed_newest_seq(stack);

    static struct sse views[STREAMS];
    for (int opened = 0; opened < STREAMS; opened += 100) {
        for (int i = opened; i < opened + 100; i++)
            views[i].call = http_start(agent, (struct http_request){.path = "/v1/view/events"});
        for (int i = opened; i < opened + 100; i++) {
            views[i] = sse_adopt(views[i].call);
            sse_await(&views[i], "system.ready");
        }
    }
    for (int i = 0; i < EVENTS; i++)
        api_send(agent, "task:1", "%d", i);
    const int64_t newest = feed_newest_seq(stack);
    for (int i = 0; i < STREAMS; i++)
        assert_int_equal(feed_read_flood(&views[i], flooded, EVENTS), newest);
    for (int i = 0; i < STREAMS; i++)
        http_abandon(views[i].call);

    assert_true(http_body_so_far(stalled.call).size < FOOTPRINT_MEBIBYTE);
    http_stall(stalled.call, false);
    assert_int_equal(feed_read_flood(&stalled, start_seq, OVERFILL + EVENTS), newest);
}

static int64_t wal_size(const struct stack *stack)
{
    struct stat status;
    assert_int_equal(stat(scratch_text("%s/restante.db-wal", stack->dir), &status), 0);
    return status.st_size;
}

/* Each reader falls 18 MB behind, and the writes fill the log many times over. */
static void stalled_readers_leave_the_wal_and_the_workers_memory_bounded(UNIT_STATE)
{
    const struct stack *stack = start("pool.workers=1");
    const struct caller agent = stack->agent;
    const int64_t start_seq = feed_newest_seq(stack);
    struct sse views[10];
    for (int i = 0; i < 10; i++)
        views[i] = open_stalled_view(agent);
    const struct footprint before = footprint_of_workers(stack);

    for (int i = 0; i < 2 * OVERFILL; i += 1000) {
        feed_flood(agent, long_name("run"), long_name("task"), 1000);
        if (!stack->store_url)
            assert_in_range(wal_size(stack), 0, 16 * FOOTPRINT_MEBIBYTE);
    }
    /* SQLite's page cache may take 16 MiB of this. */
    if (FOOTPRINT_TELLS_MEMORY)
        assert_in_range(footprint_of_workers(stack).heap, 0, before.heap + 40 * FOOTPRINT_MEBIBYTE);
    http_stall(views[0].call, false);
    assert_int_equal(feed_read_flood(&views[0], start_seq, 2 * OVERFILL), feed_newest_seq(stack));
}

static void a_stalled_channel_stops_claiming_and_later_gets_the_rest_whole(UNIT_STATE)
{
    const struct stack *stack = start("pool.workers=1");
    const struct caller agent = stack->agent;
    struct feed stalled = feed_plan(stack, agent, FEED_CHANNEL);
    feed_connect(&stalled);
    http_stall(stalled.sse.call, true);
    struct feed_set others = feed_open_each_kind(stack, agent);

    const char *filler = scratch_repeat("x", 500000);
    for (int i = 0; i < 40; i++)
        api_send(agent, stalled.name, "[%d,'%s']", i, filler);
    feed_check_live(&others);
    const struct reply mailbox = http_get(agent, "/v1/mailboxes/%s", stalled.name);
    assert_in_range(json_int(mailbox.body, "queued"), 10, 39);

    http_stall(stalled.sse.call, false);
    for (int i = 0; i < 40; i++)
        assert_string_equal(json_at(sse_await(&stalled.sse, "message").data, "payload"),
                            json_format("[%d,'%s']", i, filler));
}

static void a_stalled_stream_is_still_cut_off_when_its_right_ends(UNIT_STATE)
{
    const struct stack *stack = stack_start(STRINGS("pool.workers=1", "mailbox.max-queued=1000000",
                                                    "view.capability-recheck-seconds=0.1"));
    const struct caller viewer = api_token(stack, stack->agent, "'role':'viewer'");
    const char *id = json_text(http_get(viewer, "/v1/whoami").body, "id");
    struct feed view = {.sse = open_stalled_view(viewer)};
    feed_flood(stack->agent, long_name("run"), long_name("task"), OVERFILL);
    assert_status(http_delete(stack->admin, "/administration/tokens/%s", id), 204);
    http_idle(300);
    const char *secret = api_send(stack->agent, "task:1", "1");

    http_stall(view.sse.call, false);
    WAIT_UNTIL(http_done(view.sse.call));
    assert_lacks(http_body_so_far(view.sse.call).data, json_format("'%s'", secret));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(a_thousand_streams_get_every_event_while_one_reader_is_stalled),
        STACK_TEST(stalled_readers_leave_the_wal_and_the_workers_memory_bounded),
        STACK_TEST(a_stalled_channel_stops_claiming_and_later_gets_the_rest_whole),
        STACK_TEST(a_stalled_stream_is_still_cut_off_when_its_right_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
