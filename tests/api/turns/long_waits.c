/* Turns that wait and conversations that are idle, for weeks and in their thousands. */
#include "support/api.h"
#include "support/sse.h"

static const struct stack *start(void)
{
    return stack_start_with((struct stack_plan){.settings = STRINGS("sweep.interval-seconds=0.05"),
                                                .movable_clock = true});
}

/* The first sweep may only set a conversation aside. */
static void go_to_day(const struct stack *stack, double day)
{
    stack_shift_clock(stack, (int64_t)(day * (double)CLOCK_DAY));
    api_await_sweep(stack);
    api_await_sweep(stack);
}

static const char *suspend_next(struct caller agent, const char *body)
{
    return assert_status(api_lease(agent, api_claim_one(agent, "default"), "suspend", "%s", body),
                         200);
}

static void a_turn_wakes_after_45_days_and_those_behind_it_still_run(UNIT_STATE)
{
    const struct stack *stack = start();
    const struct caller agent = stack->agent;
    const char *first = api_submit(agent, "c", "1"), *second = api_submit(agent, "c", "2");
    const char *hasty =
        json_text(api_turn(agent, "c", "'payload':0,'ttlSeconds':86400").body, "id");
    suspend_next(agent, json_format("{'seconds':%d}", 45 * 86400));
    const char *third = api_submit(agent, "c", "3");

    go_to_day(stack, 44);
    assert_json(api_claim(agent, "default", "{}"), "{'turns':[]}");
    assert_string_equal(api_state(agent, hasty), "expired");
    go_to_day(stack, 46);
    assert_int_equal(api_metric(stack, "restante_turns_suspended"), 0);
    for (const char *const *id = STRINGS(first, second, third); *id; id++) {
        const char *turn = api_claim_one(agent, "default");
        assert_json(turn, "{'id':'%s'}", *id);
        api_ack(agent, turn);
    }
}

static void a_question_and_a_retry_outlast_the_retention_too(UNIT_STATE)
{
    const struct stack *stack = start();
    const struct caller agent = stack->agent;
    const char *asks = api_submit(agent, "a", "1"), *retries = api_submit(agent, "b", "2");
    const char *asked =
        suspend_next(agent, json_format("{'seconds':%d,'to':'boss','prompt':1}", 45 * 86400));
    assert_status(api_lease(agent, api_claim_one(agent, "default"), "release",
                            "{'delaySeconds':%d}", 45 * 86400),
                  200);

    go_to_day(stack, 44);
    assert_status(http_post(agent,
                            scratch_text("/v1/messages/%s/answer", json_text(asked, "questionId")),
                            "{'payload':1}"),
                  200);
    go_to_day(stack, 46);
    assert_json(api_claim(agent, "default", "{'max':2}"),
                "{'turns':[{'id':'%s','resumed':{'reason':'answered'}},{'id':'%s'}]}", asks,
                retries);
}

static void an_approval_on_the_last_day_leaves_time_to_act_on_it(UNIT_STATE)
{
    const struct stack *stack = start();
    const struct caller agent = stack->agent;
    const char *id = api_submit(agent, "c", "1");
    go_to_day(stack, 29);
    suspend_next(agent, json_format("{'prompt':1}"));
    go_to_day(stack, 58.9);
    assert_status(http_post(agent, scratch_text("/v1/turns/%s/resume", id), "{}"), 200);
    go_to_day(stack, 60);
    assert_json(api_claim_one(agent, "default"), "{'id':'%s'}", id);
}

static void only_the_submitters_ttl_refuses_a_long_suspension(UNIT_STATE)
{
    const struct caller agent = api_workspace(stack_shared(NULL));
    assert_status(api_turn(agent, "c", "'payload':1,'ttlSeconds':%d", 50 * 86400), 202);
    const char *turn = api_claim_one(agent, "default");
    assert_contains(assert_refused(api_lease(agent, turn, "suspend", "{'seconds':%d}", 51 * 86400),
                                   400, "invalid_request"),
                    "ttlSeconds");
    assert_status(api_lease(agent, turn, "suspend", "{'seconds':%d}", 45 * 86400), 200);
    const char *shown = api_item(agent, json_text(turn, "id"));
    assert_int_equal(json_int(shown, "expiresAt") - json_int(shown, "createdAt"), 50 * CLOCK_DAY);
}

static void ninety_turns_wait_for_one_manager_who_is_away(UNIT_STATE)
{
    const struct caller agent = api_workspace(stack_shared(NULL));
    api_submit_many(agent, "c", 90, 90, "'queue':'q'");
    assert_int_equal(api_settle_all(agent, "q", "suspend", "{'to':'manager','prompt':1}"), 90);
    assert_json(api_mailbox(agent, "manager"), "{'queued':90,'maxQueued':64,'dropped':0}");
    assert_refused(http_post(agent, "/v1/messages", "{'to':'manager','payload':1}"), 429,
                   "over_ceiling");
}

static void conversations_that_wait_take_no_place_from_a_new_one(UNIT_STATE)
{
    const struct stack *stack = stack_start(STRINGS("coordinator.max-active-conversations=100"));
    const struct caller agent = stack->agent;
    assert_int_equal(api_submit_many(agent, "asks-", 100, 100, "'queue':'q'"), 100);
    assert_refused(api_turn(agent, "new", "'payload':1"), 429, "over_capacity");
    assert_int_equal(api_settle_all(agent, "q", "suspend", "{'prompt':1}"), 100);
    assert_int_equal(api_submit_many(agent, "later-", 150, 150, "'queue':'q','delaySeconds':86400"),
                     150);

    assert_int_equal(api_submit_many(agent, "new-", 101, 101, "'queue':'q'"), 100);
    assert_refused(api_turn(agent, "later-0", "'payload':1,'queue':'q'"), 429, "over_capacity");
    assert_status(api_turn(agent, "asks-0", "'payload':1,'queue':'q'"), 202);
    assert_reply(http_get(stack->admin, "/administration/workspaces"), 200,
                 "{'workspaces':[{'activeConversations':100}]}");
}

static void remember(struct caller agent, const char *conversation)
{
    api_submit(agent, conversation, "1");
    assert_status(api_lease(agent, api_claim_one(agent, "default"), "ack", "{'memory':'Ann'}"),
                  200);
}

static void a_memory_and_an_interrupted_reply_are_still_there(UNIT_STATE)
{
    const struct stack *stack = start();
    const struct caller agent = stack->agent;
    remember(agent, "old");
    const char *id = api_submit(agent, "stopped", "1");
    assert_status(
        api_lease(agent, api_claim_one(agent, "default"), "output", "{'chunks':['Refunded']}"),
        200);
    assert_status(http_delete(agent, "/v1/turns/%s", id), 204);

    go_to_day(stack, 29);
    struct sse output = sse_open(agent, scratch_text("/v1/turns/%s/output", id), NULL);
    assert_string_equal(sse_await(&output, "chunk").data, "\"Refunded\"");
    go_to_day(stack, 400);
    assert_refused(http_get(agent, "/v1/conversations/stopped"), 404, "not_found");
    api_submit(agent, "old", "2");
    assert_json(api_claim_one(agent, "default"), "{'memory':'Ann'}");
}

static void an_operators_retention_ends_an_idle_conversation_with_an_event(UNIT_STATE)
{
    const struct stack *stack = start();
    const struct caller agent = stack->agent;
    const char *workspace = "/administration/workspaces/default";
    assert_status(http_put(stack->admin, workspace, "{'messageRetentionDays':90}"), 200);
    assert_reply(http_put(stack->admin, workspace, "{'conversationRetentionDays':7}"), 200,
                 "{'messageRetentionDays':90,'conversationRetentionDays':7}");
    for (const char *const *each = STRINGS("idle", "used", "dead", "waits"); *each; each++)
        remember(agent, *each);
    api_submit(agent, "dead", "1");
    assert_status(
        api_lease(agent, api_claim_one(agent, "default"), "fail", "{'error':'e','retry':false}"),
        200);
    api_submit(agent, "waits", "1");
    suspend_next(agent, "{}");
    go_to_day(stack, 6);
    api_submit(agent, "used", "1");
    api_ack(agent, api_claim_one(agent, "default"));

    go_to_day(stack, 8);
    struct sse view = sse_open(agent, "/v1/view/events?after=0&types=conversation.*", NULL);
    assert_json(sse_await(&view, "conversation.expired").data, "{'conversationId':'idle'}");
    assert_int_equal(api_metric(stack, "restante_conversations_expired_total"), 1);
    assert_reply(http_get(agent, "/v1/conversations/idle"), 200, "{'memory':null}");
    for (const char *const *each = STRINGS("used", "dead", "waits"); *each; each++)
        assert_reply(http_get(agent, "/v1/conversations/%s", *each), 200, "{'memory':'Ann'}");

    assert_reply(http_put(stack->admin, workspace, "{'conversationRetentionDays':0}"), 200,
                 "{'conversationRetentionDays':null}");
    go_to_day(stack, 20);
    assert_reply(http_get(agent, "/v1/conversations/used"), 200, "{'memory':'Ann'}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(a_turn_wakes_after_45_days_and_those_behind_it_still_run),
        STACK_TEST(a_question_and_a_retry_outlast_the_retention_too),
        STACK_TEST(an_approval_on_the_last_day_leaves_time_to_act_on_it),
        STACK_TEST(only_the_submitters_ttl_refuses_a_long_suspension),
        STACK_TEST(ninety_turns_wait_for_one_manager_who_is_away),
        STACK_TEST(conversations_that_wait_take_no_place_from_a_new_one),
        STACK_TEST(a_memory_and_an_interrupted_reply_are_still_there),
        STACK_TEST(an_operators_retention_ends_an_idle_conversation_with_an_event),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
