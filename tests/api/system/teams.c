/* Teams, and their fan-out in both modes. */
#include <inttypes.h>

#include "base/memory.h"
#include "support/api.h"
#include "support/sse.h"

/* A member stays live once it has received, and only a request can cause a drain. */
static struct stack *team_stack(void)
{
    return stack_shared(STRINGS(STACK_NO_FALLBACKS, "mailbox.max-queued=3"));
}

/* The payloads of what it receives. */
static const char *collect(struct caller agent, const char *member)
{
    return json_column(api_receive(agent, member, "{}"), "messages", "payload");
}

/* team:1 is a, b and c, of which those in `live` have received. */
static struct caller make_team(const char *fanout, const char *const *live)
{
    const struct caller agent = api_workspace(team_stack());
    api_put_team(agent, "team:1", "{'members':['a','b','c'],'fanout':'%s'}", fanout);
    for (; live && *live; live++)
        collect(agent, *live);
    return agent;
}

static int64_t queued(struct caller agent, const char *address)
{
    return json_int(api_mailbox(agent, address), "queued");
}

static void fill(struct caller agent, const char *address)
{
    for (int i = 0; i < 3; i++)
        api_send(agent, address, "0");
}

static void a_team_is_made_changed_listed_and_deleted(UNIT_STATE)
{
    const struct caller agent = api_workspace(team_stack());
    assert_refused(http_get(agent, "/v1/teams/team:1"), 404, "not_found");
    collect(agent, "b");
    assert_json(api_put_team(agent, "team:1", "{'members':['b','a','b']}"),
                "{'address':'team:1','members':['a','b'],'live':['b'],'fanout':'live','queued':0}");
    for (int repeat = 0; repeat < 2; repeat++) {
        assert_status(http_put(agent, "/v1/teams/team:1/members/c", "{}"), 200);
        assert_in_range(http_delete(agent, "/v1/teams/team:1/members/a").status, 200, 204);
    }
    assert_status(http_put(agent, "/v1/teams/team:2/members/a", "{'fanout':'all'}"), 200);
    assert_reply(http_get(agent, "/v1/teams"), 200,
                 "{'teams':[{'members':['b','c']},{'members':['a'],'fanout':'all'}],'next':null}");
    assert_reply(http_get(agent, "/v1/teams?limit=1"), 200, "{'teams':[{}],'next':'team:1'}");

    assert_json(api_put_team(agent, "team:1", "{'members':[]}"), "{'members':[],'live':[]}");
    assert_status(http_delete(agent, "/v1/teams/team:1"), 204);
    assert_refused(http_delete(agent, "/v1/teams/team:1"), 404, "not_found");
    assert_reply(http_get(agent, "/v1/teams"), 200, "{'teams':[{'address':'team:2'}]}");
}

static void only_a_team_address_is_a_team_and_it_is_neither_member_nor_receiver(UNIT_STATE)
{
    const struct caller agent = make_team("live", NULL);
    const struct reply refusals[] = {
        http_put(agent, "/v1/teams/task:1", "{'members':['a']}"),
        http_put(agent, "/v1/teams/task:1/members/a", "{}"),
        http_put(agent, "/v1/teams/Team:1", "{'members':['a']}"),
        http_put(agent, "/v1/teams/team:1", "{'members':['a','team:2']}"),
        http_put(agent, "/v1/teams/team:1/members/team:2", "{}"),
        http_put(agent, "/v1/teams/team:1", "{'members':['a*']}"),
        http_put(agent, "/v1/teams/team:1", "{'members':['a'],'fanout':'some'}"),
        http_put(agent, "/v1/teams/team:1", "{}"),
        http_post(agent, "/v1/mailboxes/team:1/receive", "{}"),
    };
    for (size_t i = 0; i < COUNT_OF(refusals); i++)
        assert_refused(refusals[i], 400, "invalid_request");
    assert_reply(http_get(agent, "/v1/teams"), 200, "{'teams':[{'members':['a','b','c']}]}");
}

static void changing_a_team_needs_its_address_and_sending_to_it_does_not(UNIT_STATE)
{
    const struct caller agent = make_team("all", NULL);
    const struct caller member = api_token(team_stack(), agent, "'role':'agent','addresses':['a']");
    const struct caller viewer = api_token(team_stack(), agent, "'role':'viewer'");
    const struct caller strangers[] = {member, viewer};
    for (size_t i = 0; i < COUNT_OF(strangers); i++) {
        assert_refused(http_put(strangers[i], "/v1/teams/team:1", "{'members':[]}"), 403,
                       "forbidden");
        assert_refused(http_put(strangers[i], "/v1/teams/team:1/members/d", "{}"), 403,
                       "forbidden");
        assert_refused(http_delete(strangers[i], "/v1/teams/team:1/members/b"), 403, "forbidden");
        assert_refused(http_delete(strangers[i], "/v1/teams/team:1"), 403, "forbidden");
    }
    assert_reply(http_get(viewer, "/v1/teams/team:1"), 200, "{'members':['a','b','c']}");
    assert_reply(http_get(member, "/v1/teams"), 200, "{'teams':[]}");
    assert_json(api_item(member, api_send(member, "team:1", "1")), "{'reached':['b','c']}");
}

static void every_live_member_but_the_sender_gets_a_copy(UNIT_STATE)
{
    const struct caller agent = make_team("live", STRINGS("a", "b"));
    const char *id = api_mail(agent, "'to':'team:1','from':'a','payload':[1.10],'ttlSeconds':500");
    const char *original = api_item(agent, id);
    assert_json(original, "{'state':'handled','reached':['b'],'missed':['c']}");

    const char *copy = api_receive_one(agent, "b");
    assert_json(copy,
                "{'to':'b','from':'a','team':'team:1','payload':[1.10],'expiresAt':%" PRId64 "}",
                json_int(original, "expiresAt"));
    assert_json(api_item(agent, json_text(copy, "id")), "{'originalId':'%s'}", id);
    assert_string_equal(collect(agent, "a"), "");
    assert_string_equal(collect(agent, "c"), "");
}

static void each_copy_has_its_own_id_lease_and_fate(UNIT_STATE)
{
    const struct caller agent = make_team("live", STRINGS("a", "b", "c"));
    api_send(agent, "team:1", "'shared'");
    const char *a = api_receive_one(agent, "a"), *b = api_receive_one(agent, "b");
    const char *c = api_receive_one(agent, "c");
    api_ack(agent, a);
    assert_status(api_lease(agent, b, "fail", "{'error':'x','retry':false}"), 200);
    assert_status(api_lease(agent, c, "release", "{}"), 200);
    assert_string_equal(api_state(agent, json_text(a, "id")), "handled");

    const char *entry = json_text(api_item(agent, json_text(b, "id")), "deadLetterId");
    assert_status(
        http_delete(team_stack()->admin, "/administration/coordinator/dead-letters/%s", entry),
        204);
    assert_json(api_item(agent, json_text(b, "id")), "{'state':'dead','payload':null}");
    assert_json(api_receive_one(agent, "c"), "{'payload':'shared','attempt':1}");
}

static void a_repeated_send_is_not_fanned_out_again(UNIT_STATE)
{
    const struct caller agent = make_team("all", NULL);
    const char *id = api_mail(agent, "'to':'team:1','payload':1,'idempotencyKey':'k'");
    assert_reply(
        http_post(agent, "/v1/messages", "{'to':'team:1','payload':1,'idempotencyKey':'k'}"), 200,
        "{'id':'%s','duplicate':true}", id);
    assert_string_equal(collect(agent, "a"), "1");
}

static void a_dormant_teams_mail_waits_for_the_first_member_to_receive(UNIT_STATE)
{
    const struct caller agent = make_team("live", NULL);
    const char *first = api_send(agent, "team:1", "1");
    api_send(agent, "team:1", "2");
    assert_json(api_item(agent, first), "{'state':'queued','attempt':1,'reached':null}");
    assert_json(api_mailbox(agent, "team:1"), "{'kind':'team','queued':2,'live':false}");

    assert_string_equal(collect(agent, "b"), "1 2");
    assert_json(api_item(agent, first), "{'state':'handled','reached':['b'],'missed':['a','c']}");
    assert_json(api_mailbox(agent, "team:1"), "{'queued':0,'live':true}");
}

static void an_attach_drains_all_of_a_members_teams_and_later_mail_follows(UNIT_STATE)
{
    const struct caller agent = make_team("live", NULL);
    api_put_team(agent, "team:2", "{'members':['a']}");
    api_send(agent, "team:1", "1");
    api_send(agent, "team:2", "2");
    struct sse channel = sse_open(agent, "/v1/mailboxes/a/channel", NULL);
    assert_json(sse_await(&channel, "message").data, "{'team':'team:1','payload':1}");
    assert_json(sse_await(&channel, "message").data, "{'team':'team:2','payload':2}");
    api_send(agent, "team:1", "3");
    assert_json(sse_await(&channel, "message").data, "{'payload':3}");
}

static void one_full_live_member_holds_the_mail_back_from_all_and_in_order(UNIT_STATE)
{
    const struct caller agent = make_team("live", STRINGS("a", "b"));
    fill(agent, "b");
    api_send(agent, "team:1", "1");
    /* b is not among this one's recipients, and still it waits its turn. */
    api_mail(agent, "'to':'team:1','payload':2,'from':'b'");
    assert_string_equal(collect(agent, "a"), "");
    assert_json(api_mailbox(agent, "b"), "{'queued':3,'dropped':0}");

    assert_string_equal(collect(agent, "b"), "0 0 0");
    assert_int_equal(queued(agent, "team:1"), 0);
    assert_string_equal(collect(agent, "a"), "1 2");
    assert_string_equal(collect(agent, "b"), "1");
}

static void a_full_member_that_is_away_or_has_left_holds_nothing_back(UNIT_STATE)
{
    const struct caller agent = make_team("live", STRINGS("a", "b"));
    fill(agent, "c");
    api_send(agent, "team:1", "1");
    assert_int_equal(queued(agent, "a"), 1);
    api_send(agent, "b", "0");
    api_send(agent, "b", "0");
    api_send(agent, "team:1", "2");
    assert_int_equal(queued(agent, "a"), 1);
    assert_in_range(http_delete(agent, "/v1/teams/team:1/members/b").status, 200, 204);
    assert_int_equal(queued(agent, "a"), 2);
}

static void a_teams_own_ceiling_refuses_senders_while_its_mail_waits(UNIT_STATE)
{
    const struct caller agent = make_team("live", NULL);
    fill(agent, "team:1");
    assert_refused(http_post(agent, "/v1/messages", "{'to':'team:1','payload':1}"), 429,
                   "over_ceiling");
    assert_json(api_put_team(agent, "team:1", "{'members':['a'],'fanout':'all'}"), "{'queued':0}");
    assert_string_equal(collect(agent, "a"), "0 0 0");
}

static void fanout_all_reaches_absent_and_full_members(UNIT_STATE)
{
    const struct caller agent = make_team("all", STRINGS("a"));
    fill(agent, "a");
    assert_json(api_item(agent, api_mail(agent, "'to':'team:1','payload':1,'from':'c'")),
                "{'state':'handled','reached':['a','b'],'missed':[]}");
    assert_string_equal(collect(agent, "a"), "0 0 0 1");
    assert_string_equal(collect(agent, "b"), "1");
    assert_string_equal(collect(agent, "c"), "");
}

static void mail_sent_before_a_team_exists_goes_to_its_first_member(UNIT_STATE)
{
    const struct caller agent = api_workspace(team_stack());
    api_send(agent, "team:1", "1");
    struct http_call *parked =
        http_start_post(agent, "/v1/mailboxes/a/receive", "{'waitSeconds':300}");
    WAIT_UNTIL(json_matches(api_mailbox(agent, "a"), "{\"live\":true}"));
    assert_status(http_put(agent, "/v1/teams/team:1/members/a", "{}"), 200);
    assert_reply(http_finish(parked), 200, "{'messages':[{'payload':1}]}");
}

static void delayed_team_mail_reaches_a_member_that_was_already_parked(UNIT_STATE)
{
    const struct caller agent = make_team("live", NULL);
    struct http_call *parked =
        http_start_post(agent, "/v1/mailboxes/a/receive", "{'waitSeconds':300}");
    WAIT_UNTIL(json_matches(api_mailbox(agent, "a"), "{\"live\":true}"));
    api_mail(agent, "'to':'team:1','payload':1,'delaySeconds':0.2");
    const char *reply = assert_reply(http_finish(parked), 200, "{'messages':[{'payload':1}]}");
    assert_true(json_int(reply, "messages.0.createdAt") + 30 * CLOCK_DAY >=
                json_int(reply, "messages.0.expiresAt") + 200);
}

static void a_refused_batch_leaves_no_copy(UNIT_STATE)
{
    const struct caller agent = make_team("all", NULL);
    fill(agent, "d");
    assert_reply(http_post(agent, "/v1/messages/batch",
                           "{'messages':[{'to':'team:1','payload':1},{'to':'d','payload':2}]}"),
                 429, "{'index':1}");
    assert_string_equal(collect(agent, "a"), "");
    assert_reply(http_get(agent, "/v1/messages?address=team:1"), 200, "{'messages':[]}");
}

static void a_team_has_at_most_1000_members_and_reaches_them_all(UNIT_STATE)
{
    const struct caller agent = api_workspace(team_stack());
    const char *members = json_format("'m0'");
    for (int i = 1; i < 1000; i++)
        members = json_format("%s,'m%d'", members, i);
    api_put_team(agent, "team:1", "{'members':[%s],'fanout':'all'}", members);
    assert_refused(http_put(agent, "/v1/teams/team:1", "{'members':[%s,'more']}", members), 400,
                   "invalid_request");
    assert_refused(http_put(agent, "/v1/teams/team:1/members/more", "{}"), 400, "invalid_request");
    assert_status(http_put(agent, "/v1/teams/team:1/members/m7", "{}"), 200);

    const char *original = api_item(agent, api_send(agent, "team:1", "1"));
    assert_int_equal(json_items(original, "reached").count, 1000);
    assert_string_equal(collect(agent, "m999"), "1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(a_team_is_made_changed_listed_and_deleted),
        STACK_TEST(only_a_team_address_is_a_team_and_it_is_neither_member_nor_receiver),
        STACK_TEST(changing_a_team_needs_its_address_and_sending_to_it_does_not),
        STACK_TEST(every_live_member_but_the_sender_gets_a_copy),
        STACK_TEST(each_copy_has_its_own_id_lease_and_fate),
        STACK_TEST(a_repeated_send_is_not_fanned_out_again),
        STACK_TEST(a_dormant_teams_mail_waits_for_the_first_member_to_receive),
        STACK_TEST(an_attach_drains_all_of_a_members_teams_and_later_mail_follows),
        STACK_TEST(one_full_live_member_holds_the_mail_back_from_all_and_in_order),
        STACK_TEST(a_full_member_that_is_away_or_has_left_holds_nothing_back),
        STACK_TEST(a_teams_own_ceiling_refuses_senders_while_its_mail_waits),
        STACK_TEST(fanout_all_reaches_absent_and_full_members),
        STACK_TEST(mail_sent_before_a_team_exists_goes_to_its_first_member),
        STACK_TEST(delayed_team_mail_reaches_a_member_that_was_already_parked),
        STACK_TEST(a_refused_batch_leaves_no_copy),
        STACK_TEST(a_team_has_at_most_1000_members_and_reaches_them_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
