/* The ids that other systems make, and what monitors and HTTP libraries really send. */
#include <ctype.h>

#include "base/bounds.h"
#include "support/api.h"

static struct stack *shared(void)
{
    return stack_shared(NULL);
}

static const char *encoded(const char *id)
{
    const char *text = "";
    for (const unsigned char *c = (const unsigned char *)id; *c; c++)
        text = isalnum(*c) ? scratch_text("%s%c", text, *c) : scratch_text("%s%%%02X", text, *c);
    return text;
}

static struct reply submit(struct caller agent, const char *in_path)
{
    return http_post(agent, scratch_text("/v1/conversations/%s/turns", in_path), "{'payload':1}");
}

/* In byte order. */
static const char *const *real_ids(void)
{
    static const char *const ids[] = {
        " padded ",
        "!room:example.org",
        "*",
        "-1001234567890",
        "...",
        "/",
        "100%25",
        "19:meeting_Nj@thread.v2;messageid=17",
        "<CAF+x=1@mail.example.com>",
        "C024BE91L/1355517523.000005",
        "a//b",
        "a/turns",
        "a?b#c&d",
        "agent:main:whatsapp:+15555550100",
        "quote\"back\\slash",
        "spaces/AAA/threads/BBB",
        "~home",
        "\xe4\xbc\x9a\xe8\xa9\xb1 \xf0\x9f\x91\x8b",
        NULL,
    };
    return ids;
}

static void an_id_of_another_system_comes_back_as_it_was_sent(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    for (const char *const *id = real_ids(); *id; id++) {
        const char *made = assert_status(submit(agent, encoded(*id)), 202);
        assert_string_equal(json_text(made, "conversationId"), *id);
        const char *turn = api_claim_one(agent, "default");
        assert_string_equal(json_text(turn, "conversationId"), *id);
        assert_status(api_lease(agent, turn, "fail", "{'error':'e','retry':false}"), 200);

        assert_reply(http_get(agent, "/v1/conversations/%s/turns", encoded(*id)), 200,
                     "{'turns':[{'id':%s}]}", json_at(made, "id"));
        assert_reply(http_get(shared()->admin,
                              "/administration/coordinator/dead-letters?workspace=%s&"
                              "conversationId=%s",
                              agent.workspace, encoded(*id)),
                     200, "[{'itemId':%s}]", json_at(made, "id"));
    }
}

static void such_ids_are_listed_in_pages_and_by_prefix(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    for (const char *const *id = real_ids(); *id; id++)
        assert_status(submit(agent, encoded(*id)), 202);
    const char *after = "";
    for (const char *const *id = real_ids(); *id; id++) {
        const char *page =
            assert_status(http_get(agent, "/v1/conversations?limit=1%s", after), 200);
        assert_string_equal(json_text(page, "conversations.0.id"), *id);
        after = scratch_text("&after=%s", encoded(*id));
    }
    assert_reply(http_get(agent, "/v1/conversations?prefix=*"), 200,
                 "{'conversations':[{'id':'*'}]}");
    assert_reply(http_get(agent, "/v1/conversations?prefix=.."), 200,
                 "{'conversations':[{'id':'...'}]}");
}

static void a_plus_in_a_path_is_a_plus(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    assert_reply(submit(agent, "sms:+15555550100"), 202, "{'conversationId':'sms:+15555550100'}");
    api_send(agent, "human:ann+bot@example.com", "1");
    assert_json(api_receive_one(agent, "human:ann+bot@example.com"), "{'payload':1}");
}

static void an_id_that_no_url_can_carry_is_refused(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    assert_status(submit(agent, scratch_repeat("x", BOUNDS_FOREIGN_ID_BYTES)), 202);
    for (const char *const *id = STRINGS(".", "%2e%2E", "a%2F..%2Fb", "a%2F.", "a%0Ab", "a%C2%85",
                                         "a%FF", scratch_repeat("x", BOUNDS_FOREIGN_ID_BYTES + 1));
         *id; id++)
        assert_contains(assert_refused(submit(agent, *id), 400, "invalid_request"),
                        "conversationId");
    assert_contains(assert_refused(submit(agent, "spaces/AAA"), 404, "not_found"), "%2F");
}

static void no_id_reaches_another_route(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const char *turn = api_submit(agent, "a", "1");
    for (const char *const *root = STRINGS("/v1", "//v1"); *root; root++) {
        const struct reply reply =
            http_delete(agent, "%s/conversations/..%%2Fturns%%2F%s", *root, turn);
        assert_in_range(reply.status, 400, 405);
        assert_int_not_equal(http_get(agent, "%s/conversations/a%%2Fturns", *root).status, 200);
    }
    assert_string_equal(api_state(agent, turn), "queued");
}

static void a_compressed_body_is_named(UNIT_STATE)
{
    static const char gzipped[] = "\x1f\x8b\x08\0\0\0\0\0\0\x03\xab\xae\x05\0\x43\xbf\xa6\xa3";
    const struct caller agent = api_workspace(shared());
    struct http_request request = {.path = "/v1/messages", .body = {gzipped, sizeof gzipped - 1}};
    assert_contains(assert_refused(http_send(agent, request), 400, "invalid_request"), "gzip");
    request.headers = STRINGS("Content-Encoding: zstd");
    assert_contains(assert_refused(http_send(agent, request), 400, "invalid_request"), "zstd");
    request.headers = STRINGS("Content-Encoding: utf-8");
    request.body = bytes_of(json_format("{'to':'a','payload':1}"));
    assert_status(http_send(agent, request), 201);
}

static void the_probes_answer_head_and_ignore_a_query(UNIT_STATE)
{
    const struct caller nobody = shared()->nobody;
    for (const char *const *path = STRINGS("/healthz", "/readyz", "/metrics"); *path; path++) {
        assert_status(http_get(nobody, "%s?_=1766743200&nocache", *path), 200);
        assert_status(http_send(nobody, (struct http_request){"HEAD", *path, .http2 = true}), 200);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(an_id_of_another_system_comes_back_as_it_was_sent),
        STACK_TEST(such_ids_are_listed_in_pages_and_by_prefix),
        STACK_TEST(a_plus_in_a_path_is_a_plus),
        STACK_TEST(an_id_that_no_url_can_carry_is_refused),
        STACK_TEST(no_id_reaches_another_route),
        STACK_TEST(a_compressed_body_is_named),
        STACK_TEST(the_probes_answer_head_and_ignore_a_query),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
