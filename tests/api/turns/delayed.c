/* Turns that wait for their time, and turns whose outcome is mailed. */
#include "support/api.h"

static struct stack *shared(void)
{
    return stack_shared(STRINGS(STACK_NO_FALLBACKS, "coordinator.retry-backoff-seconds=0"));
}

static struct reply try_submit(struct caller agent, const char *fields)
{
    return http_post(agent, "/v1/conversations/chat/turns", "{'payload':1,%s}", fields);
}

#define SUBMIT(agent, ...) \
    json_text(assert_status(try_submit(agent, json_format(__VA_ARGS__)), 202), "id")

static const char *claim_exactly(struct caller agent, const char *id)
{
    const char *turn = api_claim_one(agent, "default");
    assert_json(turn, "{'id':'%s'}", id);
    return turn;
}

static void a_turn_delayed_for_a_day_holds_up_nothing(UNIT_STATE)
{
    struct stack *stack = stack_start_with(
        (struct stack_plan){.settings = STRINGS(STACK_NO_FALLBACKS), .movable_clock = true});
    const struct caller agent = stack->agent;
    const char *nightly = SUBMIT(agent, "'delaySeconds':86400");
    assert_json(api_claim(agent, "default", "{}"), "{'turns':[]}");
    const int64_t due_at = json_int(api_item(agent, nightly), "createdAt") + CLOCK_DAY;
    for (const char *const *path =
             STRINGS(scratch_text("turns/%s", nightly), "conversations/chat", "queues/default");
         *path; path++)
        assert_reply(http_get(agent, "/v1/%s", *path), 200,
                     "{'waiting':{'reason':'delayed','until':%lld}}", (long long)due_at);
    assert_true(api_metric(stack, "restante_turns_delayed") == 1);

    api_ack(agent, claim_exactly(agent, SUBMIT(agent, "'ifBusy':'reject'")));
    const char *replaced = api_submit(agent, "chat", "2");
    const char *reply = assert_reply(try_submit(agent, "\"ifBusy\":\"interrupt\""), 202,
                                     "{'interrupted':['%s']}", replaced);
    const char *started = json_text(reply, "id"), *later = api_submit(agent, "chat", "3");
    assert_status(api_lease(agent, claim_exactly(agent, started), "release", "{}"), 200);

    /* Once due it goes by submission, but not ahead of the turn that has started. */
    stack_shift_clock(stack, CLOCK_DAY);
    api_ack(agent, claim_exactly(agent, started));
    assert_refused(try_submit(agent, "\"ifBusy\":\"reject\""), 409, "busy");
    api_ack(agent, claim_exactly(agent, nightly));
    api_ack(agent, claim_exactly(agent, later));
    assert_true(api_metric(stack, "restante_turns_delayed") == 0);
}

static void a_waiting_claim_gets_each_turn_when_it_falls_due(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    struct http_call *call =
        http_start_post(agent, "/v1/queues/default/claim", "{'waitSeconds':300}");
    SUBMIT(agent, "'delaySeconds':3600");
    const char *soon = SUBMIT(agent, "'delaySeconds':0.2");
    const char *turn = json_at(assert_status(http_finish(call), 200), "turns.0");
    assert_json(turn, "{'id':'%s'}", soon);
    assert_true(json_int(turn, "leaseExpiresAt") > json_int(turn, "createdAt") + 200);
}

static void a_turn_that_falls_due_takes_its_conversation_out_of_a_full_group(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    assert_status(http_put(agent, "/v1/queues/default", "{'maxRunningPerGroup':1}"), 200);
    claim_exactly(agent, api_submit(agent, "other", "1"));
    const char *delayed = SUBMIT(agent, "'delaySeconds':0.3,'group':'free'");
    api_submit(agent, "chat", "2");
    claim_exactly(agent, delayed);
}

static void a_delay_must_end_before_the_turn_expires(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const char *refusal = assert_refused(try_submit(agent, "\"delaySeconds\":60,\"ttlSeconds\":60"),
                                         400, "invalid_request");
    assert_contains(refusal, "the turn would expire before it is due");
}

static void assert_mailed(struct caller agent, const char *turn, const char *kind,
                          const char *payload)
{
    const char *mail = api_receive(agent, "task:lead", "{'max':5}");
    assert_json(mail,
                "{'messages':[{'kind':'%s','from':null,'inReplyTo':'%s','turnId':'%s',"
                "'payload':%s}]}",
                kind, turn, turn, payload);
    api_ack(agent, json_at(mail, "messages.0"));
}

static void the_outcome_of_a_turn_is_mailed_once_to_its_reply_to(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const char *id = SUBMIT(agent, "'replyTo':'task:lead'");
    assert_status(api_lease(agent, claim_exactly(agent, id), "suspend", "{'seconds':0.001}"), 200);
    const char *turn = claim_exactly(agent, id);
    for (int i = 0; i < 2; i++)
        assert_status(api_lease(agent, turn, "ack", "{'result':[42]}"), 200);
    assert_mailed(agent, id, "result", "[42]");

    id = SUBMIT(agent, "'replyTo':'task:lead','maxRetries':0");
    assert_status(api_lease(agent, claim_exactly(agent, id), "fail", "{'error':'no'}"), 200);
    assert_mailed(agent, id, "notice", json_format("{'state':'dead','error':'no'}"));

    id = SUBMIT(agent, "'replyTo':'task:lead','ttlSeconds':0.001");
    assert_reply(http_get(agent, "/v1/turns/%s?waitSeconds=60", id), 200, "{'state':'expired'}");
    assert_mailed(agent, id, "notice", json_format("{'state':'expired'}"));
}

static void a_reply_to_hears_of_a_cancel_by_anyone_else(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const struct caller other = api_token(shared(), agent, "'role':'agent','addresses':['task:b']");
    const char *cancelled = json_format("{'state':'cancelled'}");
    assert_refused(try_submit(other, "\"replyTo\":\"task:lead\""), 403, "forbidden");
    assert_status(http_delete(agent, "/v1/turns/%s", SUBMIT(agent, "'replyTo':'task:lead'")), 204);

    /* The cancel is also the first to notice that the suspension has timed out. */
    const char *id = SUBMIT(agent, "'replyTo':'task:lead'");
    assert_status(api_lease(agent, claim_exactly(agent, id), "suspend", "{'seconds':0.001}"), 200);
    http_idle(5);
    assert_status(http_delete(other, "/v1/turns/%s", id), 204);
    assert_mailed(agent, id, "notice", cancelled);

    /* A deletion erases a result that was mailed, and leaves word of what it cancelled. */
    id = SUBMIT(agent, "'replyTo':'task:lead'");
    assert_status(api_lease(agent, claim_exactly(agent, id), "ack", "{'result':'SECRET'}"), 200);
    id = SUBMIT(agent, "'replyTo':'task:lead'");
    assert_status(http_delete(other, "/v1/conversations/chat"), 204);
    assert_lacks(http_get(agent, "/v1/messages?address=task:lead").body, "SECRET");
    assert_mailed(agent, id, "notice", cancelled);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(a_turn_delayed_for_a_day_holds_up_nothing),
        STACK_TEST(a_waiting_claim_gets_each_turn_when_it_falls_due),
        STACK_TEST(a_turn_that_falls_due_takes_its_conversation_out_of_a_full_group),
        STACK_TEST(a_delay_must_end_before_the_turn_expires),
        STACK_TEST(the_outcome_of_a_turn_is_mailed_once_to_its_reply_to),
        STACK_TEST(a_reply_to_hears_of_a_cancel_by_anyone_else),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
