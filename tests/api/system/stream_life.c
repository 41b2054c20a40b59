/* What the channel, the view and the live tail share: how they open, stay open and end.
 * The endings that need a fault are in tests/promises/drills/. */
#include <string.h>

#include "support/feed.h"

/* No timer fires during a test, so nothing can be late and still arrive. */
static const struct stack *timerless(void)
{
    return stack_shared(STRINGS("stream.heartbeat-seconds=300", "view.durable-poll-seconds=3600",
                                "view.capability-recheck-seconds=3600", "bus.timeout-seconds=600",
                                "sweep.interval-seconds=3600", "mailbox.presence-seconds=3600"));
}

static const struct stack *brisk(void)
{
    return stack_shared(STRINGS("stream.heartbeat-seconds=0.05", "mailbox.max-queued=100000",
                                "view.capability-recheck-seconds=0.1",
                                "coordinator.max-queued=100000"));
}

static void revoke_token(const struct stack *stack, struct caller caller)
{
    const char *id = json_text(assert_status(http_get(caller, "/v1/whoami"), 200), "id");
    assert_status(http_delete(stack->admin, "/administration/tokens/%s", id), 204);
}

static void headers_and_one_small_event_arrive_at_once_on_either_worker(UNIT_STATE)
{
    struct feed_set feeds = feed_open_everywhere(timerless(), api_workspace(timerless()));
    FEED_EACH (feed, feeds)
        assert_contains(http_header(feed->sse.head, "Cache-Control"), "no-");
    feed_check_live(&feeds);
}

static void the_same_holds_over_http_2(UNIT_STATE)
{
    const struct caller agent = api_workspace(timerless());
    for (enum feed_kind kind = 0; kind < FEED_KINDS; kind++) {
        struct feed feed = feed_plan(timerless(), agent, kind);
        feed.sse = sse_adopt(
            http_start(feed.reader, (struct http_request){.path = feed.path, .http2 = true}));
        assert_contains(feed.sse.head.headers, "HTTP/2");
        feed_await(&feed, feed_cause(&feed));
    }
}

static void an_idle_stream_beats_and_outlives_its_rechecks(UNIT_STATE)
{
    const int64_t began = clock_steady();
    struct feed_set feeds = feed_open_each_kind(brisk(), api_workspace(brisk()));
    FEED_EACH (feed, feeds) {
        for (int beats = 0; beats < 8;) {
            struct sse_frame frame;
            assert_true(sse_poll(&feed->sse, &frame, PATIENCE));
            assert_true(clock_steady() - began < PATIENCE);
            if (*frame.event)
                continue;
            assert_null(frame.data);
            assert_int_equal(frame.id != NULL, feed->kind == FEED_VIEW);
            beats++;
        }
        assert_true(clock_steady() - began >= 7 * 50);
    }
    feed_check_live(&feeds);
}

static void keep_busy_until_it_ends(const struct feed *feed)
{
    WAIT_UNTIL(feed_cause(feed) && feed_count(feed, "reconnect") > 0);
}

static void a_stream_ends_at_its_lifetime_busy_or_idle(UNIT_STATE)
{
    const struct stack *stack = stack_start(STRINGS(
        "stream.lifetime-seconds=0.3", "mailbox.max-queued=100000", "coordinator.max-queued=9999"));
    struct feed_set feeds = feed_open_each_kind(stack, stack->agent);
    FEED_EACH (feed, feeds)
        feed_await_end(feed, "lifetime");
    FEED_EACH (feed, feeds) {
        const int64_t began = clock_steady();
        feed_connect(feed);
        keep_busy_until_it_ends(feed);
        feed_await_end(feed, "lifetime");
        assert_true(clock_steady() - began >= 200);
    }
}

static void an_idle_stream_ends_when_its_token_is_revoked(UNIT_STATE)
{
    struct feed_set feeds = feed_open_each_kind(brisk(), api_workspace(brisk()));
    FEED_EACH (feed, feeds) {
        revoke_token(brisk(), feed->reader);
        feed_await_end(feed, "unauthorized");
        assert_refused(feed_try(feed), 401, "unauthenticated");
    }
}

static void a_busy_stream_ends_when_its_token_is_revoked(UNIT_STATE)
{
    struct feed_set feeds = feed_open_each_kind(brisk(), api_workspace(brisk()));
    FEED_EACH (feed, feeds) {
        feed_await(feed, feed_cause(feed));
        revoke_token(brisk(), feed->reader);
        keep_busy_until_it_ends(feed);
        feed_await_end(feed, "unauthorized");
    }
}

/* An expiry leaves no event, so only the clock can find it. */
static void a_stream_ends_when_its_token_expires_busy_or_idle(UNIT_STATE)
{
    const struct stack *stack = stack_start_with((struct stack_plan){
        .settings = STRINGS("view.capability-recheck-seconds=0.2", "mailbox.max-queued=100000",
                            "coordinator.max-queued=100000"),
        .movable_clock = true});
    static const char *const roles[] = {
        [FEED_CHANNEL] = "agent", [FEED_VIEW] = "viewer", [FEED_TAIL] = "eddi-admin"};

    for (int round = 0; round < 2 * FEED_KINDS; round++) {
        struct feed feed = feed_plan(stack, stack->agent, (enum feed_kind)(round % FEED_KINDS));
        const struct reply made =
            http_post(stack->admin, "/administration/tokens",
                      "{'name':'brief','role':'%s','ttlSeconds':600}", roles[feed.kind]);
        feed.reader.token = json_text(assert_status(made, 201), "token");
        feed_connect(&feed);
        stack_shift_clock(stack, (round + 1) * CLOCK_HOUR);
        if (round >= FEED_KINDS)
            keep_busy_until_it_ends(&feed);
        feed_await_end(&feed, "unauthorized");
    }
}

static void a_sessions_streams_end_with_the_token_that_made_it(UNIT_STATE)
{
    const struct caller maker = api_workspace(brisk());
    struct caller session = maker;
    session.token =
        json_text(assert_status(http_post(maker, "/v1/sessions", "{'name':'s'}"), 201), "token");
    struct feed channel = {.reader = session, .path = "/v1/mailboxes/session:s/channel"},
                view = {.reader = session, .path = "/v1/view/events"};
    feed_connect(&channel);
    feed_connect(&view);
    revoke_token(brisk(), maker);
    feed_await_end(&channel, "unauthorized");
    feed_await_end(&view, "unauthorized");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(headers_and_one_small_event_arrive_at_once_on_either_worker),
        STACK_TEST(the_same_holds_over_http_2),
        STACK_TEST(an_idle_stream_beats_and_outlives_its_rechecks),
        STACK_TEST(a_stream_ends_at_its_lifetime_busy_or_idle),
        STACK_TEST(an_idle_stream_ends_when_its_token_is_revoked),
        STACK_TEST(a_busy_stream_ends_when_its_token_is_revoked),
        STACK_TEST(a_stream_ends_when_its_token_expires_busy_or_idle),
        STACK_TEST(a_sessions_streams_end_with_the_token_that_made_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
