/* Who gets into /administration/: by token, and by a single-sign-on service. */
#include <signal.h>
#include <string.h>

#include "support/api.h"
#include "support/files.h"
#include "support/sql.h"
#include "support/sse.h"

#define TOKENS "/administration/tokens"
#define NEW_ADMIN "{\"name\":\"intruder\",\"role\":\"eddi-admin\"}"

static struct reply make_admin(struct caller caller, const char *path, const char *const *headers)
{
    return http_send(caller, (struct http_request){
                                 .path = path, .body = bytes_of(NEW_ADMIN), .headers = headers});
}

static void only_the_admin_role_is_admitted(UNIT_STATE)
{
    const struct stack *stack = stack_shared(NULL);
    const struct reply anonymous = http_get(stack->nobody, TOKENS);
    assert_refused(anonymous, 401, "unauthenticated");
    assert_contains(http_header(anonymous, "WWW-Authenticate"), "Bearer");
    assert_string_equal(http_header(anonymous, "Cache-Control"), "no-store");
    assert_refused(http_get(stack->agent, TOKENS), 403, "forbidden");
    assert_refused(http_get(api_token(stack, stack->agent, "'role':'viewer'"), TOKENS), 403,
                   "forbidden");
    assert_refused(http_get(stack->agent, "/administration/no-such-route"), 403, "forbidden");
    assert_refused(http_get(stack->admin, "/administration/no-such-route"), 404, "not_found");
    assert_status(http_get(stack->admin, TOKENS), 200);
}

static void no_spelling_of_a_path_gets_round_the_guard(UNIT_STATE)
{
    const struct stack *stack = stack_shared(NULL);
    const char *const *paths = STRINGS(
        "/v1/../administration/tokens", "/v1/%2e%2e/administration/tokens",
        "/v1/%2E%2E%2Fadministration/tokens", "/v1/%252e%252e/administration/tokens",
        "/v1/..;/administration/tokens", "/v1/..%5cadministration/tokens",
        "/v1//../administration/tokens", "/v1/administration/tokens", "//administration/tokens",
        "/./administration/tokens", "/administration//tokens", "/%61dministration/tokens",
        "/%2561dministration/tokens", "/administration%2ftokens", "/Administration/tokens",
        "/administration;/tokens", "/administration/tokens%00", "/v1/%00/../administration/tokens",
        "/v1/%0a/administration/tokens", "/v1/whoami%3f/../../administration/tokens",
        "/v1/whoami?/../../administration/tokens", "/v1/whoami#/../../administration/tokens",
        "/administration/tokens?/../../v1/whoami", "/administration/tokens/../../v1/whoami",
        "/healthz/../administration/tokens", "/console/../administration/tokens",
        "/v1/leases/../../administration/tokens", "/mcp/../administration/tokens",
        "https://localhost/administration/tokens", "/.authorize", "/v1/../.authorize");
    for (; *paths; paths++) {
        const struct reply reply = make_admin(stack->agent, *paths, NULL);
        if (reply.status < 400 || reply.status > 405 || !json_at(reply.body, "error"))
            fail_msg("%s gave %d: %s", *paths, reply.status, reply.body);
        assert_lacks(http_get(stack->agent, "%s", *paths).body, "\"tokens\"");
    }
    assert_lacks(assert_status(http_get(stack->admin, TOKENS), 200), "intruder");
    assert_status(http_get(stack->admin, "/v1/%%2e%%2e" TOKENS), 200);
}

static void no_header_stands_in_for_the_role(UNIT_STATE)
{
    const struct stack *stack = stack_shared(NULL);
    const char *const *forged =
        STRINGS("Restante-Identity: token:tok-1", "Restante_Identity: token:tok-1",
                "RESTANTE_IDENTITY: sso:root", "Restante-Authorize: 1", "RESTANTE_AUTHORIZE: 1",
                "Remote-User: admin", "X-Auth-Request-User: admin", "X-Original-URI: /healthz",
                "X-Forwarded-For: 127.0.0.1", "X-HTTP-Method-Override: GET",
                "X-Accel-Redirect: /administration/tokens", "Document-Uri: /administration/tokens");
    assert_refused(make_admin(stack->nobody, TOKENS, forged), 401, "unauthenticated");
    assert_refused(make_admin(stack->agent, TOKENS, forged), 403, "forbidden");
    assert_reply(
        http_send(stack->agent, (struct http_request){.path = "/v1/whoami", .headers = forged}),
        200, "{'role':'agent'}");
    assert_lacks(assert_status(http_get(stack->admin, TOKENS), 200), "intruder");
}

static void a_change_is_recorded_under_the_name_that_nginx_checked(UNIT_STATE)
{
    const struct stack *stack = stack_start(NULL);
    assert_status(make_admin(stack->admin, TOKENS, STRINGS("Restante-Identity: sso:someone")), 201);
    assert_contains(sql_run(stack, "SELECT actor FROM audit_events ORDER BY seq"),
                    json_text(http_get(stack->admin, "/v1/whoami").body, "id"));
}

/* Replaces the line that includes admin-token.conf, and lets `serve` restart nginx. */
static void replace_guard(struct stack *stack, const char *replacement)
{
    static const char line[] = "include snippets/restante/admin-token.conf;";
    const char *path = scratch_text("%s/run/nginx.conf", stack->dir);
    const char *text = files_read("%s", path);
    assert_contains(text, line);
    const char *place = strstr(text, line);
    files_write(path, scratch_text("%.*s%s%s", (int)(place - text), text, replacement,
                                   place + strlen(line)));
    const pid_t old = stack_pid(stack, STACK_NGINX);
    kill(old, SIGTERM);
    WAIT_UNTIL(!process_alive(old) && http_get(stack->nobody, "/healthz").status == 200);
}

static void a_worker_refuses_an_admin_route_that_nginx_did_not_check(UNIT_STATE)
{
    struct stack *stack = stack_start(NULL);
    replace_guard(stack, "location /administration/ { set $restante_pool_decision none;\n"
                         "include snippets/restante/pool.conf; }");
    assert_refused(http_get(stack->admin, TOKENS), 403, "forbidden");
    assert_refused(make_admin(stack->nobody, TOKENS, STRINGS("Restante-Identity: token:tok-1")),
                   403, "forbidden");
}

static struct reply as_user(const struct stack *stack, const char *user, const char *header)
{
    return make_admin(stack->nobody, TOKENS,
                      STRINGS(scratch_text("Cookie: user=%s", user), header));
}

static void a_single_sign_on_service_can_decide_instead(UNIT_STATE)
{
    struct stack *stack = stack_start(STRINGS("view.capability-recheck-seconds=0.2"));
    /* The stand-in is a second server in the same nginx. */
    replace_guard(stack,
                  "set $restante_sso_url http://sso/auth;\n"
                  "include snippets/restante/admin-sso.conf;\n"
                  "}\n"
                  "upstream sso { server unix:run/sso.sock; }\n"
                  "server {\n"
                  "listen unix:run/sso.sock;\n"
                  "location = /auth {\n"
                  "if ($cookie_user = ada) { add_header X-Auth-Request-User ada@example.org"
                  " always; return 202; }\n"
                  "if ($cookie_user = renewed) { add_header X-Auth-Request-User ada always;"
                  " add_header Set-Cookie 'user=ada; From=$http_x_real_ip$http_x_forwarded_uri'"
                  " always; return 202; }\n"
                  "if ($cookie_user = guest) { return 403; }\n"
                  "if ($cookie_user = nameless) { return 202; }\n"
                  "if ($cookie_user = redirected) { return 302 /sign-in; }\n"
                  "if ($cookie_user = broken) { return 503; }\n"
                  "if ($cookie_user = dropped) { return 444; }\n"
                  "return 401; }");

    assert_refused(as_user(stack, "unknown", "X-Auth-Request-User: ada"), 401, "unauthenticated");
    assert_refused(as_user(stack, "guest", NULL), 403, "forbidden");
    assert_refused(as_user(stack, "nameless", "X-Auth-Request-User: ada"), 403, "forbidden");
    assert_refused(as_user(stack, "redirected", NULL), 503, "unavailable");
    assert_refused(as_user(stack, "broken", NULL), 503, "unavailable");
    assert_refused(as_user(stack, "dropped", NULL), 503, "unavailable");
    assert_refused(as_user(stack, "ada", "Origin: https://elsewhere.example"), 403, "forbidden");
    assert_refused(make_admin(stack->admin, TOKENS, NULL), 401, "unauthenticated");
    assert_lacks(sql_dump(stack, NULL), "intruder");

    assert_status(as_user(stack, "ada", NULL), 201);
    assert_status(as_user(stack, "ada", scratch_text("Origin: %s", stack->url)), 201);
    assert_string_equal(sql_run(stack, "SELECT actor FROM audit_events ORDER BY seq"),
                        "ada@example.org (single sign-on)");
    assert_status(http_get(stack->agent, "/v1/whoami"), 200);

    const struct reply renewed = as_user(stack, "renewed", "X-Real-IP: 192.0.2.1");
    assert_non_null(http_header(renewed, "Set-Cookie"));
    assert_string_equal(http_header(renewed, "Set-Cookie"), "user=ada; From=127.0.0.1" TOKENS);
    assert_string_equal(http_header(renewed, "X-Content-Type-Options"), "nosniff");

    /* Its client's return is the recheck. */
    struct sse tail =
        sse_open(stack->nobody, "/administration/coordinator/stream", STRINGS("Cookie: user=ada"));
    WAIT_UNTIL(http_done(tail.call));
    assert_json(sse_await(&tail, "reconnect").data, "{'reason':'lifetime'}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(only_the_admin_role_is_admitted),
        STACK_TEST(no_spelling_of_a_path_gets_round_the_guard),
        STACK_TEST(no_header_stands_in_for_the_role),
        STACK_TEST(a_change_is_recorded_under_the_name_that_nginx_checked),
        STACK_TEST(a_worker_refuses_an_admin_route_that_nginx_did_not_check),
        STACK_TEST(a_single_sign_on_service_can_decide_instead),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
