/* A delay that reaches the item's expiry. */
#include "support/api.h"

static const char *refusal_of(struct reply reply)
{
    return assert_refused(reply, 400, "invalid_request");
}

static void a_message_that_could_never_be_delivered_is_refused(UNIT_STATE)
{
    const struct caller agent = api_workspace(stack_shared(NULL));
    for (int delay = 60; delay <= 61; delay++)
        assert_contains(refusal_of(http_post(
                            agent, "/v1/messages",
                            "{'to':'a','payload':1,'ttlSeconds':60,'delaySeconds':%d}", delay)),
                        "its TTL, which is 60 seconds");
    for (const char *const *ttl = STRINGS("", ",\"ttlSeconds\":9000000"); *ttl; ttl++)
        assert_contains(
            refusal_of(http_post(agent, "/v1/messages",
                                 "{'to':'team:a','payload':1,'delaySeconds':2592000%s}", *ttl)),
            "retention, which is 2592000 seconds");
    api_mail(agent, "'to':'a','payload':1,'ttlSeconds':60,'delaySeconds':59.9");
}

static void it_takes_its_batch_or_its_ack_with_it(UNIT_STATE)
{
    const struct caller agent = api_workspace(stack_shared(NULL));
    const char *list = json_format(
        "[{'to':'b','payload':1},{'to':'b','payload':2,'ttlSeconds':1,'delaySeconds':2}]");
    assert_json(refusal_of(http_post(agent, "/v1/messages/batch", "{'messages':%s}", list)),
                "{'index':1}");
    const char *id = api_send(agent, "a", "1");
    assert_json(
        refusal_of(api_lease(agent, api_receive_one(agent, "a"), "ack", "{'send':%s}", list)),
        "{'index':1}");
    assert_string_equal(api_state(agent, id), "delivering");
    assert_json(api_receive(agent, "b", "{}"), "{'messages':[]}");
}

/* Refused, the lease would lapse, and the turn would run again sooner than its holder asked. */
static void a_turn_put_back_past_its_expiry_expires_and_frees_its_conversation(UNIT_STATE)
{
    const struct stack *stack = stack_start_with((struct stack_plan){.movable_clock = true});
    const struct caller agent = stack->agent;
    for (int round = 1; round <= 2; round++) {
        assert_status(
            http_post(agent, "/v1/conversations/chat/turns", "{'payload':1,'ttlSeconds':600}"),
            202);
        api_submit(agent, "chat", "2");
        const char *first = api_claim_one(agent, "default");
        assert_status(round == 1
                          ? api_lease(agent, first, "release", "{'delaySeconds':86400}")
                          : api_lease(agent, first, "fail", "{'error':'x','delaySeconds':86400}"),
                      200);
        stack_shift_clock(stack, round * CLOCK_HOUR);
        const char *second = api_claim_one(agent, "default");
        assert_json(second, "{'payload':2}");
        assert_string_equal(api_state(agent, json_text(first, "id")), "expired");
        api_ack(agent, second);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(a_message_that_could_never_be_delivered_is_refused),
        STACK_TEST(it_takes_its_batch_or_its_ack_with_it),
        STACK_TEST(a_turn_put_back_past_its_expiry_expires_and_frees_its_conversation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
