/* Each stated limit, at it and one past it, on a worker whose memory is capped. */
#include <string.h>

#include "base/bounds.h"
#include "base/buffer.h"
#include "base/memory.h"
#include "support/feed.h"
#include "support/footprint.h"

#define ROOM (96 * FOOTPRINT_MEBIBYTE)

static const struct stack *capped(void)
{
    static const struct stack *stack;
    if (!stack) {
        stack = stack_shared(STRINGS("pool.workers=1", "mailbox.max-queued=10000"));
        footprint_cap_workers(stack, ROOM);
    }
    return stack;
}

/* Ways to write something of a given size. */

static const char *number(int size)
{
    return scratch_text("%d", size);
}

static const char *letters(int size)
{
    return scratch_repeat("x", (size_t)size);
}

static const char *string(int size)
{
    return scratch_text("\"%s\"", letters(size - 2));
}

/* Bytes count, not characters. */
static const char *accents(int size)
{
    return scratch_text("%s%s", scratch_repeat("\\u00e9", (size_t)size / 2), size % 2 ? "x" : "");
}

static const char *nested(int size)
{
    return scratch_text("%s%s", scratch_repeat("[", (size_t)size),
                        scratch_repeat("]", (size_t)size));
}

static const char *numbered(const char *before, const char *after, int size)
{
    struct buffer list = {0};
    for (int i = 0; i < size; i++)
        buffer_printf(&list, "%s%s%d%s", i ? "," : "", before, i, after);
    const char *text = scratch_copy(buffer_bytes(&list));
    buffer_free(&list);
    return text;
}

static const char *names(int size)
{
    return numbered("\"n", "\"", size);
}

static const char *messages(int size)
{
    return numbered("{\"to\":\"a\",\"payload\":", "}", size);
}

static const char *padding(int size)
{
    return scratch_repeat(" ", (size_t)size - strlen("{'to':'a','payload':1}"));
}

/* In `path` and `body`, $ stands for the thing that is sized, and @ for a receipt or an id. */
static const struct limit {
    const char *method, *path, *body;
    const char *(*make)(int size);
    int most, status, refusal;
} limits[] = {
#define PAYLOAD(path, body, status)                                  \
    {"POST", path, body, string, BOUNDS_PAYLOAD_BYTES, status, 413}, \
    {                                                                \
        "POST", path, body, nested, BOUNDS_NESTING, status, 400      \
    }
    PAYLOAD("/v1/messages", "{'to':'a','payload':$}", 201),
    PAYLOAD("/v1/messages/batch", "{'messages':[{'to':'a','payload':$}]}", 201),
    PAYLOAD("/v1/messages/@/answer", "{'payload':$}", 200),
    PAYLOAD("/v1/conversations/c/turns", "{'payload':$}", 202),
    PAYLOAD("/v1/leases/@/ack", "{'result':$}", 200),
    PAYLOAD("/v1/leases/@/ack", "{'send':[{'to':'a','payload':$}]}", 200),
    {"POST", "/v1/messages", "{'to':'a','payload':1}$", padding, BOUNDS_REQUEST_BYTES, 201, 413},

    {"POST", "/v1/messages/batch", "{'messages':[$]}", messages, BOUNDS_PAGE_ITEMS, 201, 400},
    {"POST", "/v1/leases/@/ack", "{'send':[$]}", messages, BOUNDS_PAGE_ITEMS, 200, 400},
    {"POST", "/v1/mailboxes/b/receive", "{'ack':[$]}", names, BOUNDS_PAGE_ITEMS, 200, 400},
    {"POST", "/v1/mailboxes/b/receive", "{'max':$}", number, BOUNDS_PAGE_ITEMS, 200, 400},
    {"POST", "/v1/queues/q/claim", "{'max':$}", number, BOUNDS_PAGE_ITEMS, 200, 400},
    {"GET", "/v1/mailboxes/b/channel?max=$", NULL, number, BOUNDS_PAGE_ITEMS, 200, 400},
    {"GET", "/v1/messages?address=b&limit=$", NULL, number, BOUNDS_PAGE_ITEMS, 200, 400},
    {"GET", "/administration/tokens?limit=$", NULL, number, BOUNDS_PAGE_ITEMS, 200, 400},
    {"GET", "/administration/coordinator/dead-letters?limit=$", NULL, number, BOUNDS_PAGE_ITEMS,
     200, 400},
    {"PUT", "/v1/teams/team:t", "{'members':[$]}", names, BOUNDS_TEAM_MEMBERS, 200, 400},

    {"POST", "/v1/messages", "{'to':'a','payload':1,'idempotencyKey':'$'}", accents,
     BOUNDS_KEY_BYTES, 201, 400},
    {"POST", "/v1/conversations/c/turns", "{'payload':1,'idempotencyKey':'$'}", accents,
     BOUNDS_KEY_BYTES, 202, 400},

    {"POST", "/v1/messages", "{'to':'$','payload':1}", letters, BOUNDS_NAME_BYTES, 201, 400},
    {"GET", "/v1/mailboxes/$", NULL, letters, BOUNDS_NAME_BYTES, 200, 400},
    {"POST", "/v1/conversations/$/turns", "{'payload':1}", letters, BOUNDS_FOREIGN_ID_BYTES, 202,
     400},
    {"POST", "/v1/queues/$/claim", "{}", letters, BOUNDS_NAME_BYTES, 200, 400},
    {"PUT", "/administration/workspaces/$", "{}", letters, BOUNDS_NAME_BYTES, 200, 400},
    {"POST", "/v1/sessions", "{'name':'$'}", letters, BOUNDS_NAME_BYTES - 8, 201, 400},

    /* In these, something is ready, so the longest wait ends at once. */
    {"POST", "/v1/mailboxes/ready/receive", "{'waitSeconds':$}", number, BOUNDS_WAIT_SECONDS, 200,
     400},
    {"POST", "/v1/queues/default/claim", "{'waitSeconds':$}", number, BOUNDS_WAIT_SECONDS, 200,
     400},
    {"GET", "/v1/turns/@?waitSeconds=$", NULL, number, BOUNDS_WAIT_SECONDS, 200, 400},
    {"GET", "/v1/messages/@/answer?waitSeconds=$", NULL, number, BOUNDS_WAIT_SECONDS, 200, 400},

    {"POST", "/v1/mailboxes/ready/receive", "{'leaseSeconds':$}", number, BOUNDS_LEASE_SECONDS, 200,
     400},
    {"POST", "/v1/queues/q/claim", "{'leaseSeconds':$}", number, BOUNDS_LEASE_SECONDS, 200, 400},
    {"POST", "/v1/leases/@/extend", "{'leaseSeconds':$}", number, BOUNDS_LEASE_SECONDS, 200, 400},
    {"GET", "/v1/mailboxes/b/channel?leaseSeconds=$", NULL, number, BOUNDS_LEASE_SECONDS, 200, 400},
    {"PUT", "/administration/workspaces/w", "{'messageRetentionDays':$}", number,
     BOUNDS_RETENTION_DAYS, 200, 400},
};

static const char *fill(const char *form, const char *sized, const char *subject)
{
    struct buffer text = {0};
    for (; *form; form++) {
        const char *piece = *form == '$' ? sized : *form == '@' ? subject : NULL;
        buffer_add(&text, piece ? bytes_of(piece) : (struct bytes){*form == '\'' ? "\"" : form, 1});
    }
    const char *filled = scratch_copy(buffer_bytes(&text));
    buffer_free(&text);
    return filled;
}

static const char *prepare_subject(struct caller agent, const struct limit *limit)
{
    api_send(agent, "ready", "1");
    const char *turn = api_submit(agent, "ready", "1");
    if (strstr(limit->path, "/leases/@"))
        return json_text(api_receive_one(agent, "ready"), "receipt");
    if (strstr(limit->path, "/turns/@")) {
        api_ack(agent, api_claim_one(agent, "default"));
        return turn;
    }
    const char *question = json_text(
        http_post(agent, "/v1/messages", "{'to':'a','payload':1,'kind':'question'}").body, "id");
    if (!limit->body)
        http_post(agent, scratch_text("/v1/messages/%s/answer", question), "{'payload':1}");
    return question;
}

static struct reply attempt(struct caller agent, const struct limit *limit, const char *subject,
                            int size)
{
    const char *sized = limit->make(size);
    struct http_call *call = http_start(
        limit->path[1] == 'a' ? capped()->admin : agent,
        (struct http_request){limit->method, fill(limit->path, sized, subject),
                              .body = bytes_of(limit->body ? fill(limit->body, sized, "") : NULL)});
    const struct reply head = http_await_head(call);
    if (head.status != 200 || !strstr(limit->path, "/channel"))
        return http_finish(call);
    http_abandon(call);
    return head;
}

static void each_limit_refuses_one_too_many_and_admits_the_most(UNIT_STATE)
{
    for (const struct limit *limit = limits; limit < limits + COUNT_OF(limits); limit++) {
        const struct caller agent = api_workspace(capped());
        const char *subject = prepare_subject(agent, limit);
        const int64_t seq = feed_newest_seq(capped());
        const struct reply past = attempt(agent, limit, subject, limit->most + 1);
        assert_int_equal(feed_newest_seq(capped()), seq);
        const struct reply at = attempt(agent, limit, subject, limit->most);
        if (past.status != limit->refusal || at.status != limit->status)
            fail_msg("%s %s gave %d at %d: %.200s\nand %d past it: %.200s", limit->path,
                     limit->body ? limit->body : "", at.status, limit->most, at.body, past.status,
                     past.body);
        assert_refused(past, past.status, past.status == 413 ? "too_large" : "invalid_request");
        scratch_reset();
    }
}

static void a_key_in_a_header_has_the_same_limit(UNIT_STATE)
{
    const struct caller agent = api_workspace(capped());
    for (int size = BOUNDS_KEY_BYTES; size <= BOUNDS_KEY_BYTES + 1; size++) {
        const struct http_request request = {
            "POST", "/v1/messages", bytes_of("{\"to\":\"a\",\"payload\":1}"),
            .headers = STRINGS(scratch_text("Idempotency-Key: %s", letters(size)))};
        assert_status(http_send(agent, request), size == BOUNDS_KEY_BYTES ? 201 : 400);
    }
}

static void a_team_that_grows_one_by_one_stops_at_its_limit(UNIT_STATE)
{
    const struct caller agent = api_workspace(capped());
    assert_status(
        http_put(agent, "/v1/teams/team:t", "{'members':[%s]}", names(BOUNDS_TEAM_MEMBERS - 1)),
        200);
    assert_status(http_put(agent, "/v1/teams/team:t/members/last", "{}"), 200);
    assert_status(http_put(agent, "/v1/teams/team:t/members/last", "{}"), 200);
    assert_refused(http_put(agent, "/v1/teams/team:t/members/more", "{}"), 400, "invalid_request");
}

static void a_long_error_is_cut_between_characters_and_never_refused(UNIT_STATE)
{
    const struct caller agent = api_workspace(capped());
    const char *whole = letters(BOUNDS_ERROR_BYTES);
    const char *const cases[][2] = {
        {whole, whole},
        {letters(BOUNDS_ERROR_BYTES + 1), whole},
        {scratch_text("%s\\u20ac", whole + 1), whole + 1},
        {letters(BOUNDS_REQUEST_BYTES - 100), whole},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *id = api_submit(agent, "chat", "1");
        assert_status(api_lease(agent, api_claim_one(agent, "default"), "fail",
                                "{'error':'%s','retry':false}", cases[i][0]),
                      200);
        assert_true(strcmp(json_text(api_item(agent, id), "error"), cases[i][1]) == 0);
    }
}

static void a_reply_holds_8_mebibytes_of_payloads_and_not_a_byte_more(UNIT_STATE)
{
    const struct caller agent = api_workspace(capped());
    const char *largest = string(BOUNDS_PAYLOAD_BYTES);
    for (int i = 0; i < 9; i++) {
        api_send(agent, "a", "%s", i < 8 ? largest : "1");
        api_submit(agent, number(i), "%s", i < 8 ? largest : "1");
    }
    const char *page = assert_status(http_get(agent, "/v1/messages?address=a"), 200);
    assert_int_equal(json_items(page, "messages").count, 8);
    assert_reply(http_get(agent, "/v1/messages?address=a&after=%s", json_text(page, "next")), 200,
                 "{'messages':[{'payload':1}]}");
    assert_int_equal(json_items(api_receive(agent, "a", "{}"), "messages").count, 8);
    assert_json(api_receive(agent, "a", "{}"), "{'messages':[{'payload':1}]}");
    assert_int_equal(json_items(api_claim(agent, "default", "{'max':9}"), "turns").count, 8);
    assert_json(api_claim(agent, "default", "{'max':9}"), "{'turns':[{'payload':1}]}");
}

/* As a tree of values, each of these would take several times the room that the worker has. */
static void a_request_far_past_a_limit_is_refused_within_the_cap(UNIT_STATE)
{
    const struct caller agent = api_workspace(capped());
    const char *objects = scratch_repeat("{},", 2700000),
               *texts = scratch_repeat("\"a\",", 2000000);
    const struct reply replies[] = {
        http_post(agent, "/v1/messages/batch", "{'messages':[%s{}]}", objects),
        http_post(agent, "/v1/messages", "{'payload':1,'to':[%s{}]}", objects),
        http_post(agent, "/v1/messages", "{'to':'a','payload':%s", scratch_repeat("[", 8000000)),
        http_post(agent, "/v1/messages", "{%s}", numbered("\"", "\":0", 700000)),
        http_post(agent, "/v1/messages", "{'to':'%s','payload':1}", letters(8000000)),
        http_post(agent, "/v1/mailboxes/a/receive", "{'ack':[%s'a']}", texts),
        http_post(agent, "/v1/invites", "{'addresses':[%s'a']}", texts),
        http_put(agent, "/v1/teams/team:t", "{'members':[%s'a']}", texts),
        http_post(capped()->nobody, "/v1/messages", "{'to':'a','payload':[%s{}]}", objects),
    };
    for (size_t i = 0; i < COUNT_OF(replies); i++) {
        assert_in_range(replies[i].status, 400, 413);
        assert_in_range(strlen(replies[i].body), 1, 1000);
    }
}

/* Each is valid, and they may share one commit. */
static void many_largest_requests_at_once_are_each_answered(UNIT_STATE)
{
    const struct stack *stack = stack_start(STRINGS("pool.workers=1", "store.busy-seconds=60"));
    footprint_cap_workers(stack, 2 * ROOM);
    const char *body =
        scratch_text("{\"to\":\"a\",\"payload\":1}%s", padding(BOUNDS_REQUEST_BYTES));
    struct http_call *calls[32];
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        calls[i] = http_start(
            stack->agent, (struct http_request){.path = "/v1/messages", .body = bytes_of(body)});
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        assert_status(http_finish(calls[i]), 201);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(each_limit_refuses_one_too_many_and_admits_the_most),
        STACK_TEST(a_key_in_a_header_has_the_same_limit),
        STACK_TEST(a_team_that_grows_one_by_one_stops_at_its_limit),
        STACK_TEST(a_long_error_is_cut_between_characters_and_never_refused),
        STACK_TEST(a_reply_holds_8_mebibytes_of_payloads_and_not_a_byte_more),
        STACK_TEST(a_request_far_past_a_limit_is_refused_within_the_cap),
        STACK_TEST(many_largest_requests_at_once_are_each_answered),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
