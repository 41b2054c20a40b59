/* What a refusal says of an item is what the store then holds. */
#include "support/api.h"

static struct stack *start(void)
{
    return stack_start_with((struct stack_plan){
        .settings = STRINGS(STACK_NO_FALLBACKS, "mailbox.max-attempts=5"), .movable_clock = true});
}

static void a_turn_that_a_refusal_calls_dead_stays_dead(UNIT_STATE)
{
    const struct stack *stack = start();
    const struct caller agent = stack->agent;
    int hours = 0;
    for (const char *const *verb = STRINGS("extend", "release", "cancel"); *verb; verb++) {
        assert_status(
            http_post(agent, "/v1/conversations/chat/turns", "{'payload':1,'maxRetries':0}"), 202);
        const char *turn = api_claim_one(agent, "default"), *id = json_text(turn, "id");
        stack_shift_clock(stack, ++hours * CLOCK_HOUR);
        const struct reply refusal = **verb == 'c' ? http_delete(agent, "/v1/turns/%s", id)
                                                   : api_lease(agent, turn, *verb, "{}");
        assert_contains(assert_status(refusal, 409), " dead");
        assert_refused(api_lease(agent, turn, "ack", "{}"), 409, "lease_lost");
        assert_int_equal(api_metric(stack, "restante_dead_letters{source=\"turn\"}"), hours);
    }
}

static void a_message_that_a_refusal_calls_expired_stays_so_and_its_sender_hears(UNIT_STATE)
{
    const struct stack *stack = start();
    const struct caller agent = stack->agent;
    api_mail(agent, "'to':'task:1','payload':1,'ttlSeconds':600,'replyTo':'task:boss'");
    const char *message = api_receive_one(agent, "task:1");
    stack_shift_clock(stack, CLOCK_HOUR);
    assert_contains(assert_refused(api_lease(agent, message, "extend", "{}"), 409, "lease_lost"),
                    "now expired");
    assert_refused(api_lease(agent, message, "ack", "{}"), 409, "lease_lost");
    assert_json(api_receive(agent, "task:boss", "{}"),
                "{'messages':[{'kind':'notice','payload':{'state':'expired'}}]}");
}

static void a_refused_batch_names_no_message_that_it_undoes(UNIT_STATE)
{
    const struct reply reply = http_post(start()->agent, "/v1/messages/batch",
                                         "{'messages':[{'to':'a','payload':1,'idempotencyKey':'k'},"
                                         "{'to':'a','payload':2,'idempotencyKey':'k'}]}");
    assert_contains(assert_refused(reply, 409, "idempotency_conflict"),
                    "an earlier message of this request");
}

static void a_refusal_has_its_field_and_its_remedy_as_data(UNIT_STATE)
{
    const struct stack *stack = stack_shared(NULL);
    const struct caller agent = api_workspace(stack);
    assert_json(http_post(agent, "/v1/messages", "{'payload':1}").body, "{'field':'to'}");
    assert_json(http_post(agent, "/v1/messages", "{'to':'a','payload':1,'ttlSeconds':0}").body,
                "{'field':'ttlSeconds'}");
    assert_json(http_post(agent, "/v1/messages", "{'to':'a','payload':1,'choices':['x']}").body,
                "{'field':'choices'}");
    static const char many[] = "/v1/messages/batch";
    assert_json(
        http_post(agent, many, "{'messages':[{'to':'a','payload':1},{'to':'a b','payload':1}]}")
            .body,
        "{'field':'to','index':1}");
    assert_json(http_post(agent, many,
                          "{'messages':[{'to':'a','payload':1,'delaySeconds':9,'ttlSeconds':1}]}")
                    .body,
                "{'field':'delaySeconds','index':0}");
    assert_json(http_post(agent, "/v1/batch",
                          "{'calls':[{'method':'POST','path':'/v1/messages','body':{'to':'a'}}]}")
                    .body,
                "{'replies':[{'body':{'field':'payload'}}]}");
    assert_lacks(http_post(agent, "/v1/messages", "{").body, "\"field\"");
    assert_json(http_get(agent, "/v1/messages?limit=0").body, "{'field':'limit'}");
    assert_json(http_get(agent, "/v1/teams/team:x").body,
                "{'message':'there is no team team:x; PUT /v1/teams/team:x makes "
                "it','remedy':{'action':'create_team','name':'team:x','text':'PUT /v1/teams/team:x "
                "makes it'}}");
    assert_json(http_get(agent, "/v1/view/events?workspace=default").body,
                "{'remedy':{'action':'omit_workspace'}}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(a_turn_that_a_refusal_calls_dead_stays_dead),
        STACK_TEST(a_message_that_a_refusal_calls_expired_stays_so_and_its_sender_hears),
        STACK_TEST(a_refused_batch_names_no_message_that_it_undoes),
        STACK_TEST(a_refusal_has_its_field_and_its_remedy_as_data),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
