/* Many calls in one request. */
#include <string.h>

#include "support/api.h"

static struct stack *shared(void)
{
    return stack_shared(STRINGS(STACK_NO_FALLBACKS, "mailbox.max-queued=1000"));
}

static const char *double_quoted(const char *json)
{
    char *copy = (char *)scratch_text("%s", json);
    for (char *quote = copy; (quote = strchr(quote, '\''));)
        *quote = '"';
    return copy;
}

static const char *call(const char *path, const char *body)
{
    return json_format("{'method':'POST','path':'%s','body':%s}", path, double_quoted(body));
}

static const char *send_to_a(void)
{
    return call("/v1/messages", "{'to':'a','payload':1}");
}

static const char *repeated(const char *one, int count)
{
    const char *calls = one;
    while (--count > 0)
        calls = scratch_text("%s,%s", calls, one);
    return calls;
}

static struct reply batch(struct caller caller, const char *const *calls)
{
    const char *all = *calls;
    while (*++calls)
        all = scratch_text("%s,%s", all, *calls);
    return http_post(caller, "/v1/batch", "{'calls':[%s]}", all);
}

static const char *statuses(struct reply reply)
{
    return json_column(assert_status(reply, 200), "replies", "status");
}

static void calls_run_in_order_and_answer_as_they_would_alone(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const char *keyed = call("/v1/messages", "{'to':'task:1','payload':1,'idempotencyKey':'k'}");
    const char *calls[] = {
        call("/v1/conversations/a%2Fb%20c/turns", "{'payload':18446744073709551617}"),
        json_format("{'method':'post','path':'/v1/queues/default/claim'}"),
        keyed,
        keyed,
        call("/v1/mailboxes/task%3A1/receive", "{}"),
        NULL,
    };
    const struct reply reply = batch(agent, calls);
    assert_string_equal(statuses(reply), "202 200 201 200 200");
    assert_json(json_at(reply.body, "replies.4.body"), "{'messages':[{'payload':1}]}");
    const char *turn = json_at(reply.body, "replies.1.body.turns.0");
    assert_json(turn, "{'conversationId':'a/b c','payload':18446744073709551617}");

    const char *lease = scratch_text("/v1/leases/%s", json_text(turn, "receipt"));
    const char *output = call(scratch_text("%s/output", lease), "{'chunks':['a']}");
    const char *ack = call(scratch_text("%s/ack", lease), "{'result':2}");
    assert_reply(batch(agent, STRINGS(output, ack)), 200,
                 "{'replies':[{'body':{'count':1}},{'body':{'state':'completed'}}]}");
}

static void a_refused_call_is_undone_and_touches_no_other(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const struct caller narrow = api_token(shared(), agent, "'role':'agent','addresses':['a']");
    const char *calls[] = {
        call("/v1/messages", "{'to':'a','payload':1,'idempotencyKey':'k'}"),
        call("/v1/messages/batch", "{'messages':[{'to':'a','payload':'undone'},"
                                   "{'to':'a','payload':9,'idempotencyKey':'k'}]}"),
        call("/v1/mailboxes/b/receive", "{}"),
        call("/v1/mailboxes/a/receive", "{'waitSeconds':1}"),
        call("/v1/messages", "{'payload':1}"),
        call("/v1/messages", "[]"),
        call("/v1/messages?to=a", "{}"),
        call("/v1/messages\\u0000", "{'to':'a','payload':1}"),
        call("/v1/batch", "{}"),
        call("/administration/tokens", "{}"),
        call("/v1/messages", "{'to':'a','payload':2}"),
        NULL,
    };
    const struct reply reply = batch(narrow, calls);
    assert_string_equal(statuses(reply), "201 409 403 400 400 400 400 400 400 400 201");
    assert_json(json_at(reply.body, "replies.1.body"),
                "{'error':'idempotency_conflict','index':1}");
    assert_json(api_receive(agent, "a", "{}"), "{'messages':[{'payload':1},{'payload':2}]}");
}

static void the_whole_is_refused_only_for_its_token_or_its_form(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const char *send = send_to_a();
    assert_refused(batch(shared()->nobody, STRINGS(send)), 401, "unauthenticated");
    assert_refused(batch(agent, STRINGS("")), 400, "invalid_request");
    assert_refused(batch(agent, STRINGS(repeated(send, 501))), 400, "invalid_request");
    assert_refused(batch(agent, STRINGS(send, "{}")), 400, "invalid_request");
    const struct http_request by_cookie = {
        .path = "/v1/batch",
        .body = bytes_of(json_format("{'calls':[%s]}", send)),
        .headers = STRINGS(scratch_text("Cookie: __Host-restante=%s", agent.token),
                           scratch_text("Origin: %s", agent.url)),
    };
    assert_refused(http_send(shared()->nobody, by_cookie), 403, "forbidden");
    assert_status(batch(agent, STRINGS(repeated(send, 500))), 200);
    assert_json(api_mailbox(agent, "a"), "{'queued':500}");
}

static void calls_after_8_mib_of_replies_are_not_run(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    for (int i = 0; i < 11; i++)
        api_send(agent, "a", "'%0*d'", 1000000, i);
    const char *receive = call("/v1/mailboxes/a/receive", "{'max':1}");
    assert_string_equal(statuses(batch(agent, STRINGS(repeated(receive, 11)))),
                        "200 200 200 200 200 200 200 200 200 429 429");
    assert_json(api_mailbox(agent, "a"), "{'queued':2,'delivering':9}");
}

static void a_call_that_takes_several_transactions_keeps_its_place(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    assert_status(batch(agent, STRINGS(repeated(send_to_a(), 400))), 200);
    api_receive(agent, "a", "{'max':400}");
    const char *takeover = call("/v1/mailboxes/a/receive", "{'takeover':true,'max':1}");
    const char *receive = call("/v1/mailboxes/a/receive", "{'max':1}");
    assert_reply(batch(agent, STRINGS(send_to_a(), takeover, receive)), 200,
                 "{'replies':[{'status':201},{'body':{'messages':[{'attempt':2}]}},"
                 "{'body':{'messages':[{'attempt':2}]}}]}");
    assert_json(api_mailbox(agent, "a"), "{'queued':399,'delivering':2}");
}

static void a_client_keeps_its_own_rights_in_a_batch(UNIT_STATE)
{
    struct caller client = api_workspace(shared());
    const struct reply made =
        http_post(client, "/v1/tokens", "{'queue':'chat','conversations':['mine']}");
    client.token = json_text(assert_status(made, 201), "token");
    const char *calls[] = {
        call("/v1/conversations/mine/turns", "{'payload':1}"),
        call("/v1/conversations/theirs/turns", "{'payload':1}"),
        call("/v1/queues/chat/claim", "{}"),
        NULL,
    };
    assert_string_equal(statuses(batch(client, calls)), "202 403 403");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(calls_run_in_order_and_answer_as_they_would_alone),
        STACK_TEST(a_refused_call_is_undone_and_touches_no_other),
        STACK_TEST(the_whole_is_refused_only_for_its_token_or_its_form),
        STACK_TEST(calls_after_8_mib_of_replies_are_not_run),
        STACK_TEST(a_call_that_takes_several_transactions_keeps_its_place),
        STACK_TEST(a_client_keeps_its_own_rights_in_a_batch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
