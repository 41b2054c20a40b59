/* The coordinator: conversations, their order, queues and limits. */
#include "support/api.h"

static struct stack *shared(void)
{
    return stack_shared(STRINGS("coordinator.retry-backoff-seconds=0", "coordinator.max-queued=5",
                                "coordinator.max-active-conversations=4",
                                "sweep.interval-seconds=3600"));
}

#define SUBMIT(agent, conversation, body) \
    http_post(agent, "/v1/conversations/" conversation "/turns", body)

static const char *claim_all(struct caller agent)
{
    return json_column(api_claim(agent, "default", "{'max':100}"), "turns", "payload");
}

static void a_turn_is_queued_then_running_then_completed(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const char *id =
        json_text(assert_reply(SUBMIT(agent, "chat", "{'payload':'hello'}"), 202,
                               "{'conversationId':'chat','queue':'default','state':'queued',"
                               "'duplicate':false}"),
                  "id");
    struct http_call *waiting = http_start(
        agent, (struct http_request){.path = scratch_text("/v1/turns/%s?waitSeconds=300", id)});

    const char *turn = api_claim_one(agent, "default");
    assert_json(turn, "{'id':'%s','conversationId':'chat','payload':'hello','attempt':1}", id);
    assert_json(api_item(agent, id), "{'state':'running','attempt':1,'receipt':null}");
    assert_false(http_done(waiting));
    assert_status(api_lease(agent, turn, "ack", "{'result':{'said':'hi'}}"), 200);
    assert_reply(http_finish(waiting), 200,
                 "{'id':'%s','conversationId':'chat','queue':'default','state':'completed',"
                 "'result':{'said':'hi'}}",
                 id);
}

static void a_wait_for_a_turn_that_does_not_end_gives_its_state(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    assert_reply(http_get(agent, "/v1/turns/%s?waitSeconds=0.05", api_submit(agent, "chat", "1")),
                 200, "{'state':'queued'}");
}

static void conversations_run_side_by_side_and_each_one_turn_at_a_time(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    api_submit(agent, "a", "'a1'");
    api_submit(agent, "a", "'a2'");
    api_submit(agent, "b", "'b1'");
    const char *first = api_claim_one(agent, "default");
    assert_json(first, "{'payload':'a1'}");
    api_submit(agent, "c", "'c1'");
    api_ack(agent, first);
    /* a2 was submitted before both, but its conversation became ready last. */
    assert_string_equal(claim_all(agent), "b1 c1 a2");
    api_submit(agent, "b", "'b2'");
    assert_string_equal(claim_all(agent), "");
}

static void a_waiting_claim_is_woken_when_the_turn_before_ends(UNIT_STATE)
{
    const struct caller agent = stack_start(STRINGS("view.durable-poll-seconds=3600"))->agent;
    for (int i = 0; i <= 10; i++)
        api_submit(agent, "chat", "%d", i);
    const char *running = api_claim_one(agent, "default");
    for (int i = 1; i <= 10; i++) {
        struct http_call *waiting =
            http_start_post(agent, "/v1/queues/default/claim", "{'waitSeconds':300}");
        http_idle(20);
        assert_false(http_done(waiting));
        api_ack(agent, running);
        running = json_at(assert_reply(http_finish(waiting), 200, "{'turns':[{'payload':%d}]}", i),
                          "turns.0");
    }
}

static void a_failed_turn_runs_again_before_those_behind_it(UNIT_STATE)
{
    const struct caller agent =
        stack_start(STRINGS("coordinator.retry-backoff-seconds=0.2"))->agent;
    for (const char *name = "ABC"; *name; name++)
        api_submit(agent, "chat", "'%c'", *name);
    const char *runs = "";
    for (int i = 0; i < 4; i++) {
        const char *turn = api_claim_one(agent, "default");
        runs = scratch_text("%s%s%s", runs, json_text(turn, "payload"), json_at(turn, "attempt"));
        assert_status(i == 0 ? api_lease(agent, turn, "fail", "{'error':'once'}")
                             : api_lease(agent, turn, "ack", "{}"),
                      200);
    }
    assert_string_equal(runs, "A1A2B1C1");
}

static void the_backoff_doubles_up_to_a_minute(UNIT_STATE)
{
    const struct stack *stack = stack_start_with((struct stack_plan){
        .settings = STRINGS("coordinator.retry-backoff-seconds=10", "coordinator.max-retries=9"),
        .movable_clock = true});
    const char *id = api_submit(stack->agent, "chat", "1");
    static const int64_t backoffs[] = {10000, 20000, 40000, 60000, 60000};
    for (int64_t i = 0; i < 5; i++) {
        stack_shift_clock(stack, i * CLOCK_HOUR);
        const char *turn = api_claim_one(stack->agent, "default");
        const int64_t before = clock_wall() + i * CLOCK_HOUR;
        assert_status(api_lease(stack->agent, turn, "fail", "{'error':'e'}"), 200);
        assert_in_range(json_int(api_item(stack->agent, id), "dueAt"), before + backoffs[i] / 2,
                        clock_wall() + i * CLOCK_HOUR + backoffs[i]);
    }
}

static int fail_until_dead(struct caller agent, const char *id)
{
    int attempts = 0;
    while (!json_matches(api_item(agent, id), "{\"state\":\"dead\"}") && ++attempts < 10)
        assert_status(api_lease(agent, api_claim_one(agent, "default"), "fail", "{'error':'no'}"),
                      200);
    return attempts;
}

static void a_turn_dies_after_its_retries_and_the_conversation_goes_on(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    assert_int_equal(fail_until_dead(agent, api_submit(agent, "chat", "1")), 4);
    const char *once = assert_status(SUBMIT(agent, "chat", "{'payload':2,'maxRetries':0}"), 202);
    assert_int_equal(fail_until_dead(agent, json_text(once, "id")), 1);
    api_submit(agent, "chat", "3");
    assert_string_equal(claim_all(agent), "3");
}

static void a_turn_whose_runners_keep_vanishing_dies_too(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const char *id =
        json_text(assert_status(SUBMIT(agent, "chat", "{'payload':1,'maxRetries':1}"), 202), "id");
    api_submit(agent, "chat", "2");
    const char *last = NULL;
    for (int attempt = 1; attempt <= 2; attempt++) {
        last = json_at(api_claim(agent, "default", "{'leaseSeconds':0.02,'waitSeconds':30}"),
                       "turns.0");
        assert_json(last, "{'payload':1,'attempt':%d}", attempt);
    }
    assert_json(api_claim_one(agent, "default"), "{'payload':2}");
    assert_string_equal(api_state(agent, id), "dead");
    assert_refused(api_lease(agent, last, "ack", "{}"), 409, "lease_lost");
}

static void a_cancelled_running_turn_holds_its_conversation_until_its_runner_hears(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const char *first = api_submit(agent, "chat", "1"), *second = api_submit(agent, "chat", "2");
    api_submit(agent, "chat", "3");
    const char *running = api_claim_one(agent, "default");
    assert_status(http_delete(agent, "/v1/turns/%s", first), 204);
    assert_status(http_delete(agent, "/v1/turns/%s", second), 204);
    assert_refused(http_delete(agent, "/v1/turns/%s", first), 409, "already_ended");

    assert_string_equal(claim_all(agent), "");
    assert_refused(api_lease(agent, running, "extend", "{}"), 409, "cancelled");
    assert_string_equal(claim_all(agent), "3");
}

static void a_cancelled_running_turn_frees_its_conversation_when_the_lease_lapses(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const char *first = api_submit(agent, "chat", "1");
    api_submit(agent, "chat", "2");
    const char *running = api_claim(agent, "default", "{'leaseSeconds':0.3}");
    assert_status(http_delete(agent, "/v1/turns/%s", first), 204);
    assert_json(api_claim_one(agent, "default"), "{'payload':2}");
    assert_true(clock_wall() >= json_int(running, "turns.0.leaseExpiresAt"));
}

static void an_expired_turn_is_skipped(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const char *id = json_text(
        assert_status(SUBMIT(agent, "chat", "{'payload':1,'ttlSeconds':0.05}"), 202), "id");
    api_submit(agent, "chat", "2");
    assert_reply(http_get(agent, "/v1/turns/%s?waitSeconds=30", id), 200, "{'state':'expired'}");
    assert_string_equal(claim_all(agent), "2");
}

static void a_key_is_scoped_to_its_conversation(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const char *id = json_text(
        assert_status(SUBMIT(agent, "a", "{'payload':1,'idempotencyKey':'K'}"), 202), "id");
    assert_reply(SUBMIT(api_token(shared(), agent, "'role':'agent'"), "a",
                        "{'payload':1,'idempotencyKey':'K'}"),
                 200, "{'id':'%s','duplicate':true}", id);
    assert_refused(SUBMIT(agent, "a", "{'payload':2,'idempotencyKey':'K'}"), 409,
                   "idempotency_conflict");
    assert_reply(SUBMIT(agent, "b", "{'payload':2,'idempotencyKey':'K'}"), 202,
                 "{'duplicate':false}");
}

static void a_conversation_changes_queue_only_when_it_is_idle(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    assert_reply(SUBMIT(agent, "chat", "{'payload':1,'queue':'gpu'}"), 202, "{'queue':'gpu'}");
    assert_string_equal(claim_all(agent), "");
    assert_refused(SUBMIT(agent, "chat", "{'payload':2}"), 409, "queue_mismatch");
    const char *running = api_claim_one(agent, "gpu");
    assert_refused(SUBMIT(agent, "chat", "{'payload':2}"), 409, "queue_mismatch");
    api_ack(agent, running);
    api_submit(agent, "chat", "2");
    assert_string_equal(claim_all(agent), "2");
}

static void capacity_refuses_a_long_conversation_and_a_new_one_but_no_other(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    for (int i = 0; i < 5; i++)
        api_submit(agent, "long", "%d", i);
    assert_refused(SUBMIT(agent, "long", "{'payload':5}"), 429, "over_capacity");

    const char *short_one = api_submit(agent, "b", "0");
    api_submit(agent, "c", "0");
    api_submit(agent, "d", "0");
    assert_refused(SUBMIT(agent, "e", "{'payload':0}"), 429, "over_capacity");
    api_submit(agent, "d", "1");
    api_submit(api_workspace(shared()), "e", "0");
    assert_status(http_delete(agent, "/v1/turns/%s", short_one), 204);
    api_submit(agent, "e", "0");
}

static void the_lists_show_conversations_turns_and_depths(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const char *first = api_submit(agent, "a", "1"), *second = api_submit(agent, "a", "2");
    assert_status(SUBMIT(agent, "b", "{'payload':3,'queue':'gpu'}"), 202);
    api_claim_one(agent, "default");

    assert_reply(http_get(agent, "/v1/conversations"), 200,
                 "{'conversations':[{'id':'a','queue':'default','queued':1},"
                 "{'id':'b','queue':'gpu','queued':1}]}");
    assert_reply(http_get(agent, "/v1/queues"), 200,
                 "{'queues':[{'name':'default','depth':2},{'name':'gpu','depth':1}]}");
    const char *page = assert_reply(http_get(agent, "/v1/conversations/a/turns?limit=1"), 200,
                                    "{'turns':[{'id':'%s','state':'running'}]}", first);
    assert_reply(http_get(agent, "/v1/conversations/a/turns?after=%s", json_text(page, "next")),
                 200, "{'turns':[{'id':'%s','state':'queued'}],'next':null}", second);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(a_turn_is_queued_then_running_then_completed),
        STACK_TEST(a_wait_for_a_turn_that_does_not_end_gives_its_state),
        STACK_TEST(conversations_run_side_by_side_and_each_one_turn_at_a_time),
        STACK_TEST(a_waiting_claim_is_woken_when_the_turn_before_ends),
        STACK_TEST(a_failed_turn_runs_again_before_those_behind_it),
        STACK_TEST(the_backoff_doubles_up_to_a_minute),
        STACK_TEST(a_turn_dies_after_its_retries_and_the_conversation_goes_on),
        STACK_TEST(a_turn_whose_runners_keep_vanishing_dies_too),
        STACK_TEST(a_cancelled_running_turn_holds_its_conversation_until_its_runner_hears),
        STACK_TEST(a_cancelled_running_turn_frees_its_conversation_when_the_lease_lapses),
        STACK_TEST(an_expired_turn_is_skipped),
        STACK_TEST(a_key_is_scoped_to_its_conversation),
        STACK_TEST(a_conversation_changes_queue_only_when_it_is_idle),
        STACK_TEST(capacity_refuses_a_long_conversation_and_a_new_one_but_no_other),
        STACK_TEST(the_lists_show_conversations_turns_and_depths),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
