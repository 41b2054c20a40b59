/* Large requests and replies wait their turn in a worker's budget, and so do parked requests for
 * their places. */
#include <string.h>

#include "base/memory.h"
#include "promises/isolation/bystander.h"
#include "support/footprint.h"
#include "support/sql.h"
#include "support/sse.h"

enum {
    LARGE = (1 << 20) - 2,
    PLACES = 1000,
};

static const struct stack *start(void)
{
    return stack_start(
        STRINGS("pool.workers=1", "mailbox.max-queued=1000", "store.busy-seconds=60"));
}

/* A tighter cap than the bystander's lets a smaller load show the same. */
static struct bystander *start_watching(const struct stack *stack)
{
    struct bystander *bystander = bystander_start(stack);
    footprint_cap_workers(stack, 140 * FOOTPRINT_MEBIBYTE);
    return bystander;
}

/* Each reply would take up as much here as in a worker, so it is dropped once it has been seen. */
static void assert_all_end_in(struct http_call **calls, size_t count, int status,
                              size_t least_bytes)
{
    for (size_t i = 0; i < count; i++) {
        WAIT_UNTIL(http_done(calls[i]));
        assert_int_equal(http_await_head(calls[i]).status, status);
        assert_true(http_body_so_far(calls[i]).size >= least_bytes);
        http_abandon(calls[i]);
    }
}

static void many_readers_of_a_large_mailbox_are_all_served(UNIT_STATE)
{
    const struct stack *stack = start();
    const char *text = scratch_repeat("x", LARGE);
    for (int i = 0; i < 7; i++)
        api_send(stack->agent, "a", "'%s'", text);
    const struct caller viewer = api_token(stack, stack->agent, "'role':'viewer'");
    struct bystander *bystander = start_watching(stack);
    struct http_call *calls[30];
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        calls[i] = http_start(viewer, (struct http_request){.path = "/v1/messages"});
    assert_all_end_in(calls, COUNT_OF(calls), 200, 7 * (size_t)LARGE);
    bystander_finish(bystander);
}

static void a_large_message_reaches_every_waiting_member(UNIT_STATE)
{
    const struct stack *stack = start();
    const struct caller agent = stack->agent;
    struct http_call *calls[200];
    const char *members = "\"m0\"";
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        members = i > 0 ? scratch_text("%s,\"m%zu\"", members, i) : members;
        calls[i] = http_start_post(agent, scratch_text("/v1/mailboxes/m%zu/receive", i),
                                   "{'waitSeconds':300}");
    }
    api_put_team(agent, "team:t", "{'members':[%s]}", members);
    WAIT_UNTIL(json_items(http_get(agent, "/v1/teams/team:t").body, "live").count ==
               COUNT_OF(calls));
    struct bystander *bystander = start_watching(stack);
    api_send(agent, "team:t", "'%s'", scratch_repeat("x", LARGE));
    assert_all_end_in(calls, COUNT_OF(calls), 200, LARGE);
    bystander_finish(bystander);
}

/* While the store is locked none can be finished, so a worker that read them all would hold them
 * all. */
static void many_large_bodies_are_all_read(UNIT_STATE)
{
    const struct stack *stack = start();
    const char *body = json_format("{'to':'a','payload':1}%*s", 7 << 20, "");
    struct bystander *bystander = start_watching(stack);
    struct http_call *calls[30];
    sqlite3 *lock = sql_open(stack);
    assert_int_equal(sqlite3_exec(lock, "BEGIN IMMEDIATE", NULL, NULL, NULL), SQLITE_OK);
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        calls[i] = http_start(
            stack->agent, (struct http_request){.path = "/v1/messages", .body = bytes_of(body)});
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        WAIT_UNTIL(http_uploaded(calls[i]));
    assert_status(http_get(stack->nobody, "/healthz"), 200);
    sqlite3_close(lock);
    assert_all_end_in(calls, COUNT_OF(calls), 201, 1);
    bystander_finish(bystander);
}

/* The sizes lie around what a worker reads at once, and what its socket holds. */
static void a_large_body_is_read_however_it_is_sent(UNIT_STATE)
{
    const struct stack *stack = start();
    for (int size = 16 << 10; size < 1 << 20; size += size / 2) {
        const struct http_request send = {
            .path = "/v1/messages",
            .body = bytes_of(json_format("%*s{'to':'a','payload':1}", size, ""))};
        struct http_request chunked = send, http2 = send;
        chunked.headers = STRINGS("Transfer-Encoding: chunked");
        http2.http2 = true;
        assert_status(http_send(stack->agent, send), 201);
        assert_status(http_send(stack->agent, chunked), 201);
        assert_status(http_send(stack->agent, http2), 201);
        assert_refused(http_send(stack->nobody, send), 401, "unauthenticated");
        assert_status(
            http_put(stack->admin, "/administration/freeze", "%*s{'frozen':false}", size, ""), 200);
    }
}

/* Each channel is given 7 MiB, and reads none of it. */
static void stalled_readers_hold_up_only_their_own_workspace(UNIT_STATE)
{
    const struct stack *stack = start();
    const struct caller agent = stack->agent;
    struct sse channels[30];
    api_put_team(agent, "team:t", "{'members':[],'fanout':'all'}");
    for (size_t i = 0; i < COUNT_OF(channels); i++) {
        assert_status(http_put(agent, scratch_text("/v1/teams/team:t/members/m%zu", i), "{}"), 200);
        channels[i] = sse_open(agent, scratch_text("/v1/mailboxes/m%zu/channel", i), NULL);
        http_stall(channels[i].call, true);
    }
    struct bystander *bystander = start_watching(stack);
    const char *one = json_format("{'to':'team:t','payload':'%s'}", scratch_repeat("x", LARGE));
    const char *seven = scratch_text("%s%s", scratch_repeat(scratch_text("%s,", one), 6), one);
    assert_status(http_post(agent, "/v1/messages/batch", "{'messages':[%s]}", seven), 201);
    bystander_await_round(bystander);
    api_send(agent, "its:writes", "'go on'");
    assert_status(http_get(stack->admin, "/administration/coordinator/status"), 200);

    for (size_t i = 0; i + 1 < COUNT_OF(channels); i++)
        http_abandon(channels[i].call);
    struct sse *last = &channels[COUNT_OF(channels) - 1];
    http_stall(last->call, false);
    assert_true(strlen(sse_await(last, "message").data) > LARGE);
    bystander_finish(bystander);
}

/* Padded channels take 61 places each, and then plain ones take what is left. */
static void take_every_place(struct caller agent)
{
    const char *const paddings[] = {scratch_repeat(" ", 60 * (16 << 10)), ""};
    for (size_t i = 0; i < COUNT_OF(paddings); i++) {
        const struct http_request request = {"GET", "/v1/mailboxes/a/channel",
                                             .body = bytes_of(paddings[i])};
        while (http_await_head(http_start(agent, request)).status == 200)
            continue;
    }
}

static void a_workspace_cannot_take_the_last_parked_places(UNIT_STATE)
{
    const struct stack *stack =
        stack_start(STRINGS("pool.workers=1", scratch_text("pool.max-parked=%d", PLACES)));
    take_every_place(stack->agent);
    take_every_place(api_token(stack, stack->agent, "'role':'agent'"));
    bystander_finish(bystander_start(stack));

    for (int i = 0; i < 8; i++)
        take_every_place(api_workspace(stack));
    sse_open(stack->admin, "/administration/coordinator/stream", NULL);
}

static void views_of_many_patterns_get_just_what_is_theirs(UNIT_STATE)
{
    const struct stack *stack = start();
    const struct caller agent = stack->agent;
    const char *patterns = "\"exact\"";
    for (int i = 1; i < 500; i++)
        patterns = scratch_text("%s,\"p%d:*\"", patterns, i);
    const struct caller viewer =
        api_token(stack, agent, "'role':'viewer','addresses':[%s]", patterns);
    struct sse views[50];
    for (size_t i = 0; i < COUNT_OF(views); i++)
        views[i] = sse_open(viewer, "/v1/view/events?types=message.sent", NULL);
    struct bystander *bystander = bystander_start(stack);
    const char *miss = json_format("{'to':'exactly','from':'p1','payload':1},");
    assert_status(
        http_post(
            agent, "/v1/messages/batch",
            "{'messages':[%s{'to':'exact','from':'p7:x','payload':1},{'to':'p499:','payload':1}]}",
            scratch_repeat(miss, 498)),
        201);
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        assert_json(sse_await(&views[i], "message.sent").data, "{'to':'exact'}");
        assert_json(sse_next(&views[i]).data, "{'to':'p499:'}");
    }
    bystander_finish(bystander);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BYSTANDER_TEST(many_readers_of_a_large_mailbox_are_all_served),
        BYSTANDER_TEST(a_large_message_reaches_every_waiting_member),
        BYSTANDER_TEST(many_large_bodies_are_all_read),
        STACK_TEST(a_large_body_is_read_however_it_is_sent),
        BYSTANDER_TEST(stalled_readers_hold_up_only_their_own_workspace),
        BYSTANDER_TEST(a_workspace_cannot_take_the_last_parked_places),
        BYSTANDER_TEST(views_of_many_patterns_get_just_what_is_theirs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
