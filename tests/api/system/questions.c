/* Questions and their gates. */
#include "support/api.h"

static struct stack *gate_stack(void)
{
    return stack_shared(STRINGS(STACK_NO_FALLBACKS));
}

/* From run:1, which is mailed the outcome. */
#define QUESTION "'kind':'question','payload':'?','from':'run:1','replyTo':'run:1'"

static const char *ask(struct caller agent, const char *to)
{
    return api_mail(agent, QUESTION ",'to':'%s'", to);
}

SCRATCH_FORMAT(3)
static struct reply answer(struct caller caller, const char *id, const char *body, ...)
{
    SCRATCH_FORMATTED(text, json_vformat, body);
    return http_post(caller, scratch_text("/v1/messages/%s/answer", id), "%s", text);
}

static struct reply read_answer(struct caller caller, const char *id)
{
    return http_get(caller, "/v1/messages/%s/answer", id);
}

static struct http_call *await_answer(struct caller caller, const char *id)
{
    const char *path = scratch_text("/v1/messages/%s/answer?waitSeconds=300", id);
    struct http_call *call = http_start(caller, (struct http_request){.path = path});
    http_idle(100);
    return call;
}

static struct caller agent_of(struct caller peer, const char *address)
{
    return api_token(gate_stack(), peer, "'role':'agent','addresses':['%s']", address);
}

static const char *replies(struct caller agent, const char *field)
{
    return json_column(api_receive(agent, "run:1", "{}"), "messages", field);
}

static void an_answer_ends_the_wait_handles_the_question_and_is_mailed(UNIT_STATE)
{
    const struct caller agent = api_workspace(gate_stack());
    const char *id = ask(agent, "human:1");
    assert_string_equal(assert_status(read_answer(agent, id), 204), "");
    struct http_call *waiting = await_answer(agent, id);
    const int64_t before = clock_wall();
    assert_status(answer(agent, id, "{'payload':[1.10, -0]}"), 200);

    const char *heard = assert_reply(http_finish(waiting), 200, "{'from':'human:1'}");
    assert_string_equal(json_at(heard, "payload"), "[1.10, -0]");
    assert_in_range(json_int(heard, "answeredAt"), before, clock_wall());
    assert_json(api_item(agent, id), "{'state':'handled','gate':'answered','answer':%s}", heard);
    assert_json(api_receive(agent, "human:1", "{}"), "{'messages':[]}");
    assert_json(api_receive_one(agent, "run:1"),
                "{'kind':'answer','from':'human:1','inReplyTo':'%s','payload':[1.10,-0]}", id);
}

static void a_wait_on_an_open_gate_ends_with_204_and_not_early(UNIT_STATE)
{
    const struct caller agent = api_workspace(gate_stack());
    const char *id = ask(agent, "human:1");
    const int64_t began = clock_steady();
    assert_status(http_get(agent, "/v1/messages/%s/answer?waitSeconds=0.2", id), 204);
    assert_true(clock_steady() - began >= 199);
}

static void an_ack_leaves_the_gate_open(UNIT_STATE)
{
    const struct caller agent = api_workspace(gate_stack());
    const char *id = ask(agent, "human:1");
    api_ack(agent, api_receive_one(agent, "human:1"));
    assert_json(api_item(agent, id), "{'state':'handled','gate':'open'}");
    assert_status(read_answer(agent, id), 204);
    assert_status(answer(agent, id, "{'payload':null}"), 200);
    assert_string_equal(json_at(assert_status(read_answer(agent, id), 200), "payload"), "null");
}

static void the_first_answer_stands_and_a_later_ack_succeeds(UNIT_STATE)
{
    const struct caller agent = api_workspace(gate_stack());
    const char *id = ask(agent, "human:1");
    const char *delivery = api_receive_one(agent, "human:1");
    assert_status(answer(agent, id, "{'payload':1}"), 200);
    const char *first = assert_status(read_answer(agent, id), 200);
    assert_status(answer(agent, id, "{'payload':1}"), 200);
    assert_refused(answer(agent, id, "{'payload':2}"), 409, "already_answered");
    api_ack(agent, delivery);
    assert_refused(http_delete(agent, "/v1/messages/%s", id), 409, "already_ended");
    assert_string_equal(read_answer(agent, id).body, first);
    assert_string_equal(replies(agent, "payload"), "1");
}

static void of_racing_answers_exactly_one_is_taken(UNIT_STATE)
{
    const struct caller agent = api_workspace(gate_stack());
    const char *id = ask(agent, "human:1"), *taken = "";
    struct http_call *calls[16];
    for (int i = 0; i < 16; i++)
        calls[i] =
            http_start_post(agent, scratch_text("/v1/messages/%s/answer", id), "{'payload':%d}", i);
    for (int i = 0; i < 16; i++) {
        const struct reply reply = http_finish(calls[i]);
        if (reply.status == 200 && !*taken)
            taken = scratch_text("%d", i);
        else
            assert_refused(reply, 409, "already_answered");
    }
    assert_reply(read_answer(agent, id), 200, "{'payload':%s}", taken);
    assert_string_equal(replies(agent, "payload"), taken);
}

static void a_cancellation_closes_the_gate_even_after_an_ack(UNIT_STATE)
{
    const struct caller agent = api_workspace(gate_stack());
    for (int acked = 0; acked <= 1; acked++) {
        const char *id = ask(agent, "human:1");
        if (acked)
            api_ack(agent, api_receive_one(agent, "human:1"));
        struct http_call *waiting = await_answer(agent, id);
        assert_status(http_delete(agent, "/v1/messages/%s", id), 204);
        assert_refused(http_finish(waiting), 410, "gate_closed");
        assert_refused(answer(agent, id, "{'payload':1}"), 410, "gate_closed");
        assert_refused(http_delete(agent, "/v1/messages/%s", id), 409, "already_ended");
    }
    assert_string_equal(replies(agent, "kind"), "");
}

static void expiry_closes_the_gate_without_a_sweep(UNIT_STATE)
{
    const struct caller agent = api_workspace(gate_stack());
    const char *id = api_mail(agent, QUESTION ",'to':'human:1','ttlSeconds':0.3");
    assert_refused(http_finish(await_answer(agent, id)), 410, "gate_closed");
    assert_refused(answer(agent, id, "{'payload':1}"), 410, "gate_closed");
    assert_json(api_item(agent, id), "{'state':'expired','gate':'closed'}");
    assert_string_equal(replies(agent, "payload.state"), "expired");
}

static void a_dead_question_can_still_be_answered(UNIT_STATE)
{
    const struct caller agent = api_workspace(gate_stack());
    const char *id = ask(agent, "human:1");
    assert_status(
        api_lease(agent, api_receive_one(agent, "human:1"), "fail", "{'error':'x','retry':false}"),
        200);
    assert_status(read_answer(agent, id), 204);
    assert_status(answer(agent, id, "{'payload':1}"), 200);
    assert_json(api_item(agent, id), "{'state':'handled','deadLetterId':null}");
    assert_string_equal(replies(agent, "kind"), "notice answer");
}

static void only_a_recipient_answers_and_only_the_two_parties_read(UNIT_STATE)
{
    const struct caller agent = api_workspace(gate_stack());
    const struct caller asker = agent_of(agent, "run:1"), recipient = agent_of(agent, "human:1");
    const struct caller third = agent_of(agent, "run:2"), foreign = api_workspace(gate_stack());
    const char *id = ask(asker, "human:1");
    assert_refused(answer(asker, id, "{'payload':1}"), 403, "forbidden");
    assert_refused(answer(third, id, "{'payload':1,'from':'run:2'}"), 403, "forbidden");
    assert_refused(answer(recipient, id, "{'payload':1,'from':'run:2'}"), 403, "forbidden");
    assert_refused(answer(foreign, id, "{'payload':1}"), 404, "not_found");
    assert_refused(answer(recipient, id, "{}"), 400, "invalid_request");

    assert_status(answer(recipient, id, "{'payload':1}"), 200);
    assert_status(read_answer(asker, id), 200);
    assert_status(read_answer(recipient, id), 200);
    assert_refused(read_answer(third, id), 403, "forbidden");
    assert_refused(read_answer(foreign, id), 404, "not_found");
}

static void a_plain_message_has_no_gate(UNIT_STATE)
{
    const struct caller agent = api_workspace(gate_stack());
    const char *id = api_send(agent, "human:1", "1");
    assert_refused(answer(agent, id, "{'payload':1}"), 400, "invalid_request");
    assert_refused(read_answer(agent, id), 400, "invalid_request");
    assert_json(api_item(agent, id), "{'state':'queued','gate':null}");
}

static void a_teams_copies_share_one_gate(UNIT_STATE)
{
    const struct caller agent = api_workspace(gate_stack());
    const struct caller a = agent_of(agent, "a"), b = agent_of(agent, "b");
    api_put_team(agent, "team:1", "{'members':['a','b'],'fanout':'all'}");
    const char *id = ask(agent, "team:1");
    const char *for_a = api_receive_one(a, "a"), *for_b = api_receive_one(b, "b");
    struct http_call *asker = await_answer(agent, id);
    struct http_call *colleague = await_answer(b, json_text(for_b, "id"));

    assert_status(answer(a, json_text(for_a, "id"), "{'payload':1}"), 200);
    assert_reply(http_finish(asker), 200, "{'payload':1,'from':'a'}");
    assert_reply(http_finish(colleague), 200, "{'payload':1,'from':'a'}");
    assert_refused(answer(b, json_text(for_b, "id"), "{'payload':2}"), 409, "already_answered");
    assert_contains(assert_refused(answer(b, id, "{'payload':2}"), 409, "already_answered"),
                    "ack it");
    api_ack(b, for_b);
    assert_string_equal(replies(agent, "inReplyTo"), id);
}

static void only_the_same_answerer_repeats_an_answer(UNIT_STATE)
{
    const struct caller agent = api_workspace(gate_stack());
    api_put_team(agent, "team:1", "{'members':['a','b'],'fanout':'all'}");
    for (int has_team = 0; has_team <= 1; has_team++) {
        const char *rights = has_team ? "team:1" : "other";
        const struct caller a =
            api_token(gate_stack(), agent, "'role':'agent','addresses':['a','%s']", rights);
        const struct caller b =
            api_token(gate_stack(), agent, "'role':'agent','addresses':['b','%s']", rights);
        const char *id = ask(agent, "team:1");
        assert_status(answer(a, id, "{'payload':'yes'}"), 200);
        assert_contains(assert_refused(answer(b, id, "{'payload':'yes'}"), 409, "already_answered"),
                        "a has answered");
        assert_refused(answer(agent, id, "{'payload':'yes','from':'b'}"), 409, "already_answered");
        assert_reply(answer(a, id, "{'payload':'yes'}"), 200, "{'from':'a'}");
        assert_string_equal(replies(agent, "inReplyTo"), id);
    }
}

static void a_team_question_is_withdrawn_by_its_original_and_not_by_a_copy(UNIT_STATE)
{
    const struct caller agent = api_workspace(gate_stack());
    api_put_team(agent, "team:1", "{'members':['a','b'],'fanout':'all'}");
    const char *id = ask(agent, "team:1");
    assert_status(
        http_delete(agent, "/v1/messages/%s", json_text(api_receive_one(agent, "a"), "id")), 204);
    assert_status(read_answer(agent, id), 204);

    assert_status(http_delete(agent, "/v1/messages/%s", id), 204);
    assert_refused(read_answer(agent, id), 410, "gate_closed");
    assert_json(api_receive(agent, "b", "{}"), "{'messages':[]}");
}

static void the_list_of_questions_has_the_callers_open_ones(UNIT_STATE)
{
    const struct caller agent = api_workspace(gate_stack());
    api_put_team(agent, "team:1", "{'members':['a','b'],'fanout':'all'}");
    assert_status(answer(agent, ask(agent, "a"), "{'payload':1}"), 200);
    ask(agent, "a");
    api_ack(agent, api_receive_one(agent, "a"));
    ask(agent, "team:1");
    ask(agent, "c");
    assert_reply(http_get(agent_of(agent, "a"), "/v1/questions"), 200,
                 "{'messages':[{'to':'a','state':'handled'},{'to':'a','team':'team:1'}]}");
    const char *asked = assert_status(http_get(agent_of(agent, "run:1"), "/v1/questions"), 200);
    assert_string_equal(json_column(asked, "messages", "to"), "a team:1 c");
}

static void a_page_of_questions_is_full_of_the_callers_own(UNIT_STATE)
{
    const struct caller agent = api_workspace(gate_stack());
    const struct caller own =
        api_token(gate_stack(), agent, "'role':'agent','addresses':['human:*','a']");
    api_put_team(agent, "team:1", "{'members':['a','human:1','human:2','z'],'fanout':'all'}");
    for (const char *const *to = STRINGS("human:2", "team:1", "a"); *to; to++) {
        for (int i = 0; i < 3; i++)
            ask(agent, "z");
        ask(agent, *to);
    }
    api_mail(own, "'kind':'question','payload':'?','to':'z'");
    const char *first = assert_status(http_get(own, "/v1/questions?limit=2"), 200);
    assert_json(first, "{'messages':[{'to':'human:2'},{'to':'a','team':'team:1'}]}");
    assert_reply(http_get(own, "/v1/questions?limit=2&after=%s", json_text(first, "next")), 200,
                 "{'messages':[{'to':'a','team':null},{'to':'z','from':null}],'next':null}");

    assert_status(answer(own, json_text(first, "messages.0.id"), "{'payload':1}"), 200);
    assert_reply(http_get(own, "/v1/questions?limit=1"), 200, "{'messages':[{'team':'team:1'}]}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(an_answer_ends_the_wait_handles_the_question_and_is_mailed),
        STACK_TEST(a_wait_on_an_open_gate_ends_with_204_and_not_early),
        STACK_TEST(an_ack_leaves_the_gate_open),
        STACK_TEST(the_first_answer_stands_and_a_later_ack_succeeds),
        STACK_TEST(of_racing_answers_exactly_one_is_taken),
        STACK_TEST(a_cancellation_closes_the_gate_even_after_an_ack),
        STACK_TEST(expiry_closes_the_gate_without_a_sweep),
        STACK_TEST(a_dead_question_can_still_be_answered),
        STACK_TEST(only_a_recipient_answers_and_only_the_two_parties_read),
        STACK_TEST(a_plain_message_has_no_gate),
        STACK_TEST(a_teams_copies_share_one_gate),
        STACK_TEST(only_the_same_answerer_repeats_an_answer),
        STACK_TEST(a_team_question_is_withdrawn_by_its_original_and_not_by_a_copy),
        STACK_TEST(the_list_of_questions_has_the_callers_open_ones),
        STACK_TEST(a_page_of_questions_is_full_of_the_callers_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
