/* Tokens for end users, agents that may not claim, and pages of other origins. */
#include <string.h>

#include "support/api.h"
#include "support/sse.h"

static struct stack *shared(void)
{
    return stack_shared(
        STRINGS(STACK_NO_FALLBACKS, "coordinator.retry-backoff-seconds=0", "client.max-turns=2",
                "client.max-parked=2", "pool.workers=1",
                "http.allowed-origins=HTTPS://App.example:443/, http://localhost:3000"));
}

static struct caller client_of(struct caller maker, const char *fields)
{
    const char *made = assert_reply(http_post(maker, "/v1/tokens", "{'queue':'chat',%s}", fields),
                                    201, "{'role':'client'}");
    maker.token = json_text(made, "token");
    return maker;
}

static struct reply submit(struct caller caller, const char *conversation, const char *fields)
{
    return http_post(caller, scratch_text("/v1/conversations/%s/turns", conversation),
                     "{'payload':1%s}", fields);
}

static const char user_1[] = "\"conversationPrefix\":\"user-1:\"";

static void a_client_reaches_its_own_conversations_and_no_others(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared()), client = client_of(agent, user_1);
    struct sse view = sse_open(client, "/v1/view/events?types=turn.submitted,%20Turn.Fail*", NULL);
    const char *foreign = json_text(submit(agent, "user-10:a", ",\"queue\":\"chat\"").body, "id");
    const char *elsewhere = json_text(submit(agent, "user-1:b", "").body, "id");
    const char *id =
        json_text(assert_reply(submit(client, "user-1:a", ""), 202, "{'queue':'chat'}"), "id");
    for (const char *const *other = STRINGS(foreign, elsewhere); *other; other++) {
        for (const char *const *part = STRINGS("", "/events", "/output"); *part; part++)
            assert_refused(http_get(client, "/v1/turns/%s%s", *other, *part), 404, "not_found");
        assert_refused(http_delete(client, "/v1/turns/%s", *other), 404, "not_found");
        assert_refused(http_post(client, scratch_text("/v1/turns/%s/resume", *other), "{}"), 404,
                       "not_found");
    }
    assert_refused(submit(client, "user-10:a", ""), 403, "forbidden");
    assert_refused(http_get(client, "/v1/conversations/user-10:a/turns"), 403, "forbidden");
    for (const char *const *field =
             STRINGS(",\"queue\":\"default\"", ",\"maxRetries\":99", ",\"ttlSeconds\":9");
         *field; field++)
        assert_refused(submit(client, "user-1:a", *field), 403, "forbidden");

    const char *claimed = api_claim(agent, "chat", "{'max':2}");
    assert_status(api_lease(agent, json_at(claimed, "turns.1"), "fail", "{'error':'key sk-123'}"),
                  200);
    assert_reply(http_get(client, "/v1/turns/%s", id), 200, "{'attempt':2,'error':null}");
    assert_reply(http_get(client, "/v1/conversations/user-1:a/turns"), 200,
                 "{'turns':[{'error':null}]}");
    assert_json(sse_await(&view, "turn.submitted").data, "{'id':'%s'}", id);
    assert_json(sse_next(&view).data, "{'type':'turn.failed','id':'%s'}", id);
    assert_refused(http_get(client, "/v1/view/events?types=turn.done"), 400, "invalid_request");
}

static void a_client_is_not_told_which_operator_replayed_its_turn(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared()), client = client_of(agent, user_1);
    struct sse view = sse_open(client, "/v1/view/events", NULL);
    const char *id = json_text(submit(client, "user-1:a", "").body, "id");
    assert_status(
        api_lease(agent, api_claim_one(agent, "chat"), "fail", "{'error':'e','retry':false}"), 200);
    assert_status(http_post(shared()->admin,
                            scratch_text("/administration/coordinator/dead-letters/%s/replay",
                                         json_text(api_item(agent, id), "deadLetterId")),
                            "{}"),
                  200);
    assert_json(sse_await(&view, "turn.replayed").data, "{'actor':null}");
    assert_lacks(http_get(client, "/v1/turns/%s/events", id).body, "actor");
    assert_contains(http_get(agent, "/v1/turns/%s/events", id).body, "actor");
}

static void an_exact_id_is_no_pattern(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const struct caller client = client_of(agent, "\"conversations\":[\"a b\",\"c*\"]");
    assert_status(submit(client, "a%20b", ""), 202);
    assert_status(submit(client, "c*", ""), 202);
    for (const char *const *other = STRINGS("a", "b", "cd"); *other; other++)
        assert_refused(submit(client, *other, ""), 403, "forbidden");
    for (const char *const *fields = STRINGS(
             "", json_format(",'conversationPrefix':'user-1'"), json_format(",'conversations':[]"),
             json_format(",'conversations':['a'],'conversationPrefix':'a:'"));
         *fields; fields++)
        assert_refused(http_post(agent, "/v1/tokens", "{'queue':'chat'%s}", *fields), 400,
                       "invalid_request");
}

static void a_client_has_small_caps_of_its_own(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared()), client = client_of(agent, user_1);
    const char *id = json_text(submit(client, "user-1:a", "").body, "id");
    assert_status(submit(client, "user-1:b", ""), 202);
    assert_refused(submit(client, "user-1:c", ""), 429, "over_capacity");
    assert_status(submit(client, "user-1:b", ",\"ifBusy\":\"interrupt\""), 202);

    const char *path = scratch_text("/v1/turns/%s/output", id);
    const struct http_request padded = {"GET", scratch_text("/v1/turns/%s?waitSeconds=20", id),
                                        .body = bytes_of(scratch_repeat(" ", 64 << 10))};
    assert_refused(http_send(client, padded), 503, "too_many_waiting");
    const struct sse first = sse_open(client, path, NULL);
    sse_open(client, path, NULL);
    assert_refused(http_get(client, "%s", path), 503, "too_many_waiting");
    sse_open(client_of(agent, user_1), path, NULL);
    http_abandon(first.call);
    WAIT_UNTIL(http_get(client, "/v1/turns/%s?waitSeconds=0.01", id).status == 200);
}

static void a_token_is_revoked_by_itself_by_its_maker_or_with_it(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const struct caller maker = api_token(shared(), agent, "'role':'agent'");
    const struct caller clients[] = {client_of(maker, user_1), client_of(maker, user_1),
                                     client_of(maker, user_1)};
    const struct caller revokers[] = {clients[0], maker, maker},
                        revoked[] = {clients[0], clients[1], maker};
    for (size_t i = 0; i < 3; i++) {
        const char *id = json_text(http_get(revoked[i], "/v1/whoami").body, "id");
        assert_refused(http_delete(agent, "/v1/tokens/%s", id), 404, "not_found");
        assert_status(http_get(clients[i], "/v1/whoami"), 200);
        assert_status(http_delete(revokers[i], "/v1/tokens/%s", id), 204);
        assert_refused(http_get(clients[i], "/v1/whoami"), 401, "unauthenticated");
    }
}

static void an_agent_that_may_not_claim_passes_that_on(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const struct caller backend = api_token(shared(), agent, "'role':'agent','claim':false");
    struct caller session = backend;
    assert_status(http_post(backend, "/v1/sessions", "{'name':'s','queues':['default']}"), 201);
    session.token = json_text(http_post(agent, "/v1/sessions/session:s/token", "{}").body, "token");
    api_submit(session, "chat", "1");
    const char *turn = api_claim_one(agent, "default");
    for (const struct caller *each = (const struct caller[]){backend, session, {0}}; each->token;
         each++) {
        assert_refused(http_post(*each, "/v1/queues/default/claim", "{}"), 403, "forbidden");
        assert_refused(api_lease(*each, turn, "ack", "{}"), 403, "forbidden");
    }
}

static struct reply from_page(struct caller caller, const char *origin, const char *method,
                              const char *path)
{
    return http_send(caller,
                     (struct http_request){method, path,
                                           .headers = STRINGS(scratch_text("Origin: %s", origin))});
}

static void only_a_listed_origin_may_read_replies_and_never_by_cookie(UNIT_STATE)
{
    static const char allow[] = "Access-Control-Allow-Origin", app[] = "https://app.example";
    const struct stack *stack = shared();
    const struct reply preflight =
        from_page(stack->nobody, app, "OPTIONS", "/v1/turns/turn-1/output");
    assert_status(preflight, 204);
    assert_string_equal(http_header(preflight, allow), app);
    assert_contains(http_header(preflight, "Access-Control-Allow-Headers"), "Last-Event-ID");
    assert_null(http_header(preflight, "Access-Control-Allow-Credentials"));
    assert_string_equal(http_header(from_page(stack->nobody, app, "GET", "/v1/whoami"), allow),
                        app);
    assert_null(http_header(from_page(stack->agent, "https://app.example.net", "GET", "/v1/whoami"),
                            allow));
    assert_null(http_header(from_page(stack->admin, app, "GET", "/administration/freeze"), allow));
    assert_refused(from_page(stack->nobody, "null", "OPTIONS", "/v1/whoami"), 403, "forbidden");
    assert_refused(http_send(stack->nobody,
                             (struct http_request){
                                 .path = "/v1/whoami",
                                 .headers = STRINGS(scratch_text("Origin: %s", app),
                                                    scratch_text("Cookie: __Host-restante=%s",
                                                                 stack->agent.token))}),
                   403, "forbidden");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(a_client_reaches_its_own_conversations_and_no_others),
        STACK_TEST(a_client_is_not_told_which_operator_replayed_its_turn),
        STACK_TEST(an_exact_id_is_no_pattern),
        STACK_TEST(a_client_has_small_caps_of_its_own),
        STACK_TEST(a_token_is_revoked_by_itself_by_its_maker_or_with_it),
        STACK_TEST(an_agent_that_may_not_claim_passes_that_on),
        STACK_TEST(only_a_listed_origin_may_read_replies_and_never_by_cookie),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
