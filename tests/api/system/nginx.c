/* What nginx does by itself: TLS, its own errors, headers, limits and logs. */
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "support/api.h"
#include "support/files.h"

static bool shakes_hands(const struct stack *stack, const char *version)
{
    /* Security level 0, or this client would be the one to refuse. */
    const struct process_plan client = {
        .arguments = STRINGS("openssl", "s_client", "-connect", stack->url + strlen("https://"),
                             version, "-cipher", "ALL:@SECLEVEL=0")};
    return process_run(client).status == 0;
}

static void tls_is_1_2_or_later(UNIT_STATE)
{
    const struct stack *stack = stack_shared(NULL);
    assert_true(shakes_hands(stack, "-tls1_3"));
    assert_true(shakes_hands(stack, "-tls1_2"));
    assert_false(shakes_hands(stack, "-tls1_1"));
    struct caller plain = stack->nobody;
    plain.url = scratch_text("http%s", stack->url + strlen("https"));
    assert_contains(assert_refused(http_get(plain, "/healthz"), 400, "invalid_request"),
                    "https://");
}

static void http_2_carries_a_request_both_ways(UNIT_STATE)
{
    const struct caller agent = api_workspace(stack_shared(NULL));
    const char *payload = scratch_repeat("x", 200000);
    const struct reply sent = http_send(
        agent, (struct http_request){
                   .path = "/v1/messages",
                   .body = bytes_of(json_format("{'to':'task:1','payload':'%s'}", payload)),
                   .http2 = true});
    assert_contains(sent.headers, "HTTP/2 201");
    assert_reply(http_send(agent, (struct http_request){"POST", "/v1/mailboxes/task:1/receive",
                                                        .http2 = true}),
                 200, "{'messages':[{'payload':'%s'}]}", payload);
}

static void its_own_errors_are_json_over_both_protocols(UNIT_STATE)
{
    const struct caller agent = stack_shared(NULL)->agent;
    const struct bytes huge = bytes_of(scratch_repeat(" ", (8 << 20) + 1));
    const struct {
        struct http_request request;
        int status;
        const char *code;
    } cases[] = {
        {{.path = "/nowhere"}, 404, "not_found"},
        {{.path = "/v1"}, 404, "not_found"},
        {{.path = "/administration"}, 404, "not_found"},
        {{.path = "/console/nowhere.html"}, 404, "not_found"},
        {{.path = "/.error/forbidden"}, 404, "not_found"},
        {{.path = "/../etc/passwd"}, 400, "invalid_request"},
        {{.path = "/v1/%zz"}, 400, "invalid_request"},
        {{"DELETE", .path = "/console/"}, 405, "method_not_allowed"},
        {{"TRACE", .path = "/v1/whoami"}, 405, "method_not_allowed"},
        {{.path = "/v1/messages", .body = huge}, 413, "too_large"},
        {{.path = "/v1/login", .body = {huge.data, 4097}}, 413, "too_large"},
    };
    for (size_t i = 0; i < 2 * sizeof cases / sizeof *cases; i++) {
        struct http_request request = cases[i / 2].request;
        request.http2 = i % 2;
        const struct reply reply = http_send(agent, request);
        assert_refused(reply, cases[i / 2].status, cases[i / 2].code);
        assert_string_equal(http_header(reply, "X-Content-Type-Options"), "nosniff");
    }

    const char *filler = scratch_repeat("x", 9000);
    assert_refused(http_get(agent, "/v1/%s", filler), 413, "too_large");
    assert_refused(http_send(agent, (struct http_request){.path = "/v1/whoami",
                                                          .headers = STRINGS(
                                                              scratch_text("Filler: %s", filler))}),
                   413, "too_large");
}

static void without_a_pool_every_route_is_a_json_503_and_no_secret_is_logged(UNIT_STATE)
{
    struct stack *stack = stack_start(NULL);
    api_send(stack->agent, "task:1", "1");
    const char *delivery = api_receive_one(stack->agent, "task:1");
    const char *socket = scratch_text("%s/run/pool.sock", stack->dir);
    const char *away = scratch_text("%s.away", socket);
    assert_int_equal(rename(socket, away), 0);
    const pid_t old = stack_pid(stack, STACK_NGINX); /* it has kept connections */
    kill(old, SIGTERM);
    WAIT_UNTIL(!process_alive(old) && http_get(stack->nobody, "/healthz").status == 503);

    assert_refused(http_get(stack->agent, "/v1/whoami"), 503, "unavailable");
    assert_refused(http_get(stack->admin, "/administration/tokens"), 503, "unavailable");
    assert_refused(api_lease(stack->agent, delivery, "ack", "{}"), 503, "unavailable");
    assert_int_equal(rename(away, socket), 0);
    api_ack(stack->agent, delivery);

    const char *requests = files_read("%s/run/failed-requests.log", stack->dir);
    assert_contains(requests, "\"POST /v1/leases/RECEIPT/ack\" 503");
    assert_lacks(requests, "/v1/messages");
    const char *logs = scratch_text("%s%s", requests, stack_log(stack));
    assert_lacks(logs, json_text(delivery, "receipt"));
    assert_lacks(logs, stack->agent.token);
    assert_lacks(logs, stack->admin.token);
}

static void the_console_is_served_under_a_strict_policy(UNIT_STATE)
{
    const struct caller nobody = stack_shared(NULL)->nobody;
    const struct reply root = http_get(nobody, "/");
    assert_status(root, 302);
    const struct reply page = http_get(nobody, "%s", http_header(root, "Location"));
    assert_string_equal(assert_status(page, 200),
                        files_read("%s", files_source("src/console/index.html")));
    assert_contains(http_header(page, "Content-Type"), "text/html");
    const char *policy = http_header(page, "Content-Security-Policy");
    assert_contains(policy, "default-src 'none'");
    assert_contains(policy, "frame-ancestors 'none'");
    assert_lacks(policy, "unsafe");
    assert_string_equal(http_header(page, "X-Content-Type-Options"), "nosniff");

    for (const char *const *path = STRINGS("/console/../admin.token", "/console/%2e%2e/nginx.conf",
                                           "/console../nginx.conf", "/console/../cli/serve.c");
         *path; path++)
        assert_refused(http_get(nobody, "%s", *path), 404, "not_found");
}

static const char *strict_transport_of(const struct stack *stack, const char *path)
{
    const struct http_request request = {
        .path = path, .headers = STRINGS("Host: mail.example.org"), .new_connection = true};
    return http_header(http_send(stack->nobody, request), "Strict-Transport-Security");
}

/* It would cover the host's other ports too. */
static void strict_transport_is_asked_for_only_if_the_site_says_so(UNIT_STATE)
{
    const struct stack *stack = stack_start(NULL);
    const char *const *paths = STRINGS("/healthz", "/console/", "/nowhere");
    for (const char *const *path = paths; *path; path++)
        assert_null(strict_transport_of(stack, *path));

    const char *option =
        strstr(files_read("%s", files_source("nginx/site.conf")), "set $restante_strict_transport");
    assert_non_null(option);
    const char *file = scratch_text("%s/run/nginx.conf", stack->dir);
    const char *usual = files_read("%s", file), *place = strstr(usual, "root run/www;");
    files_write(file, scratch_text("%.*s%.*s%s", (int)(place - usual), usual,
                                   (int)strcspn(option, "\n"), option, place));
    kill(stack_pid(stack, STACK_NGINX), SIGHUP);
    for (const char *const *path = paths; *path; path++)
        WAIT_UNTIL(strict_transport_of(stack, *path));
}

static void guessing_at_login_or_redeem_is_slowed_and_nothing_else_is(UNIT_STATE)
{
    const struct stack *stack = stack_start(NULL);
    const char *const attempts[][3] = {{"/v1/login", "token", "/v1//%6cogin"},
                                       {"/v1/invites/redeem", "code", "/v1/invites/./redeem"}};
    for (size_t i = 0; i < 2; i++) {
        struct reply reply;
        int count = 0;
        do
            reply = http_post(stack->nobody, attempts[i][count % 2 * 2], "{'%s':'guess'}",
                              attempts[i][1]);
        while (reply.status != 429 && ++count < 80);
        assert_refused(reply, 429, "rate_limited");
        assert_true(count >= 40);
    }
    assert_status(http_get(stack->agent, "/v1/whoami"), 200);
    WAIT_UNTIL(http_post(stack->nobody, "/v1/login", "{'token':'%s'}", stack->admin.token).status ==
               200);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(tls_is_1_2_or_later),
        STACK_TEST(http_2_carries_a_request_both_ways),
        STACK_TEST(its_own_errors_are_json_over_both_protocols),
        STACK_TEST(without_a_pool_every_route_is_a_json_503_and_no_secret_is_logged),
        STACK_TEST(the_console_is_served_under_a_strict_policy),
        STACK_TEST(strict_transport_is_asked_for_only_if_the_site_says_so),
        STACK_TEST(guessing_at_login_or_redeem_is_slowed_and_nothing_else_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
