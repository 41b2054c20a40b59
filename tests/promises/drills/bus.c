/* The sweeper, and with it the bus, is dead or hung. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "promises/drills/drill.h"

static void await_degraded(struct sse *stream)
{
    assert_json(sse_await(stream, "system.degraded").data,
                "{'dependency':'bus','mode':'durable_polling'}");
}

/* Every item is made through one worker and awaited on both, so one of them can only have polled.
 */
static void check_work_goes_on(const struct stack *stack, struct feed_set *feeds)
{
    const struct caller agent = stack->agent;
    feed_check_live(feeds);
    drill_check_reads(stack, json_text(assert_status(drill_send(stack), 201), "id"));
    assert_status(drill_sign_in(stack), 200);

    struct http_call *receive =
        http_start_post(agent, "/v1/mailboxes/task:1/receive", "{'waitSeconds':300}");
    struct http_call *claim =
        http_start_post(agent, "/v1/queues/outage/claim", "{'waitSeconds':300}");
    WAIT_UNTIL(json_matches(http_get(agent, "/v1/mailboxes/task:1").body, "{\"live\":true}"));
    api_send(agent, "task:1", "1");
    assert_status(http_post(agent, "/v1/conversations/c/turns", "{'payload':2,'queue':'outage'}"),
                  202);
    assert_reply(http_finish(receive), 200, "{'messages':[{'payload':1}]}");
    const char *turns = assert_reply(http_finish(claim), 200, "{'turns':[{'payload':2}]}");

    /* Nor does a lapse wait for the sweep. */
    assert_status(api_lease(agent, json_at(turns, "turns.0"), "extend", "{'leaseSeconds':0.05}"),
                  200);
    assert_json(api_claim_one(agent, "outage"), "{'payload':2,'attempt':2}");
}

static void run_drill(int signal)
{
    const struct stack *stack =
        stack_start(STRINGS("bus.timeout-seconds=1", "view.durable-poll-seconds=0.05",
                            "view.capability-recheck-seconds=3600", "stream.heartbeat-seconds=300",
                            "mailbox.presence-seconds=3600"));
    drill_check_healthy(stack);
    struct feed_set early = feed_open_everywhere(stack, stack->agent);
    feed_check_live(&early);

    const pid_t sweeper = stack_pid(stack, STACK_SWEEPER);
    const pid_t stopped = signal == SIGSTOP ? sweeper : stack->pid;
    drill_stop(stack, stopped);
    if (signal == SIGKILL)
        drill_kill(sweeper);
    FEED_EACH (feed, early)
        await_degraded(&feed->sse);
    drill_await_readiness(stack, 200, "{'store':true,'bus':false}");
    drill_await_metric(stack, "restante_bus_up", 0);
    check_work_goes_on(stack, &early);

    struct feed_set late = feed_open_everywhere(stack, stack->agent);
    assert_json(sse_await(&late.at[FEED_VIEW].sse, "system.ready").data, "{'degraded':true}");
    FEED_EACH (feed, late)
        await_degraded(&feed->sse);
    feed_check_live(&late);
    http_idle(signal == SIGSTOP ? 1200 : 0); /* a hung sweeper's socket still takes connections */
    FEED_EACH (feed, late) {
        assert_int_equal(feed_count(feed, "system.degraded"), 1);
        assert_int_equal(feed_count(feed, "system.recovered"), 0);
    }

    kill(stopped, SIGCONT);
    for (size_t i = 0; i < 2 * early.count; i++) {
        struct feed *feed = i % 2 ? &early.at[i / 2] : &late.at[i / 2];
        assert_json(sse_await(&feed->sse, "system.recovered").data, "{'dependency':'bus'}");
    }
    drill_await_metric(stack, "restante_bus_up", 1);
    feed_check_live(&early);
    drill_check_healthy(stack);
}

static void with_the_sweeper_dead_events_arrive_by_polling(UNIT_STATE)
{
    run_drill(SIGKILL);
}

static void with_the_sweeper_hung_events_arrive_by_polling(UNIT_STATE)
{
    run_drill(SIGSTOP);
}

/* For several of its timeouts; in the soak, for a minute. */
static void a_healthy_idle_bus_is_never_reported_down(UNIT_STATE)
{
    const struct stack *stack = stack_start(NULL);
    drill_check_healthy(stack);
    struct feed_set feeds = feed_open_everywhere(stack, stack->agent);
    http_idle(getenv("RESTANTE_SOAK") ? 60 * CLOCK_SECOND : 3500);
    feed_check_live(&feeds);
    FEED_EACH (feed, feeds)
        assert_int_equal(feed_count(feed, "system.degraded"), 0);
}

struct outage {
    const struct stack *stack;
    struct feed view; /* on the worker that takes no sends */
    int64_t seq;
};

/* The bus is dead, and `count` events have happened of which the view's worker has had no word. */
static struct outage fall_behind(const char *poll, int count)
{
    const struct stack *stack = stack_start(
        STRINGS(poll, "mailbox.max-queued=100000", "bus.timeout-seconds=2",
                "view.capability-recheck-seconds=3600", "stream.heartbeat-seconds=300"));
    drill_await_readiness(stack, 200, "{'bus':true}");
    struct feed one = {FEED_VIEW, stack->agent, .reader = stack->agent, .path = "/v1/view/events"};
    struct feed other = one;
    feed_connect(&one);
    feed_connect_apart(&other, one.worker);
    drill_stop(stack, stack->pid);
    drill_kill(stack_pid(stack, STACK_SWEEPER));
    await_degraded(&one.sse);
    await_degraded(&other.sse);

    const int64_t seq = feed_newest_seq(stack);
    const char *sender = feed_flood(stack->agent, "run:1", "task:1", count);
    assert_non_null(sender);
    return (struct outage){stack, strcmp(sender, one.worker) == 0 ? other : one, seq};
}

static void a_viewer_1200_events_behind_gets_them_all_before_it_is_told_of_recovery(UNIT_STATE)
{
    struct outage outage = fall_behind("view.durable-poll-seconds=3600", 1200);
    assert_int_equal(feed_count(&outage.view, "message.sent"), 0);
    kill(outage.stack->pid, SIGCONT);
    feed_read_flood(&outage.view.sse, outage.seq, 1200);
    assert_string_equal(sse_next(&outage.view.sse).event, "system.recovered");
    feed_await(&outage.view, api_send(outage.stack->agent, "task:1", "1"));
}

/* At one page for each poll, these twenty pages would take twenty polls. */
static void a_full_page_is_followed_at_once_by_the_next(UNIT_STATE)
{
    struct outage outage = fall_behind("view.durable-poll-seconds=2", 10000);
    const int64_t began = clock_steady();
    feed_read_flood(&outage.view.sse, outage.seq, 10000);
    assert_true(clock_steady() - began < 10 * 2 * CLOCK_SECOND);
    kill(outage.stack->pid, SIGCONT);
}

/* Here it is the stream that is behind, and not its worker. */
static void a_slow_viewer_is_told_of_recovery_only_after_its_own_backlog(UNIT_STATE)
{
    const struct stack *stack = stack_start(STRINGS("pool.workers=1", "mailbox.max-queued=100000"));
    drill_await_readiness(stack, 200, "{'bus':true}");
    struct sse slow = sse_open(stack->agent, "/v1/view/events", NULL);
    drill_stop(stack, stack->pid);
    drill_kill(stack_pid(stack, STACK_SWEEPER));
    await_degraded(&slow);
    http_stall(slow.call, true);
    const int64_t seq = feed_newest_seq(stack);
    const char *name = scratch_repeat("x", 200);
    feed_flood(stack->agent, name, name, 12000);

    kill(stack->pid, SIGCONT);
    drill_await_readiness(stack, 200, "{'bus':true}");
    http_stall(slow.call, false);
    feed_read_flood(&slow, seq, 12000);
    assert_string_equal(sse_next(&slow).event, "system.recovered");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(with_the_sweeper_dead_events_arrive_by_polling),
        STACK_TEST(with_the_sweeper_hung_events_arrive_by_polling),
        STACK_TEST(a_healthy_idle_bus_is_never_reported_down),
        STACK_TEST(a_viewer_1200_events_behind_gets_them_all_before_it_is_told_of_recovery),
        STACK_TEST(a_full_page_is_followed_at_once_by_the_next),
        STACK_TEST(a_slow_viewer_is_told_of_recovery_only_after_its_own_backlog),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
