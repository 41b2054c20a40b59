/* A turn that waits for a person or a time, and questions with choices. */
#include "support/api.h"

static struct stack *shared(void)
{
    return stack_shared(STRINGS(STACK_NO_FALLBACKS, "coordinator.retry-backoff-seconds=0"));
}

static struct reply resume(struct caller caller, const char *id, const char *body)
{
    return http_post(caller, scratch_text("/v1/turns/%s/resume", id), "%s", body);
}

static struct reply answer(struct caller caller, const char *question, const char *text)
{
    return http_post(caller, scratch_text("/v1/messages/%s/answer", question), "{'payload':'%s'}",
                     text);
}

/* Submits a turn, and gives the reply to its suspend. */
static const char *suspended(struct caller agent, const char *fields)
{
    api_submit(agent, "chat", "1");
    return assert_status(api_lease(agent, api_claim_one(agent, "default"), "suspend", "%s", fields),
                         200);
}

static const char ask_boss[] = "{\"to\":\"human:boss\",\"prompt\":\"Refund?\",\"choices\":[\"yes\","
                               "\"not now\"],\"checkpoint\":[1.10]}";

static void an_approval_outlasts_a_crash_and_later_turns_stay_behind_it(UNIT_STATE)
{
    struct stack *stack = stack_start(NULL);
    const struct caller agent = stack->agent;
    const char *made = suspended(agent, ask_boss), *id = json_text(made, "id");
    const char *later = api_submit(agent, "chat", "2");
    stack_crash(stack);
    stack_resume(stack);

    assert_json(api_item(agent, id), "{'state':'queued','dueAt':null,'suspension':{'number':1,'"
                                     "prompt':'Refund?','choices':['yes','not now']}}");
    assert_json(api_claim(agent, "default", "{}"), "{'turns':[]}");
    assert_refused(resume(agent, id, "{\"payload\":\"yes\"}"), 403, "forbidden");
    const char *question = json_text(made, "questionId");
    assert_json(api_receive_one(agent, "human:boss"),
                "{'id':'%s','kind':'question','payload':'Refund?','choices':['yes','not "
                "now'],'turnId':'%s'}",
                question, id);
    assert_contains(assert_refused(answer(agent, question, "Yes"), 400, "invalid_request"),
                    "not now");
    assert_status(answer(agent, question, "yes"), 200);

    const char *turn = api_claim_one(agent, "default");
    assert_json(turn,
                "{'id':'%s','attempt':1,'checkpoint':[1.10],'resumed':{'reason':'answered','"
                "payload':'yes','from':'human:boss'}}",
                id);
    api_ack(agent, turn);
    assert_json(api_claim_one(agent, "default"), "{'id':'%s','checkpoint':null,'resumed':null}",
                later);
}

static void an_answer_wakes_a_waiting_claim_and_a_suspension_a_waiting_reader(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const char *id = api_submit(agent, "chat", "1"), *turn = api_claim_one(agent, "default");
    struct http_call *reader = http_start(
        agent, (struct http_request){
                   .path = scratch_text("/v1/turns/%s?waitSeconds=300&suspensionAfter=0", id)});
    struct http_call *to_the_end = http_start(
        agent, (struct http_request){.path = scratch_text("/v1/turns/%s?waitSeconds=300", id)});
    struct http_call *runner =
        http_start_post(agent, "/v1/queues/default/claim", "{'waitSeconds':300}");
    const char *made = assert_status(api_lease(agent, turn, "suspend", "%s", ask_boss), 200);
    assert_reply(http_finish(reader), 200, "{'suspension':{'number':1}}");
    assert_status(answer(agent, json_text(made, "questionId"), "yes"), 200);
    api_ack(agent, json_at(http_finish(runner).body, "turns.0"));
    assert_reply(http_finish(to_the_end), 200, "{'state':'completed'}");
    assert_string_equal(assert_status(api_lease(agent, turn, "suspend", "%s", ask_boss), 200),
                        made);
    assert_refused(api_lease(agent, turn, "ack", "{}"), 409, "lease_lost");
}

static void an_answer_that_races_the_timeout_wakes_the_turn_once(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    for (int ms = 1; ms <= 40; ms++) {
        const char *made = suspended(
            agent, json_format("{'to':'human:boss','prompt':1,'seconds':%g}", ms / 4000.0 + 0.001));
        struct http_call *runner =
            http_start_post(agent, "/v1/queues/default/claim", "{'waitSeconds':300}");
        const int status = answer(agent, json_text(made, "questionId"), "yes").status;
        const char *turn = json_at(http_finish(runner).body, "turns.0");
        assert_true(status == 200 || status == 410);
        assert_string_equal(json_text(turn, "resumed.reason"),
                            status == 200 ? "answered" : "timeout");
        api_ack(agent, turn);
        assert_string_equal(
            json_column(http_get(agent, "/v1/turns/%s/events", json_text(turn, "id")).body,
                        "events", "type"),
            "turn.submitted turn.started turn.suspended turn.resumed turn.started turn.completed");
    }
}

static void a_resume_names_its_suspension_and_a_repeated_key_does_nothing(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const char *id = json_text(suspended(agent, "{\"checkpoint\":1,\"choices\":[\"go\"]}"), "id");
    static const char first[] = "{\"payload\":\"go\",\"number\":1,\"idempotencyKey\":\"k\"}";
    assert_refused(resume(agent, id, "{}"), 400, "invalid_request");
    assert_reply(resume(agent, id, first), 200, "{'state':'queued','duplicate':false}");
    assert_refused(resume(agent, id, "{\"payload\":\"go\"}"), 409, "not_suspended");

    const char *turn = api_claim_one(agent, "default");
    assert_json(turn, "{'resumed':{'reason':'resumed','payload':'go'}}");
    assert_reply(api_lease(agent, turn, "suspend", "{}"), 200, "{'suspension':{'number':2}}");
    assert_reply(resume(agent, id, first), 200, "{'duplicate':true}");
    assert_refused(resume(agent, id, "{\"number\":1}"), 409, "not_suspended");
    assert_status(resume(agent, id, "{\"number\":2}"), 200);
    assert_json(api_claim_one(agent, "default"),
                "{'checkpoint':1,'resumed':{'reason':'resumed','payload':null}}");
}

static void a_question_and_its_turn_close_each_other(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const char *made = suspended(agent, ask_boss);
    assert_status(http_delete(agent, "/v1/messages/%s", json_text(made, "questionId")), 204);
    const char *turn = api_claim_one(agent, "default");
    assert_json(turn, "{'resumed':{'reason':'unanswered'}}");

    api_put_team(agent, "team:leads", "{'members':['human:a','human:b'],'fanout':'all'}");
    made = assert_status(api_lease(agent, turn, "suspend", "{'to':'team:leads','prompt':1}"), 200);
    assert_status(http_delete(agent, "/v1/turns/%s", json_text(made, "id")), 204);
    assert_refused(answer(agent, json_text(made, "questionId"), "yes"), 410, "gate_closed");
    assert_json(api_receive(agent, "human:a", "{}"), "{'messages':[]}");
    assert_reply(http_get(agent, "/v1/questions"), 200, "{'messages':[]}");
}

static void a_repeated_suspend_gets_the_first_reply_after_the_turn_has_gone_on(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const char *id = api_submit(agent, "chat", "1"), *turn = api_claim_one(agent, "default");
    const char *first = assert_status(api_lease(agent, turn, "suspend", "{'seconds':600}"), 200);
    assert_non_null(json_at(first, "suspension.until"));
    assert_status(resume(agent, id, "{}"), 200);
    api_claim_one(agent, "default");
    assert_string_equal(api_lease(agent, turn, "suspend", "{'seconds':600}").body, first);
}

static void a_replayed_question_takes_no_answer_once_its_turn_has_timed_out(UNIT_STATE)
{
    struct stack *stack = stack_start_with((struct stack_plan){.movable_clock = true});
    const struct caller agent = stack->agent;
    const char *made =
        suspended(agent, json_format("{'to':'human:boss','prompt':1,'seconds':600}"));
    assert_status(api_lease(agent, api_receive_one(agent, "human:boss"), "fail",
                            "{'error':'e','retry':false}"),
                  200);
    stack_shift_clock(stack, CLOCK_HOUR);
    assert_json(api_claim_one(agent, "default"), "{'resumed':{'reason':'timeout'}}");
    assert_reply(http_post(stack->admin,
                           "/administration/coordinator/dead-letters/replay?source=message", "{}"),
                 200, "{'replayed':1}");
    assert_refused(answer(agent, json_text(made, "questionId"), "yes"), 410, "gate_closed");
}

static void a_suspended_turn_expires_at_its_ttl(UNIT_STATE)
{
    struct stack *stack = stack_start_with((struct stack_plan){.movable_clock = true});
    const struct caller agent = stack->agent;
    assert_status(
        http_post(agent, "/v1/conversations/chat/turns", "{'payload':1,'ttlSeconds':600}"), 202);
    const char *made = suspended(agent, ask_boss);
    assert_true(api_metric(stack, "restante_turns_suspended") == 1);
    stack_shift_clock(stack, CLOCK_HOUR);
    assert_json(api_claim_one(agent, "default"), "{'resumed':null}");
    assert_json(api_item(agent, json_text(made, "id")), "{'state':'expired','suspension':null}");
    assert_json(api_item(agent, json_text(made, "questionId")), "{'gate':'closed'}");
    assert_true(api_metric(stack, "restante_turns_suspended") == 0);
}

static void a_replayed_turn_waits_for_the_suspended_one_to_end(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const char *dead = api_submit(agent, "chat", "0");
    assert_status(
        api_lease(agent, api_claim_one(agent, "default"), "fail", "{'error':'e','retry':false}"),
        200);
    const char *id = json_text(suspended(agent, "{}"), "id");
    assert_status(
        http_post(shared()->admin,
                  scratch_text("/administration/coordinator/dead-letters/replay?workspace=%s",
                               agent.workspace),
                  "{}"),
        200);
    assert_json(api_claim(agent, "default", "{}"), "{'turns':[]}");
    assert_status(resume(agent, id, "{}"), 200);
    const char *turn = api_claim_one(agent, "default");
    assert_string_equal(json_text(turn, "id"), id);
    api_ack(agent, turn);
    assert_json(api_claim_one(agent, "default"), "{'id':'%s'}", dead);
}

static void a_refused_suspend_leaves_the_lease(UNIT_STATE)
{
    const struct stack *stack = stack_start(NULL);
    const struct caller agent = stack->agent;
    const char *id = api_submit(agent, "chat", "1"), *turn = api_claim_one(agent, "default");
    assert_refused(api_lease(agent, turn, "suspend", "{'to':'human:boss'}"), 400,
                   "invalid_request");
    assert_refused(api_lease(agent, turn, "suspend", "{'choices':['a\\nb']}"), 400,
                   "invalid_request");

    assert_status(http_put(stack->admin, "/administration/freeze", "{'frozen':true}"), 200);
    assert_refused(api_lease(agent, turn, "suspend", "%s", ask_boss), 503, "frozen");
    assert_status(api_lease(agent, turn, "output", "{'chunks':[1]}"), 200);
    assert_reply(api_lease(agent, turn, "suspend", "{}"), 200, "{'suspension':{'number':1}}");
    assert_refused(resume(agent, id, "{}"), 503, "frozen");
}

static void only_a_question_has_choices_and_only_its_answerer_may_repeat(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    assert_refused(http_post(agent, "/v1/messages", "{'to':'a','payload':1,'choices':['x']}"), 400,
                   "invalid_request");
    const char *question =
        api_mail(agent, "'to':'human:desk','kind':'question','payload':1,'choices':['x']");
    const struct caller ann = api_token(shared(), agent, "'role':'viewer','answer':true");
    const struct caller bob = api_token(shared(), agent, "'role':'viewer','answer':true");
    assert_refused(answer(ann, question, "y"), 400, "invalid_request");
    assert_status(answer(ann, question, "x"), 200);
    assert_status(answer(ann, question, "x"), 200);
    assert_refused(answer(bob, question, "x"), 409, "already_answered");
}

static void an_operator_resumes_a_turn_but_answers_no_question_that_way(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared()), admin = shared()->admin;
    const char *id = json_text(suspended(agent, "{}"), "id");
    const char *path =
        scratch_text("/administration/workspaces/%s/turns/%s/resume", agent.workspace, id);
    assert_refused(http_post(admin,
                             scratch_text("/administration/workspaces/default/turns/%s/resume", id),
                             "{}"),
                   404, "not_found");
    assert_status(http_post(admin, path, "{'payload':'go','number':1}"), 200);
    const char *turn = api_claim_one(agent, "default");
    assert_json(turn, "{'resumed':{'reason':'resumed','payload':'go'}}");
    assert_status(api_lease(agent, turn, "suspend", "%s", ask_boss), 200);
    assert_refused(http_post(admin, path, "{'payload':'yes'}"), 403, "forbidden");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(an_approval_outlasts_a_crash_and_later_turns_stay_behind_it),
        STACK_TEST(an_answer_wakes_a_waiting_claim_and_a_suspension_a_waiting_reader),
        STACK_TEST(an_answer_that_races_the_timeout_wakes_the_turn_once),
        STACK_TEST(a_resume_names_its_suspension_and_a_repeated_key_does_nothing),
        STACK_TEST(a_question_and_its_turn_close_each_other),
        STACK_TEST(a_repeated_suspend_gets_the_first_reply_after_the_turn_has_gone_on),
        STACK_TEST(a_replayed_question_takes_no_answer_once_its_turn_has_timed_out),
        STACK_TEST(a_suspended_turn_expires_at_its_ttl),
        STACK_TEST(a_replayed_turn_waits_for_the_suspended_one_to_end),
        STACK_TEST(a_refused_suspend_leaves_the_lease),
        STACK_TEST(only_a_question_has_choices_and_only_its_answerer_may_repeat),
        STACK_TEST(an_operator_resumes_a_turn_but_answers_no_question_that_way),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
