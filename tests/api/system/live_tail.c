/* GET /administration/coordinator/stream. */
#include <string.h>

#include "support/api.h"
#include "support/sse.h"

#define TAIL "/administration/coordinator/stream"

static const struct stack *shared(void)
{
    return stack_shared(STRINGS("coordinator.retry-backoff-seconds=0", "bus.timeout-seconds=60"));
}

static void expect(struct sse *tail, const char *event, const char *conversation, const char *id)
{
    struct sse_frame frame = {0};
    WAIT_UNTIL(strcmp((frame = sse_next(tail)).event, "status") != 0);
    assert_string_equal(frame.event, event);
    assert_json(frame.data, "{'conversationId':'%s','id':'%s'}", conversation, id);
    assert_lacks(frame.data, "typed by a person");
}

static void it_reports_the_four_task_events_and_nothing_else(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    struct sse tail = sse_open(shared()->admin, TAIL, NULL);
    api_send(agent, "task:1", "1");
    const char *good = api_submit(agent, "good", "'typed by a person'");
    assert_status(api_lease(agent, api_claim_one(agent, "default"), "release", "{}"), 200);
    api_ack(agent, api_claim_one(agent, "default"));
    const char *bad = api_submit(agent, "bad", "'typed by a person'");
    assert_status(api_lease(agent, api_claim_one(agent, "default"), "fail", "{'error':'x'}"), 200);
    assert_status(
        api_lease(agent, api_claim_one(agent, "default"), "fail", "{'error':'x','retry':false}"),
        200);

    expect(&tail, "task_submitted", "good", good);
    expect(&tail, "task_completed", "good", good);
    expect(&tail, "task_submitted", "bad", bad);
    expect(&tail, "task_failed", "bad", bad);
    expect(&tail, "task_failed", "bad", bad);
    expect(&tail, "task_dead_lettered", "bad", bad);
}

static void it_has_no_backlog_whatever_cursor_is_offered(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    for (int i = 0; i < 20; i++) {
        api_submit(agent, "before", "1");
        struct sse tail = sse_open(shared()->admin, TAIL, i ? NULL : STRINGS("Last-Event-ID: 0"));
        expect(&tail, "task_submitted", "after", api_submit(agent, "after", "1"));
        http_abandon(tail.call);
    }
}

static void it_covers_every_workspace(UNIT_STATE)
{
    const struct caller one = api_workspace(shared()), other = api_workspace(shared());
    struct sse tail = sse_open(shared()->admin, TAIL, NULL);
    expect(&tail, "task_submitted", "chat", api_submit(one, "chat", "1"));
    expect(&tail, "task_submitted", "chat", api_submit(other, "chat", "1"));
}

static void status_comes_first_and_then_every_two_seconds(UNIT_STATE)
{
    const struct caller admin = shared()->admin;
    const int64_t began = clock_steady();
    struct sse tail = sse_open(admin, TAIL, NULL);
    const struct sse_frame first = sse_next(&tail);
    assert_string_equal(first.event, "status");
    assert_json(first.data, "%s", http_get(admin, "/administration/coordinator/status").body);

    assert_status(
        http_post(shared()->agent, "/v1/conversations/c/turns", "{'payload':1,'queue':'counted'}"),
        202);
    WAIT_UNTIL(json_matches(sse_await(&tail, "status").data, "{\"queueDepths\":{\"counted\":1}}"));
    assert_true(clock_steady() - began >= 1900);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(it_reports_the_four_task_events_and_nothing_else),
        STACK_TEST(it_has_no_backlog_whatever_cursor_is_offered),
        STACK_TEST(it_covers_every_workspace),
        STACK_TEST(status_comes_first_and_then_every_two_seconds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
