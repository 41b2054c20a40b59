/* What a message's `replyTo` is mailed. */
#include "support/api.h"

static struct caller new_agent(void)
{
    return api_workspace(
        stack_shared(STRINGS("sweep.interval-seconds=0.02", "mailbox.max-attempts=2")));
}

static const char *request(struct caller agent)
{
    return api_mail(agent, "'to':'task:1','payload':1,'replyTo':'run:1'");
}

static void assert_no_more_replies(struct caller agent)
{
    assert_json(api_receive(agent, "run:1", "{}"), "{'messages':[]}");
}

static void an_acks_result_is_mailed_once_and_byte_for_byte(UNIT_STATE)
{
    const struct caller agent = new_agent();
    const char *id = request(agent);
    const char *delivery = api_receive_one(agent, "task:1");
    for (int i = 0; i < 2; i++)
        assert_status(api_lease(agent, delivery, "ack", "{'result':[1.10, -0]}"), 200);

    const char *reply = api_receive_one(agent, "run:1");
    assert_json(reply, "{'kind':'result','from':'task:1','inReplyTo':'%s','replyTo':null}", id);
    assert_string_equal(json_at(reply, "payload"), "[1.10, -0]");
    assert_no_more_replies(agent);
}

static void a_bare_ack_a_retry_and_a_cancellation_mail_nothing(UNIT_STATE)
{
    const struct caller agent = new_agent();
    request(agent);
    assert_status(api_lease(agent, api_receive_one(agent, "task:1"), "release", "{}"), 200);
    assert_status(api_lease(agent, api_receive_one(agent, "task:1"), "fail",
                            "{'error':'once','delaySeconds':0}"),
                  200);
    api_ack(agent, api_receive_one(agent, "task:1"));
    assert_status(http_delete(agent, "/v1/messages/%s", request(agent)), 204);
    assert_no_more_replies(agent);
}

static void a_death_is_mailed_as_a_notice_with_its_error(UNIT_STATE)
{
    const struct caller agent = new_agent();
    const char *id = request(agent);
    assert_status(api_lease(agent, api_receive_one(agent, "task:1"), "fail",
                            "{'error':'no \\'disk\\'\\n','retry':false}"),
                  200);
    assert_json(api_receive_one(agent, "run:1"),
                "{'kind':'notice','inReplyTo':'%s',"
                "'payload':{'state':'dead','error':'no \\'disk\\'\\n'}}",
                id);
    assert_no_more_replies(agent);
}

static void a_death_by_lapses_is_mailed_with_nobody_looking(UNIT_STATE)
{
    const struct caller agent = new_agent();
    request(agent);
    for (int i = 0; i < 2; i++)
        api_receive(agent, "task:1", "{'leaseSeconds':0.02,'waitSeconds':30}");
    const char *notice = api_receive_one(agent, "run:1");
    assert_json(notice, "{'kind':'notice','payload':{'state':'dead'}}");
    assert_contains(json_text(notice, "payload.error"), "lapsed");
}

static void an_expiry_is_mailed_as_a_notice_that_has_a_full_life(UNIT_STATE)
{
    const struct caller agent = new_agent();
    const char *id =
        api_mail(agent, "'to':'task:1','payload':1,'replyTo':'run:1','ttlSeconds':0.05");
    const char *notice = api_receive_one(agent, "run:1");
    assert_json(notice,
                "{'kind':'notice','inReplyTo':'%s','payload':{'state':'expired','error':null}}",
                id);
    assert_int_equal(json_int(notice, "expiresAt") - json_int(notice, "createdAt"), 30 * CLOCK_DAY);
    assert_no_more_replies(agent);
}

static void the_ceiling_refuses_no_reply_release_lapse_or_replay(UNIT_STATE)
{
    const struct stack *stack = stack_shared(NULL);
    const struct caller agent = api_workspace(stack);
    const char *deliveries[4];
    for (size_t i = 0; i < 4; i++) {
        api_mail(agent, "'to':'task:1','payload':1,'replyTo':'task:1'");
        deliveries[i] = api_receive_one(agent, "task:1");
    }
    api_send(agent, "task:1", "2");
    const char *path =
        scratch_text("/administration/workspaces/%s/mailboxes/task:1", agent.workspace);
    assert_status(http_put(stack->admin, path, "{'maxQueued':1}"), 200);
    assert_refused(http_post(agent, "/v1/messages", "{'to':'task:1','payload':3}"), 429,
                   "over_ceiling");

    assert_status(api_lease(agent, deliveries[0], "ack", "{'result':4}"), 200);
    assert_status(api_lease(agent, deliveries[1], "release", "{}"), 200);
    assert_status(api_lease(agent, deliveries[2], "fail", "{'error':'x','retry':false}"), 200);
    const char *entry = json_text(api_item(agent, json_text(deliveries[2], "id")), "deadLetterId");
    assert_status(
        http_post(stack->admin,
                  scratch_text("/administration/coordinator/dead-letters/%s/replay", entry), "{}"),
        200);
    assert_status(api_lease(agent, deliveries[3], "extend", "{'leaseSeconds':0.001}"), 200);
    http_idle(5);
    assert_string_equal(json_column(api_receive(agent, "task:1", "{}"), "messages", "kind"),
                        "message message message message result notice");
}

static void a_reply_to_a_team_is_fanned_out(UNIT_STATE)
{
    const struct caller agent = new_agent();
    api_put_team(agent, "team:1", "{'members':['run:1','run:2'],'fanout':'all'}");
    const char *id = api_mail(agent, "'to':'task:1','payload':1,'replyTo':'team:1'");
    assert_status(api_lease(agent, api_receive_one(agent, "task:1"), "ack", "{'result':2}"), 200);
    for (int run = 1; run <= 2; run++)
        assert_json(api_receive_one(agent, scratch_text("run:%d", run)),
                    "{'kind':'result','payload':2,'team':'team:1','inReplyTo':'%s'}", id);
}

static void a_sender_may_mail_a_result_itself_but_no_answer_or_notice(UNIT_STATE)
{
    const struct caller agent = new_agent();
    const char *id = request(agent);
    api_mail(agent, "'to':'run:1','payload':2,'kind':'result','inReplyTo':'%s'", id);
    assert_json(api_receive_one(agent, "run:1"), "{'kind':'result','inReplyTo':'%s'}", id);
    for (const char *const *kind = STRINGS("answer", "notice", "turn"); *kind; kind++)
        assert_refused(
            http_post(agent, "/v1/messages", "{'to':'run:1','payload':3,'kind':'%s'}", *kind), 400,
            "invalid_request");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(an_acks_result_is_mailed_once_and_byte_for_byte),
        STACK_TEST(a_bare_ack_a_retry_and_a_cancellation_mail_nothing),
        STACK_TEST(a_death_is_mailed_as_a_notice_with_its_error),
        STACK_TEST(a_death_by_lapses_is_mailed_with_nobody_looking),
        STACK_TEST(an_expiry_is_mailed_as_a_notice_that_has_a_full_life),
        STACK_TEST(the_ceiling_refuses_no_reply_release_lapse_or_replay),
        STACK_TEST(a_reply_to_a_team_is_fanned_out),
        STACK_TEST(a_sender_may_mail_a_result_itself_but_no_answer_or_notice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
