/* An operator finds who has filled a workspace, and takes away just that. */
#include "support/api.h"
#include "support/cli.h"

static struct stack *shared(void)
{
    return stack_shared(STRINGS("mailbox.max-queued=5000"));
}

static const char *path_of(struct caller agent)
{
    return scratch_text("/administration/workspaces/%s", agent.workspace);
}

static const char *id_of(struct caller caller)
{
    return json_text(http_get(caller, "/v1/whoami").body, "id");
}

static const char *as_admin_sees(struct caller agent, const char *kind, const char *id)
{
    return assert_status(
        http_get(shared()->admin, "/v1/%s/%s?workspace=%s", kind, id, agent.workspace), 200);
}

static void check_store(void)
{
    if (!shared()->store_url)
        CLI(shared()->admin, "check", "--db", scratch_text("%s/restante.db", shared()->dir));
}

static void mail_is_erased_by_the_token_that_sent_it(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const struct caller bot = api_token(shared(), agent, "'role':'agent','addresses':['bot:*']");
    api_put_team(agent, "team:all", "{'members':['a','b'],'fanout':'all'}");
    const char *kept = api_send(agent, "task:1", "1"), *nameless = api_send(bot, "task:1", "2");
    const char *named = api_mail(bot, "'to':'team:all','from':'bot:7','payload':3");
    for (const char *const *id = STRINGS(nameless, named); *id; id++) {
        assert_json(as_admin_sees(agent, "messages", *id), "{'tokenId':'%s'}", id_of(bot));
        assert_json(api_item(agent, *id), "{'tokenId':null}");
    }

    assert_refused(http_delete(shared()->admin, "%s/messages?token=%s", path_of(agent), bot.token),
                   400, "invalid_request");
    assert_reply(http_delete(shared()->admin, "%s/messages?token=%s", path_of(agent), id_of(bot)),
                 200, "{'erased':4}");
    assert_reply(http_get(agent, "/v1/messages"), 200, "{'messages':[{'id':'%s'}]}", kept);
    check_store();
}

static void turns_are_erased_by_their_token_and_memories_stay(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const struct caller ann = api_client(agent, "ann:"), bob = api_client(agent, "bob:");
    const char *id = json_text(api_turn(ann, "ann:remembered", "'payload':1").body, "id");
    api_settle_all(agent, "chat", "ack", "{'memory':'Ann'}");
    assert_status(api_turn(ann, "ann:asks", "'payload':1"), 202);
    api_settle_all(agent, "chat", "suspend", "{'to':'boss','prompt':'secret'}");
    assert_status(api_turn(ann, "ann:runs", "'payload':'secret'"), 202);
    const char *running = api_claim_one(agent, "chat");
    const char *kept = json_text(api_turn(bob, "bob:1", "'payload':1").body, "id");
    assert_json(as_admin_sees(agent, "turns", id), "{'tokenId':'%s'}", id_of(ann));
    assert_json(api_item(agent, id), "{'tokenId':null}");

    assert_refused(http_delete(shared()->admin, "%s/turns", path_of(agent)), 400,
                   "invalid_request");
    assert_reply(http_delete(shared()->admin, "%s/turns?token=%s", path_of(agent), id_of(ann)), 200,
                 "{'erased':3}");
    assert_refused(http_get(agent, "/v1/turns/%s", id), 404, "not_found");
    assert_string_equal(
        json_column(http_get(agent, "/v1/conversations").body, "conversations", "id"),
        "ann:remembered ann:runs bob:1");
    assert_reply(http_get(agent, "/v1/conversations/ann:remembered"), 200, "{'memory':'Ann'}");
    assert_lacks(http_get(agent, "/v1/messages").body, "secret");
    assert_lacks(api_item(agent, json_text(running, "id")), "secret");
    assert_refused(api_lease(agent, running, "ack", "{}"), 409, "cancelled");
    assert_string_equal(api_state(agent, kept), "queued");
    check_store();
}

static int fill_with_mail(struct caller agent)
{
    int sent = 0;
    while (http_post(agent, "/v1/messages", "{'to':'junk:1','payload':1}").status == 201)
        sent++;
    return sent;
}

static int fill_with_turns(struct caller agent)
{
    return api_submit_many(agent, "junk:", 50, 50, "'queue':'q'");
}

static void erasing_makes_room_every_time(UNIT_STATE)
{
    for (int turns = 0; turns <= 1; turns++) {
        const struct caller agent = api_workspace(shared());
        assert_status(http_put(shared()->admin, path_of(agent), "{'maxBytes':20000}"), 200);
        int first = 0;
        for (int i = 0; i < 15; i++) {
            const int count = (turns ? fill_with_turns : fill_with_mail)(agent);
            first = first ? first : count;
            assert_in_range(count, first * 9 / 10, first);
            assert_reply(http_delete(shared()->admin, "%s/%s?prefix=junk:", path_of(agent),
                                     turns ? "turns" : "messages"),
                         200, "{'erased':%d}", count);
        }
        assert_in_range(first, 20, 70);
    }
    check_store();
}

static void cancelling_the_queued_spares_those_whose_leases_lapse_meanwhile(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    for (int i = 0; i < 12; i++)
        api_send(agent, "task:1", "%d", i);
    api_receive(agent, "task:1", "{'max':10,'leaseSeconds':3600}");
    const char *asked = as_admin_sees(agent, "mailboxes", "task:1");
    assert_json(asked, "{'queued':2}");
    api_receive(agent, "task:1", "{'max':1,'takeover':true}");
    api_send(agent, "task:1", "12");

    assert_reply(http_delete(shared()->admin, "%s/mailboxes/task:1/messages?asOf=%s",
                             path_of(agent), json_at(asked, "asOf")),
                 200, "{'cancelled':2}");
    assert_string_equal(
        json_column(http_get(agent, "/v1/messages?state=cancelled").body, "messages", "payload"),
        "10 11");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(mail_is_erased_by_the_token_that_sent_it),
        STACK_TEST(turns_are_erased_by_their_token_and_memories_stay),
        STACK_TEST(erasing_makes_room_every_time),
        STACK_TEST(cancelling_the_queued_spares_those_whose_leases_lapse_meanwhile),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
