/* Where a replayed turn goes on, and in what order; and output that is not whole. */
#include "support/api.h"
#include "support/sse.h"

#define ENTRIES "/administration/coordinator/dead-letters"

static struct stack *shared(void)
{
    return stack_shared(STRINGS("coordinator.retry-backoff-seconds=0"));
}

static void die(struct caller agent, const char *turn)
{
    assert_reply(api_lease(agent, turn, "fail", "{'error':'bad deploy','retry':false}"), 200,
                 "{'state':'dead'}");
}

static void replay(const struct stack *stack, struct caller agent, const char *id, const char *body)
{
    const char *entry = json_text(api_item(agent, id), "deadLetterId");
    assert_status(http_post(stack->admin, scratch_text(ENTRIES "/%s/replay", entry), "%s", body),
                  200);
}

static void write_chunk(struct caller agent, const char *turn, const char *text, int status)
{
    assert_status(api_lease(agent, turn, "output", "{'chunks':['%s']}", text), status);
}

/* Of a turn that has ended: the start of each chunk, and then the end. */
static const char *stream_of(struct caller agent, const char *id)
{
    struct sse output = sse_open(agent, scratch_text("/v1/turns/%s/output", id), NULL);
    const char *all = "";
    for (struct sse_frame frame = sse_next(&output);; frame = sse_next(&output)) {
        if (frame.data[0] == '{')
            return scratch_text("%s%s", all, frame.data);
        all = scratch_text("%s%.9s ", all, frame.data);
    }
}

/* Gives its id. */
static const char *die_after_an_approval(struct caller agent)
{
    const char *id = api_submit(agent, "chat", "1"), *turn = api_claim_one(agent, "default");
    write_chunk(agent, turn, "charged", 200);
    assert_status(api_lease(agent, turn, "suspend", "{'checkpoint':'deposit','prompt':1}"), 200);
    assert_status(http_post(agent, scratch_text("/v1/turns/%s/resume", id), "{'payload':'yes'}"),
                  200);
    turn = api_claim_one(agent, "default");
    write_chunk(agent, turn, "lost", 200);
    die(agent, turn);
    return id;
}

static void a_replay_goes_on_from_the_approval_however_late(UNIT_STATE)
{
    const struct stack *stack =
        stack_start(STRINGS("coordinator.output-seconds=0", "sweep.interval-seconds=0.05"));
    const struct caller agent = stack->agent;
    const char *id = die_after_an_approval(agent);
    api_await_sweep(stack);
    replay(stack, agent, id, "{}");
    const char *turn = api_claim_one(agent, "default");
    assert_json(turn, "{'attempt':1,'checkpoint':'deposit','resumed':{'payload':'yes'}}");
    assert_reply(api_lease(agent, turn, "output", "{'chunks':['booked'],'offset':0}"), 200,
                 "{'count':1}");
    api_ack(agent, turn);
    assert_string_equal(stream_of(agent, id), "\"charged\" \"booked\" {\"state\":\"completed\"}");
}

static void a_fresh_replay_starts_from_nothing(UNIT_STATE)
{
    for (int all = 0; all <= 1; all++) {
        const struct caller agent = api_workspace(shared());
        const char *id = die_after_an_approval(agent);
        if (all)
            assert_reply(
                http_post(shared()->admin,
                          scratch_text(ENTRIES "/replay?fresh=true&workspace=%s", agent.workspace),
                          "{}"),
                200, "{'replayed':1}");
        else
            replay(shared(), agent, id, "{\"fresh\":true}");
        const char *turn = api_claim_one(agent, "default");
        assert_json(turn, "{'checkpoint':null,'resumed':null}");
        api_ack(agent, turn);
        assert_string_equal(stream_of(agent, id), "{\"state\":\"completed\"}");
    }
}

static void replaying_all_keeps_each_conversations_order(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const char *for_good = json_format("{'error':'e','retry':false}");
    api_submit_many(agent, "c", 10, 300, "'queue':'q'");
    assert_int_equal(api_settle_all(agent, "q", "fail", "%s", for_good), 300);
    replay(shared(), agent,
           json_text(http_get(agent, "/v1/conversations/c0/turns").body, "turns.0.id"), "{}");
    assert_int_equal(api_settle_all(agent, "q", "fail", "%s", for_good), 1);

    struct sse view = sse_open(agent, "/v1/view/events?types=turn.replayed", NULL);
    struct http_call *runner =
        http_start_post(agent, "/v1/queues/q/claim", "{'waitSeconds':60,'max':10}");
    assert_reply(http_post(shared()->admin,
                           scratch_text(ENTRIES "/replay?workspace=%s", agent.workspace), "{}"),
                 200, "{'replayed':300}");
    const struct json_items first = json_items(assert_status(http_finish(runner), 200), "turns");
    assert_true(first.count > 0);
    for (size_t i = 0; i < first.count; i++)
        assert_in_range(json_int(first.at[i], "payload"), 0, 9);
    for (int i = 0; i < 300; i++)
        assert_json(api_item(agent, json_text(sse_await(&view, "turn.replayed").data, "id")),
                    "{'payload':%d}", i);
}

static void output_past_its_limit_is_said_to_be_cut(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const char *id = api_submit(agent, "chat", "1"), *turn = api_claim_one(agent, "default");
    const char *large = scratch_repeat("x", (1 << 20) - 10);
    for (int i = 0; i < 8; i++)
        write_chunk(agent, turn, large, 200);
    assert_json(api_item(agent, id), "{'outputCut':null}");
    write_chunk(agent, turn, large, 413);
    write_chunk(agent, turn, "the end", 200);
    assert_status(api_lease(agent, turn, "suspend", "{'seconds':0.001}"), 200);
    api_ack(agent, api_claim_one(agent, "default"));
    assert_json(api_item(agent, id), "{'state':'completed','outputCut':true}");
    assert_contains(stream_of(agent, id),
                    "\"the end\" {\"state\":\"completed\",\"outputCut\":true}");
}

static void set_quota(struct caller agent, int bytes)
{
    assert_status(http_put(shared()->admin,
                           scratch_text("/administration/workspaces/%s", agent.workspace),
                           "{'maxBytes':%d}", bytes),
                  200);
}

static void output_past_a_quota_is_cut_until_it_is_written_after_all(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const char *id = api_submit(agent, "chat", "1"), *turn = api_claim_one(agent, "default");
    set_quota(agent, 1);
    write_chunk(agent, turn, "one", 429);
    assert_json(api_item(agent, id), "{'outputCut':true}");
    set_quota(agent, 0);
    write_chunk(agent, turn, "one", 200);
    assert_json(api_item(agent, id), "{'outputCut':null}");

    set_quota(agent, 1);
    write_chunk(agent, turn, "two", 429);
    assert_status(api_lease(agent, turn, "fail", "{'error':'e'}"), 200);
    turn = api_claim_one(agent, "default");
    assert_json(api_item(agent, id), "{'outputCut':null}");
    write_chunk(agent, turn, "one", 429);
    api_ack(agent, turn);
    assert_string_equal(stream_of(agent, id), "{\"state\":\"completed\",\"outputCut\":true}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(a_replay_goes_on_from_the_approval_however_late),
        STACK_TEST(a_fresh_replay_starts_from_nothing),
        STACK_TEST(replaying_all_keeps_each_conversations_order),
        STACK_TEST(output_past_its_limit_is_said_to_be_cut),
        STACK_TEST(output_past_a_quota_is_cut_until_it_is_written_after_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
