/* Sessions and invites: the tokens that agents make. */
#include <string.h>

#include "support/api.h"
#include "support/sql.h"
#include "support/sse.h"

static struct stack *usual_stack(void)
{
    return stack_shared(STRINGS("view.capability-recheck-seconds=0.05", "mailbox.max-queued=1000"));
}

static struct caller with_token(struct caller caller, struct reply made)
{
    caller.token = json_text(assert_status(made, 201), "token");
    return caller;
}

static struct caller open_session(struct caller maker, const char *name)
{
    return with_token(maker, http_post(maker, "/v1/sessions", "{'name':'%s'}", name));
}

SCRATCH_FORMAT(2) static const char *invite(struct caller maker, const char *body, ...)
{
    SCRATCH_FORMATTED(text, json_vformat, body);
    return json_text(assert_status(http_post(maker, "/v1/invites", "%s", text), 201), "code");
}

static struct reply redeem(const struct stack *stack, const char *code)
{
    return http_post(stack->nobody, "/v1/invites/redeem", "{'code':'%s'}", code);
}

static const char *whoami(struct caller caller)
{
    return assert_status(http_get(caller, "/v1/whoami"), 200);
}

static void assert_dead(struct caller caller)
{
    assert_refused(http_get(caller, "/v1/whoami"), 401, "unauthenticated");
}

static void revoke_token(const struct stack *stack, struct caller caller)
{
    assert_status(
        http_delete(stack->admin, "/administration/tokens/%s", json_text(whoami(caller), "id")),
        204);
}

static void a_session_is_an_agent_with_one_address(UNIT_STATE)
{
    const struct caller maker = api_workspace(usual_stack());
    const struct reply made = http_post(maker, "/v1/sessions", "{'name':'ada'}");
    assert_reply(made, 201, "{'address':'session:ada'}");
    const struct caller ada = with_token(maker, made);
    assert_json(whoami(ada),
                "{'role':'agent','workspace':'%s','addresses':['session:ada'],'queues':[]}",
                maker.workspace);
    assert_reply(http_get(maker, "/v1/mailboxes"), 200,
                 "{'mailboxes':[{'address':'session:ada','kind':'session'}]}");

    api_send(ada, "task:1", "1");
    assert_json(api_receive_one(maker, "task:1"), "{'from':'session:ada'}");
    api_send(maker, "session:ada", "2");
    api_ack(ada, api_receive_one(ada, "session:ada"));
    assert_refused(http_post(ada, "/v1/mailboxes/task:1/receive", "{}"), 403, "forbidden");
    assert_refused(http_post(ada, "/v1/conversations/c/turns", "{'payload':1}"), 403, "forbidden");
}

static void a_session_has_a_name_of_its_own_in_its_workspace(UNIT_STATE)
{
    const struct caller maker = api_workspace(usual_stack());
    const char *first = json_text(http_post(maker, "/v1/sessions", "{}").body, "address");
    assert_ptr_equal(strstr(first, "session:"), first);
    assert_string_not_equal(first,
                            json_text(http_post(maker, "/v1/sessions", "{}").body, "address"));

    open_session(maker, "ada");
    assert_refused(http_post(maker, "/v1/sessions", "{'name':'ada'}"), 409, "name_taken");
    assert_refused(http_post(maker, "/v1/sessions", "{'name':'session:ada'}"), 409, "name_taken");
    open_session(api_workspace(usual_stack()), "ada");
    open_session(maker, scratch_repeat("x", 192));
    for (const char *const *bad = STRINGS("", "a b", "a*", scratch_repeat("x", 193)); *bad; bad++)
        assert_refused(http_post(maker, "/v1/sessions", "{'name':'%s'}", *bad), 400,
                       "invalid_request");
}

static void a_session_or_invite_gets_no_right_that_its_maker_lacks(UNIT_STATE)
{
    const struct stack *stack = usual_stack();
    const struct caller agent = api_workspace(stack);
    /* A generated name is hexadecimal, so this pattern never covers one. */
    const struct caller maker =
        api_token(stack, agent,
                  "'role':'agent','addresses':['session:k*'],'queues':['gpu'],'ttlSeconds':900");
    const char *const *sessions =
        STRINGS("{}", "{\"name\":\"bob\"}", "{\"name\":\"kim\",\"queues\":[\"gpu*\"]}");
    for (; *sessions; sessions++)
        assert_refused(http_post(maker, "/v1/sessions", "%s", *sessions), 403, "forbidden");
    for (const char *const *wide = STRINGS("*", "session:*", "task:1"); *wide; wide++)
        assert_refused(http_post(maker, "/v1/invites", "{'addresses':['%s']}", *wide), 403,
                       "forbidden");
    assert_refused(http_post(maker, "/v1/invites", "{'addresses':['session:k'],'queues':['*']}"),
                   403, "forbidden");

    const struct caller kim =
        with_token(maker, http_post(maker, "/v1/sessions", "{'name':'kim','queues':['gpu']}"));
    const struct caller guest =
        with_token(maker, redeem(stack, invite(maker, "{'addresses':['session:ki*']}")));
    const char *end = json_at(whoami(maker), "expiresAt");
    assert_json(whoami(kim), "{'queues':['gpu'],'expiresAt':%s}", end);
    assert_json(whoami(guest), "{'addresses':['session:ki*'],'expiresAt':%s}", end);

    /* Or a narrow token could get itself the session's queue. */
    const struct caller narrow = api_token(stack, agent, "'role':'agent','queues':[]");
    assert_refused(http_post(narrow, "/v1/sessions/session:kim/token", "{}"), 403, "forbidden");
    whoami(kim);
}

static void a_new_token_replaces_the_old_and_keeps_the_mail(UNIT_STATE)
{
    const struct caller maker = api_workspace(usual_stack());
    const struct caller old = open_session(maker, "ada"), bob = open_session(maker, "bob");
    static const char path[] = "/v1/sessions/session:ada/token";
    api_send(maker, "session:ada", "1");
    assert_refused(http_post(old, path, "{}"), 403, "forbidden");
    assert_refused(http_post(bob, path, "{}"), 403, "forbidden");
    assert_refused(http_post(maker, "/v1/sessions/session:eve/token", "{}"), 404, "not_found");

    const struct caller renewed = with_token(maker, http_post(maker, path, "{}"));
    assert_dead(old);
    assert_json(api_receive_one(renewed, "session:ada"), "{'payload':1}");
}

static void ending_a_session_revokes_cancels_and_leaves_teams(UNIT_STATE)
{
    const struct caller maker = api_workspace(usual_stack());
    const struct caller ada = open_session(maker, "ada");
    api_put_team(maker, "team:1", "{'members':['session:ada','b']}");
    for (int i = 0; i < 3; i++)
        api_mail(maker, "'to':'session:ada','payload':%d,'kind':'question'", i);
    api_ack(ada, api_receive_one(ada, "session:ada"));
    const char *held = api_receive_one(ada, "session:ada");
    const char *sent = api_send(ada, "task:1", "1");
    assert_refused(http_delete(open_session(maker, "bob"), "/v1/sessions/session:ada"), 403,
                   "forbidden");

    for (int repeat = 0; repeat < 2; repeat++)
        assert_status(http_delete(maker, "/v1/sessions/session:ada"), 204);
    assert_dead(ada);
    assert_reply(http_get(maker, "/v1/messages?address=session:ada&limit=3"), 200,
                 "{'messages':[{'state':'handled'},{'state':'cancelled','gate':'closed'},"
                 "{'state':'cancelled','gate':'closed'}]}");
    assert_refused(api_lease(maker, held, "ack", "{}"), 409, "cancelled");
    assert_string_equal(api_state(maker, sent), "queued");
    assert_reply(http_get(maker, "/v1/teams/team:1"), 200, "{'members':['b']}");
}

static void an_ended_session_takes_no_mail_token_or_team(UNIT_STATE)
{
    const struct caller maker = api_workspace(usual_stack());
    const struct caller ada = open_session(maker, "ada");
    api_mail(ada, "'to':'task:1','payload':1,'replyTo':'session:ada'");
    assert_status(http_delete(ada, "/v1/sessions/session:ada"), 204);

    assert_refused(http_post(maker, "/v1/messages", "{'to':'session:ada','payload':1}"), 410,
                   "session_ended");
    assert_refused(http_post(maker, "/v1/sessions/session:ada/token", "{}"), 410, "session_ended");
    assert_refused(http_put(maker, "/v1/teams/team:1/members/session:ada", "{}"), 410,
                   "session_ended");
    assert_refused(http_post(maker, "/v1/sessions", "{'name':'ada'}"), 409, "name_taken");
    assert_lacks(assert_status(http_get(maker, "/v1/mailboxes"), 200), "session:ada");
    /* Work that it asked for can still be finished. */
    assert_status(api_lease(maker, api_receive_one(maker, "task:1"), "ack", "{'result':2}"), 200);
    assert_json(api_mailbox(maker, "session:ada"), "{'queued':0}");
}

static void ending_a_session_closes_its_channels_and_waits_whoever_holds_them(UNIT_STATE)
{
    const struct caller maker = stack_start(STRINGS(STACK_NO_FALLBACKS))->agent;
    const struct caller ada = open_session(maker, "ada");
    struct http_call *parked =
        http_start_post(maker, "/v1/mailboxes/session:ada/receive", "{'waitSeconds':300}");
    struct sse channels[] = {sse_open(ada, "/v1/mailboxes/session:ada/channel", NULL),
                             sse_open(maker, "/v1/mailboxes/session:ada/channel", NULL)};
    assert_status(http_delete(maker, "/v1/sessions/session:ada"), 204);
    assert_refused(http_finish(parked), 410, "session_ended");
    for (size_t i = 0; i < 2; i++) {
        assert_json(sse_await(&channels[i], "reconnect").data, "{'reason':'unauthorized'}");
        WAIT_UNTIL(http_done(channels[i].call));
    }
}

static void a_session_can_end_itself_however_much_mail_it_has(UNIT_STATE)
{
    const struct caller maker = api_workspace(usual_stack());
    const struct caller ada = open_session(maker, "ada");
    const char *one = json_format("{'to':'session:ada','payload':1}");
    const char *more = scratch_repeat(scratch_text(",%s", one), 399);
    for (int i = 0; i < 2; i++)
        assert_status(http_post(maker, "/v1/messages/batch", "{'messages':[%s%s]}", one, more),
                      201);
    assert_status(http_delete(ada, "/v1/sessions/session:ada"), 204);
    assert_json(api_mailbox(maker, "session:ada"), "{'queued':0}");
}

static void what_a_token_made_dies_with_it_and_an_admins_tokens_stand_alone(UNIT_STATE)
{
    const struct stack *stack = usual_stack();
    struct stack other_admin = *stack;
    other_admin.admin = api_token(stack, stack->agent, "'role':'eddi-admin'");
    const struct caller maker = api_workspace(&other_admin);
    revoke_token(stack, other_admin.admin);

    const struct caller ada = open_session(maker, "ada");
    const char *unused = invite(maker, "{'addresses':['a']}");
    const struct caller guest =
        with_token(maker, redeem(stack, invite(ada, "{'addresses':['session:ada']}")));
    struct sse view = sse_open(guest, "/v1/view/events", NULL);
    revoke_token(stack, maker);
    assert_dead(ada);
    assert_dead(guest);
    assert_refused(redeem(stack, unused), 410, "invite_ended");
    assert_json(sse_await(&view, "reconnect").data, "{'reason':'unauthorized'}");
}

static void an_invite_gives_a_viewers_token_and_cookie(UNIT_STATE)
{
    const struct stack *stack = usual_stack();
    const struct caller maker = api_workspace(stack);
    const char *made = assert_status(
        http_post(maker, "/v1/invites", "{'addresses':['task:*'],'queues':['gpu']}"), 201);
    const char *code = json_text(made, "code");
    assert_json(made, "{'url':'%s/console/view.html#%s'}", stack->url, code);
    assert_status(http_get(stack->nobody, "/console/view.html"), 200);
    assert_dead((struct caller){stack->url, stack->nobody.ca_file, .token = code});

    const struct reply redeemed = redeem(stack, scratch_text(" %s\\n", code));
    const struct caller guest = with_token(maker, redeemed);
    assert_contains(http_header(redeemed, "Set-Cookie"), guest.token);
    assert_json(whoami(guest),
                "{'role':'viewer','workspace':'%s','addresses':['task:*'],'queues':['gpu'],"
                "'answer':false}",
                maker.workspace);
    assert_refused(http_post(guest, "/v1/invites", "{'addresses':['task:1']}"), 403, "forbidden");
    assert_refused(http_post(guest, "/v1/sessions", "{}"), 403, "forbidden");
    assert_refused(redeem(stack, maker.token), 404, "not_found");
    const char *rows = sql_dump(stack, NULL);
    assert_lacks(rows, code);
    assert_lacks(rows, guest.token);
}

static void of_racing_redeemers_exactly_one_gets_in(UNIT_STATE)
{
    const struct stack *stack = usual_stack();
    const char *code = invite(stack->agent, "{'addresses':['a']}");
    struct http_call *calls[8];
    for (size_t i = 0; i < 8; i++)
        calls[i] = http_start_post(stack->nobody, "/v1/invites/redeem", "{'code':'%s'}", code);
    int admitted = 0;
    for (size_t i = 0; i < 8; i++) {
        const struct reply reply = http_finish(calls[i]);
        admitted += reply.status == 201;
        if (reply.status != 201)
            assert_refused(reply, 410, "invite_ended");
    }
    assert_int_equal(admitted, 1);
}

static void an_invite_lasts_an_hour_or_its_ttl_and_its_token_a_day(UNIT_STATE)
{
    const struct stack *stack = stack_start_with((struct stack_plan){.movable_clock = true});
    const struct caller maker = stack->agent;
    const char *early = invite(maker, "{'addresses':['a']}");
    const char *late = invite(maker, "{'addresses':['a']}");
    const char *lasting = invite(maker, "{'addresses':['a'],'ttlSeconds':7200}");
    stack_shift_clock(stack, CLOCK_HOUR * 9 / 10);
    const struct caller guest = with_token(maker, redeem(stack, early));
    stack_shift_clock(stack, CLOCK_HOUR);
    assert_refused(redeem(stack, late), 410, "invite_ended");
    assert_status(redeem(stack, lasting), 201);

    stack_shift_clock(stack, CLOCK_DAY + CLOCK_HOUR * 8 / 10);
    whoami(guest);
    stack_shift_clock(stack, CLOCK_DAY + CLOCK_HOUR);
    assert_dead(guest);
}

static void a_guest_reads_its_addresses_and_answers_only_if_invited_to(UNIT_STATE)
{
    const struct stack *stack = usual_stack();
    const struct caller maker = api_workspace(stack);
    const struct caller reader =
        with_token(maker, redeem(stack, invite(maker, "{'addresses':['a']}")));
    const struct caller judge =
        with_token(maker, redeem(stack, invite(maker, "{'addresses':['a'],'answer':true}")));
    const char *own = api_mail(maker, "'to':'a','payload':1,'kind':'question'");
    const char *other = api_mail(maker, "'to':'b','payload':2,'kind':'question'");
    const char *answer = scratch_text("/v1/messages/%s/answer", own);

    assert_reply(http_get(reader, "/v1/messages"), 200, "{'messages':[{'id':'%s'}]}", own);
    assert_refused(http_get(reader, "/v1/messages/%s", other), 403, "forbidden");
    assert_refused(http_get(reader, "/v1/turns/%s", api_submit(maker, "c", "1")), 403, "forbidden");
    assert_refused(http_post(reader, answer, "{'payload':3}"), 403, "forbidden");

    assert_refused(http_post(judge, scratch_text("/v1/messages/%s/answer", other), "{'payload':3}"),
                   403, "forbidden");
    assert_refused(http_post(judge, "/v1/messages", "{'to':'b','payload':3}"), 403, "forbidden");
    assert_refused(http_delete(judge, "/v1/messages/%s", own), 403, "forbidden");
    assert_status(http_post(judge, answer, "{'payload':3}"), 200);
    assert_reply(http_get(reader, "%s", answer), 200, "{'payload':3,'from':'a'}");
}

static void a_redeem_is_repeated_only_with_its_key_and_until_the_viewer_leaves(UNIT_STATE)
{
    const struct stack *stack = usual_stack();
    const struct caller maker = api_workspace(stack);
    const char *code = invite(maker, "{'addresses':['a']}");
    const char *body = json_format("{'code':'%s','idempotencyKey':'mine'}", code);
    const struct caller first =
        with_token(maker, http_post(stack->nobody, "/v1/invites/redeem", "%s", body));
    const struct caller again =
        with_token(maker, http_post(stack->nobody, "/v1/invites/redeem", "%s", body));
    assert_string_equal(again.token, first.token);
    assert_refused(redeem(stack, code), 410, "invite_ended");
    assert_refused(http_post(stack->nobody, "/v1/invites/redeem",
                             "{'code':'%s','idempotencyKey':'other'}", code),
                   410, "invite_ended");

    assert_status(http_delete(again, "/v1/tokens/%s", json_text(whoami(again), "id")), 204);
    assert_dead(first);
    assert_refused(http_post(stack->nobody, "/v1/invites/redeem", "%s", body), 410, "invite_ended");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(a_session_is_an_agent_with_one_address),
        STACK_TEST(a_session_has_a_name_of_its_own_in_its_workspace),
        STACK_TEST(a_session_or_invite_gets_no_right_that_its_maker_lacks),
        STACK_TEST(a_new_token_replaces_the_old_and_keeps_the_mail),
        STACK_TEST(ending_a_session_revokes_cancels_and_leaves_teams),
        STACK_TEST(an_ended_session_takes_no_mail_token_or_team),
        STACK_TEST(ending_a_session_closes_its_channels_and_waits_whoever_holds_them),
        STACK_TEST(a_session_can_end_itself_however_much_mail_it_has),
        STACK_TEST(what_a_token_made_dies_with_it_and_an_admins_tokens_stand_alone),
        STACK_TEST(an_invite_gives_a_viewers_token_and_cookie),
        STACK_TEST(of_racing_redeemers_exactly_one_gets_in),
        STACK_TEST(an_invite_lasts_an_hour_or_its_ttl_and_its_token_a_day),
        STACK_TEST(a_guest_reads_its_addresses_and_answers_only_if_invited_to),
        STACK_TEST(a_redeem_is_repeated_only_with_its_key_and_until_the_viewer_leaves),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
