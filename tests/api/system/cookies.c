/* Signing in with a cookie, and the Origin that a write by cookie needs. */
#include <string.h>

#include "support/api.h"

static struct reply log_in(const struct stack *stack, const char *token)
{
    return http_post(stack->nobody, "/v1/login", "{'token':'%s'}", token);
}

/* NAME=VALUE, as a browser would send it back. */
static const char *cookie_in(struct reply reply)
{
    const char *header = http_header(reply, "Set-Cookie");
    assert_contains(header, "=");
    return scratch_copy((struct bytes){header, strcspn(header, ";")});
}

/* `origin` and `body` may be NULL. */
static struct reply browse(const char *cookie, const char *origin, const char *method,
                           const char *path, const char *body)
{
    const char *const *headers = STRINGS(scratch_text("Cookie: %s", cookie),
                                         origin ? scratch_text("Origin: %s", origin) : NULL);
    return http_send(stack_shared(NULL)->nobody,
                     (struct http_request){method, path, bytes_of(body), .headers = headers});
}

static void login_sets_a_guarded_cookie_that_reads_as_the_token_does(UNIT_STATE)
{
    const struct stack *stack = stack_shared(NULL);
    const struct caller agent = api_workspace(stack);
    const char *whoami = http_get(agent, "/v1/whoami").body;
    const struct reply login = log_in(stack, scratch_text(" %s\\r\\n", agent.token));
    assert_lacks(assert_reply(login, 200, "%s", whoami), agent.token);
    for (const char *const *guard =
             STRINGS("; HttpOnly", "; Secure", "; SameSite=Strict", "; Path=/");
         *guard; guard++)
        assert_contains(http_header(login, "Set-Cookie"), *guard);
    assert_contains(http_header(login, "Cache-Control"), "no-store");

    const char *cookie = cookie_in(login);
    const char *among_others = scratch_text("a=1; x%s-no; %s;b=", cookie, cookie);
    assert_reply(browse(among_others, NULL, "GET", "/v1/whoami", NULL), 200, "%s", whoami);
    assert_refused(browse(scratch_text("x%s", cookie), NULL, "GET", "/v1/whoami", NULL), 401,
                   "unauthenticated");
}

static void a_failed_login_sets_no_cookie(UNIT_STATE)
{
    const struct stack *stack = stack_shared(NULL);
    const char *invite = http_post(stack->agent, "/v1/invites", "{'addresses':['a']}").body;
    for (const char *const *wrong = STRINGS("rst_0", json_text(invite, "code")); *wrong; wrong++) {
        const struct reply login = log_in(stack, *wrong);
        assert_refused(login, 401, "unauthenticated");
        assert_null(http_header(login, "Set-Cookie"));
    }
    assert_refused(http_post(stack->nobody, "/v1/login", "{}"), 400, "invalid_request");
}

static void a_write_by_cookie_needs_the_sites_own_origin(UNIT_STATE)
{
    const struct stack *stack = stack_shared(NULL);
    const struct caller agent = api_workspace(stack);
    const char *cookie = cookie_in(log_in(stack, agent.token));
    const char *send = json_format("{'to':'a','payload':1}");
    const char *message = scratch_text("/v1/messages/%s", api_send(agent, "a", "0"));
    const char *host = stack->url + strlen("https://");
    const char *const *foreign =
        STRINGS("null", "https://example.org", "https://127.0.0.1", scratch_text("http://%s", host),
                scratch_text("%s0", stack->url), scratch_text("%s.example.org", stack->url), host);
    for (;; foreign++) { /* the last is no Origin at all */
        assert_refused(browse(cookie, *foreign, "POST", "/v1/messages", send), 403, "forbidden");
        assert_refused(browse(cookie, *foreign, "DELETE", message, NULL), 403, "forbidden");
        assert_refused(browse(cookie, *foreign, "POST", "/v1/mailboxes/a/receive", "{}"), 403,
                       "forbidden");
        if (!*foreign)
            break;
    }
    assert_json(api_mailbox(agent, "a"), "{'queued':1}");
    assert_status(browse(cookie, stack->url, "POST", "/v1/messages", send), 201);
    assert_status(browse(cookie, stack->url, "DELETE", message, NULL), 204);
}

static void an_admins_cookie_passes_nginx_and_needs_the_origin_too(UNIT_STATE)
{
    const struct stack *stack = stack_shared(NULL);
    const char *admin = cookie_in(log_in(stack, stack->admin.token));
    const char *agent = cookie_in(log_in(stack, stack->agent.token));
    static const char path[] = "/administration/workspaces/by-cookie";
    assert_refused(browse(agent, stack->url, "PUT", path, "{}"), 403, "forbidden");
    assert_refused(browse(admin, NULL, "PUT", path, "{}"), 403, "forbidden");
    assert_refused(browse(admin, "https://example.org", "PUT", path, "{}"), 403, "forbidden");
    assert_lacks(assert_status(browse(admin, NULL, "GET", "/administration/workspaces", NULL), 200),
                 "by-cookie");
    assert_status(browse(admin, stack->url, "PUT", path, "{}"), 200);
}

/* A GET needs no Origin, and this one takes leases. */
static void the_channel_takes_no_cookie(UNIT_STATE)
{
    const struct stack *stack = stack_shared(NULL);
    const struct caller agent = api_workspace(stack);
    api_send(agent, "a", "1");
    const char *cookie = cookie_in(log_in(stack, agent.token));
    assert_refused(browse(cookie, stack->url, "GET", "/v1/mailboxes/a/channel", NULL), 403,
                   "forbidden");
    assert_json(api_mailbox(agent, "a"), "{'queued':1,'live':false}");
}

static void a_bearer_token_comes_before_a_cookie_and_needs_no_origin(UNIT_STATE)
{
    const struct stack *stack = stack_shared(NULL);
    struct caller agent = api_workspace(stack);
    const struct http_request send = {
        .path = "/v1/messages",
        .body = bytes_of(json_format("{'to':'a','payload':1}")),
        .headers =
            STRINGS(scratch_text("Cookie: %s", cookie_in(log_in(stack, stack->agent.token)))),
    };
    assert_status(http_send(agent, send), 201);
    assert_json(api_mailbox(agent, "a"), "{'queued':1}");
    agent.token = "rst_0";
    assert_refused(http_send(agent, send), 401, "unauthenticated");
}

/* Or another site could sign a visitor in as someone else, or use up an invite. */
static void another_site_cannot_sign_a_browser_in(UNIT_STATE)
{
    const struct stack *stack = stack_shared(NULL);
    const char *invite = http_post(stack->agent, "/v1/invites", "{'addresses':['a']}").body;
    const char *login = json_format("{'token':'%s'}", stack->agent.token);
    const char *code = json_format("{'code':'%s'}", json_text(invite, "code"));
    assert_refused(browse("a=1", "https://example.org", "POST", "/v1/login", login), 403,
                   "forbidden");
    assert_refused(browse("a=1", "https://example.org", "POST", "/v1/invites/redeem", code), 403,
                   "forbidden");
    assert_status(browse("a=1", stack->url, "POST", "/v1/invites/redeem", code), 201);
}

static void a_cookie_dies_with_its_token_and_logout_still_clears_it(UNIT_STATE)
{
    const struct stack *stack = stack_shared(NULL);
    const struct reply login = log_in(stack, api_workspace(stack).token);
    const char *cookie = cookie_in(login);
    assert_status(
        http_delete(stack->admin, "/administration/tokens/%s", json_text(login.body, "id")), 204);
    assert_refused(browse(cookie, NULL, "GET", "/v1/whoami", NULL), 401, "unauthenticated");

    const struct reply logout = browse(cookie, stack->url, "POST", "/v1/logout", "");
    assert_in_range(logout.status, 200, 204);
    assert_string_equal(cookie_in(logout),
                        scratch_copy((struct bytes){cookie, strcspn(cookie, "=") + 1}));
    assert_contains(http_header(logout, "Set-Cookie"), "Max-Age=0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(login_sets_a_guarded_cookie_that_reads_as_the_token_does),
        STACK_TEST(a_failed_login_sets_no_cookie),
        STACK_TEST(a_write_by_cookie_needs_the_sites_own_origin),
        STACK_TEST(an_admins_cookie_passes_nginx_and_needs_the_origin_too),
        STACK_TEST(the_channel_takes_no_cookie),
        STACK_TEST(a_bearer_token_comes_before_a_cookie_and_needs_no_origin),
        STACK_TEST(another_site_cannot_sign_a_browser_in),
        STACK_TEST(a_cookie_dies_with_its_token_and_logout_still_clears_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
