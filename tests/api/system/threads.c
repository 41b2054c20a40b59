/* How a sender follows its work: threads, waits that take nothing, and notices. */
#include "support/api.h"

static struct stack *quiet_stack(void)
{
    return stack_shared(STRINGS(STACK_NO_FALLBACKS, "mailbox.max-attempts=2"));
}

static struct caller agent_of(struct caller peer, const char *address)
{
    return api_token(quiet_stack(), peer, "'role':'agent','addresses':['%s']", address);
}

static const char *in_thread(struct caller caller, const char *query, const char *field)
{
    return json_column(assert_status(http_get(caller, "/v1/messages?thread=%s", query), 200),
                       "messages", field);
}

static struct http_call *start_wait(struct caller caller, const char *collection, const char *name)
{
    const char *path = scratch_text("/v1/%s/%s?waitSeconds=300", collection, name);
    struct http_call *call = http_start(caller, (struct http_request){.path = path});
    http_idle(100);
    return call;
}

static void replies_results_and_answers_stay_in_one_thread(UNIT_STATE)
{
    const struct caller all = api_workspace(quiet_stack());
    const struct caller lead = agent_of(all, "lead"), coder = agent_of(all, "coder");
    const char *task = api_mail(lead, "'to':'coder','replyTo':'lead','payload':'task'");
    api_send(lead, "elsewhere", "'other'");
    const char *delivery = api_receive_one(coder, "coder");
    assert_json(delivery, "{'thread':'%s'}", task);
    const char *question = api_mail(
        coder, "'to':'lead','kind':'question','replyTo':'coder','inReplyTo':'%s','payload':'which'",
        task);
    assert_status(
        http_post(lead, scratch_text("/v1/messages/%s/answer", question), "{'payload':'this'}"),
        200);
    assert_status(api_lease(coder, delivery, "ack", "{'result':'done'}"), 200);

    assert_string_equal(in_thread(lead, task, "payload"), "task which this done");
    assert_string_equal(in_thread(coder, question, "payload"), "task which this done");
    assert_string_equal(in_thread(lead, scratch_text("%s&order=newest&limit=3", task), "payload"),
                        "done this which");
    assert_string_equal(in_thread(lead, scratch_text("%s&after=%s", task, question), "payload"),
                        "this done");
    assert_string_equal(in_thread(lead, scratch_text("%s&state=handled", task), "payload"),
                        "task which");
    assert_refused(http_get(lead, "/v1/messages?thread=turn-1"), 400, "invalid_request");
}

static void a_stranger_can_neither_join_a_thread_nor_read_it(UNIT_STATE)
{
    const struct caller all = api_workspace(quiet_stack()), foreign = api_workspace(quiet_stack());
    const struct caller stranger = agent_of(all, "stranger");
    const char *first = api_mail(all, "'to':'b','from':'a','payload':1");
    for (int i = 0; i < 2; i++) {
        const struct caller sender = i == 0 ? stranger : foreign;
        const char *id = api_mail(sender, "'to':'b','inReplyTo':'%s','payload':0", first);
        assert_json(api_item(sender, id), "{'thread':'%s','inReplyTo':'%s'}", id, first);
        assert_string_equal(in_thread(sender, first, "payload"), "");
    }
    api_mail(all, "'to':'stranger','from':'b','inReplyTo':'%s','payload':2", first);
    assert_string_equal(in_thread(stranger, first, "payload"), "2");
    assert_string_equal(in_thread(all, first, "payload"), "1 2");
    assert_string_equal(in_thread(all, scratch_text("%s&address=a", first), "payload"), "1");
    const char *turn = api_submit(all, "c", "1");
    assert_string_equal(in_thread(all, scratch_text("msg%s", turn + sizeof "turn" - 1), "id"), "");
}

static void a_member_replies_into_the_thread_of_its_teams_message(UNIT_STATE)
{
    const struct caller all = api_workspace(quiet_stack());
    const struct caller member = agent_of(all, "m1");
    api_put_team(all, "team:t", "{'members':['m1','m2'],'fanout':'all'}");
    const char *first = api_mail(all, "'to':'team:t','from':'lead','payload':1");
    assert_json(api_receive_one(member, "m1"), "{'thread':'%s'}", first);
    api_mail(member, "'to':'team:t','inReplyTo':'%s','payload':2", first);
    assert_string_equal(in_thread(all, first, "to"), "team:t m1 m2 team:t m2");
    assert_string_equal(in_thread(agent_of(all, "m2"), first, "payload"), "1 2");
}

static void a_wait_on_a_message_ends_with_its_result_or_its_expiry(UNIT_STATE)
{
    const struct caller agent = api_workspace(quiet_stack());
    struct http_call *wait = start_wait(agent, "messages", api_send(agent, "a", "1"));
    const char *delivery = api_receive_one(agent, "a");
    http_idle(100);
    assert_false(http_done(wait));
    assert_status(api_lease(agent, delivery, "ack", "{'result':7}"), 200);
    assert_reply(http_finish(wait), 200, "{'state':'handled','result':7}");

    const char *brief = api_mail(agent, "'to':'a','payload':1,'ttlSeconds':0.3");
    assert_reply(http_finish(start_wait(agent, "messages", brief)), 200, "{'state':'expired'}");
}

static void a_wait_on_a_mailbox_takes_nothing_and_is_no_receiver(UNIT_STATE)
{
    const struct caller agent = api_workspace(quiet_stack());
    http_abandon(start_wait(agent, "mailboxes", "a"));
    struct http_call *wait = start_wait(agent, "mailboxes", "a");
    assert_false(http_done(wait));
    api_mail(agent, "'to':'a','payload':1,'delaySeconds':0.3");
    assert_reply(http_finish(wait), 200, "{'due':true,'queued':1,'live':false}");

    assert_json(api_receive(agent, "a", "{'leaseSeconds':0.3}"), "{'messages':[{'attempt':1}]}");
    assert_reply(http_finish(start_wait(agent, "mailboxes", "a")), 200, "{'due':true}");
    assert_json(api_receive(agent, "a", "{'leaseSeconds':0.01}"), "{'messages':[{'attempt':2}]}");
    api_mail(agent, "'to':'a','payload':1,'ttlSeconds':0.001");
    http_idle(20);
    assert_reply(http_get(agent, "/v1/mailboxes/a?waitSeconds=0.1"), 200, "{'due':false}");
}

static const char *recipient(struct caller agent, const char *from, const char *to)
{
    const struct reply reply =
        http_post(agent, "/v1/messages", "{'from':'%s','to':'%s','payload':1}", from, to);
    return json_text(assert_status(reply, 201), "recipient");
}

static void a_send_tells_whether_anyone_receives_there(UNIT_STATE)
{
    const struct stack *stack = stack_start(STRINGS("mailbox.presence-seconds=1"));
    const struct caller agent = stack->agent;
    assert_status(http_post(agent, "/v1/sessions", "{'name':'reviewer'}"), 201);
    assert_string_equal(recipient(agent, "a", "session:reviewer"), "away");
    assert_string_equal(recipient(agent, "a", "session:reveiwer"), "unknown");
    assert_string_equal(recipient(agent, "a", "session:reveiwer"), "unknown");
    assert_string_equal(recipient(agent, "a", "team:t"), "unknown");

    api_send(agent, "b", "1");
    const char *held = api_receive_one(agent, "b");
    api_put_team(agent, "team:u", "{'members':['b','c']}");
    assert_string_equal(recipient(agent, "a", "b"), "live");
    assert_string_equal(recipient(agent, "a", "team:u"), "live");
    assert_string_equal(recipient(agent, "b", "team:u"), "away");
    api_ack(agent, held);
    WAIT_UNTIL(json_matches(api_mailbox(agent, "b"), "{\"live\":false}"));
    assert_string_equal(recipient(agent, "a", "b"), "away");
}

static void assert_one_notice(struct caller lead, const char *id)
{
    assert_json(api_receive(lead, "lead", "{}"),
                "{'messages':[{'kind':'notice','payload':{'state':'cancelled'},"
                "'inReplyTo':'%s','thread':'%s'}]}",
                id, id);
}

static void reply_to_hears_of_a_cancellation_unless_the_sender_made_it(UNIT_STATE)
{
    const struct caller all = api_workspace(quiet_stack());
    const struct caller lead = agent_of(all, "lead"), coder = agent_of(all, "coder");
    const char *id = api_mail(lead, "'to':'coder','replyTo':'lead','payload':1");
    assert_status(http_delete(lead, "/v1/messages/%s", id), 204);
    id = api_mail(lead, "'to':'coder','replyTo':'lead','payload':1");
    assert_status(http_delete(coder, "/v1/messages/%s", id), 204);
    assert_one_notice(lead, id);

    assert_status(http_post(all, "/v1/sessions", "{'name':'s'}"), 201);
    id = api_mail(lead, "'to':'session:s','replyTo':'lead','kind':'question','payload':1");
    assert_status(http_delete(all, "/v1/sessions/session:s"), 204);
    assert_one_notice(lead, id);

    id = api_mail(lead, "'to':'coder','replyTo':'lead','payload':1");
    assert_status(http_delete(quiet_stack()->admin,
                              "/administration/workspaces/%s/mailboxes/coder/messages",
                              all.workspace),
                  200);
    assert_one_notice(lead, id);
}

static void a_teams_question_that_is_withdrawn_brings_at_most_one_notice(UNIT_STATE)
{
    const struct caller all = api_workspace(quiet_stack());
    const struct caller lead = agent_of(all, "lead");
    api_put_team(all, "team:t", "{'members':['m1','m2'],'fanout':'all'}");
    const char *id = api_mail(lead, "'to':'team:t','replyTo':'lead','kind':'question','payload':1");
    assert_status(http_delete(lead, "/v1/messages/%s", id), 204);
    id = api_mail(lead, "'to':'team:t','replyTo':'lead','kind':'question','payload':1");
    assert_status(http_delete(agent_of(all, "team:t"), "/v1/messages/%s", id), 204);
    assert_one_notice(lead, id);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(replies_results_and_answers_stay_in_one_thread),
        STACK_TEST(a_stranger_can_neither_join_a_thread_nor_read_it),
        STACK_TEST(a_member_replies_into_the_thread_of_its_teams_message),
        STACK_TEST(a_wait_on_a_message_ends_with_its_result_or_its_expiry),
        STACK_TEST(a_wait_on_a_mailbox_takes_nothing_and_is_no_receiver),
        STACK_TEST(a_send_tells_whether_anyone_receives_there),
        STACK_TEST(reply_to_hears_of_a_cancellation_unless_the_sender_made_it),
        STACK_TEST(a_teams_question_that_is_withdrawn_brings_at_most_one_notice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
