/* A turn's output: writing it, following it, and how long it is kept. */
#include <string.h>

#include "base/bounds.h"
#include "support/api.h"
#include "support/sql.h"
#include "support/sse.h"

static struct stack *shared(void)
{
    return stack_shared(STRINGS(STACK_NO_FALLBACKS, "coordinator.retry-backoff-seconds=0",
                                "stream.heartbeat-seconds=300"));
}

static struct sse follow(struct caller reader, const char *id, const char *after)
{
    return sse_open(reader, scratch_text("/v1/turns/%s/output", id),
                    after ? STRINGS(scratch_text("Last-Event-ID: %s", after)) : NULL);
}

/* Gives the frame's id. */
static const char *expect(struct sse *stream, const char *event, const char *data)
{
    const struct sse_frame frame = sse_next(stream);
    assert_string_equal(frame.event, event);
    assert_string_equal(frame.data, data);
    return frame.id;
}

static const char *start_turn(struct caller agent)
{
    api_submit(agent, "chat", "1");
    return api_claim_one(agent, "default");
}

static void a_reader_gets_each_chunk_as_it_is_written_and_then_the_end(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const char *id = api_submit(agent, "chat", "1");
    struct sse early = follow(agent, id, NULL);
    const char *turn = api_claim_one(agent, "default");
    assert_reply(api_lease(agent, turn, "output", "{'chunks':[1.10,18446744073709551617]}"), 200,
                 "{'count':2}");
    const char *first = expect(&early, "chunk", "1.10");
    expect(&early, "chunk", "18446744073709551617");
    assert_reply(api_lease(agent, turn, "output", "{'chunks':[null]}"), 200, "{'count':3}");
    expect(&early, "chunk", "null");
    assert_status(api_lease(agent, turn, "ack", "{'result':7}"), 200);
    const char *end = expect(&early, "end", "{\"state\":\"completed\",\"result\":7}");
    WAIT_UNTIL(http_done(early.call));

    struct sse late = follow(agent, id, first);
    expect(&late, "chunk", "18446744073709551617");
    assert_status(http_get(agent, "/v1/turns/%s/output?after=%s", id, end), 204);
    assert_refused(http_get(agent, "/v1/turns/%s/output?after=1-x", id), 400, "invalid_request");
    assert_string_equal(
        json_column(http_get(agent, "/v1/turns/%s/events", id).body, "events", "type"),
        "turn.submitted turn.started turn.completed");
}

static const char *write_call(const char *turn, const char *chunks)
{
    return scratch_text("{\"method\":\"POST\",\"path\":\"/v1/leases/%s/output\","
                        "\"body\":{\"chunks\":[%s]}}",
                        json_text(turn, "receipt"), chunks);
}

/* The large one is not in what a worker reads for all its readers. */
static void readers_get_only_their_own_chunks_from_a_batch_and_a_large_one_in_its_place(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const char *one = start_turn(agent), *large = scratch_text("\"%02000d\"", 0);
    api_submit(agent, "other", "1");
    const char *other = api_claim_one(agent, "default");
    struct sse readers[] = {follow(agent, json_text(one, "id"), NULL),
                            follow(agent, json_text(one, "id"), NULL),
                            follow(agent, json_text(other, "id"), NULL)};
    for (const char *const *middle = STRINGS("2", large, "2"); *middle; middle++) {
        assert_status(http_post(agent, "/v1/batch", "{'calls':[%s,%s,%s,%s]}", write_call(one, "1"),
                                write_call(other, "9"), write_call(one, *middle),
                                write_call(one, "3,4")),
                      200);
        for (size_t i = 0; i < 2; i++) {
            for (const char *const *chunk = STRINGS("1", *middle, "3", "4"); *chunk; chunk++)
                expect(&readers[i], "chunk", *chunk);
        }
        expect(&readers[2], "chunk", "9");
    }
}

static void with_an_offset_a_repeat_stores_nothing_twice_and_a_gap_is_refused(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const char *turn = start_turn(agent);
    assert_reply(api_lease(agent, turn, "output", "{'chunks':[1,2],'offset':0}"), 200,
                 "{'count':2}");
    assert_reply(api_lease(agent, turn, "output", "{'chunks':[1],'offset':0}"), 200, "{'count':2}");
    assert_reply(api_lease(agent, turn, "output", "{'chunks':[2,3],'offset':1}"), 200,
                 "{'count':3}");
    assert_refused(api_lease(agent, turn, "output", "{'chunks':[5],'offset':4}"), 409,
                   "output_gap");
    api_ack(agent, turn);
    struct sse stream = follow(agent, json_text(turn, "id"), NULL);
    for (const char *const *chunk = STRINGS("1", "2", "3"); *chunk; chunk++)
        expect(&stream, "chunk", *chunk);
    expect(&stream, "end", "{\"state\":\"completed\"}");
}

static void a_reader_that_missed_several_resets_is_told_what_to_keep(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const char *turn = start_turn(agent), *id = json_text(turn, "id");
    assert_status(api_lease(agent, turn, "output", "{'chunks':[1]}"), 200);
    assert_status(api_lease(agent, turn, "suspend", "{'prompt':5}"), 200);
    struct sse stream = follow(agent, id, NULL);
    const char *kept = expect(&stream, "chunk", "1");
    expect(&stream, "suspended", "{\"number\":1,\"prompt\":5}");
    assert_status(http_post(agent, scratch_text("/v1/turns/%s/resume", id), "{}"), 200);

    const char *stale = api_claim_one(agent, "default");
    assert_reply(api_lease(agent, stale, "output", "{'chunks':[20,21],'offset':0}"), 200,
                 "{'count':2}");
    const char *dropped_at = expect(&stream, "chunk", "20");
    http_abandon(stream.call);
    turn = stale;
    for (int attempt = 3; attempt <= 4; attempt++) {
        assert_status(api_lease(agent, turn, "release", "{}"), 200);
        turn = api_claim_one(agent, "default");
        assert_status(api_lease(agent, turn, "output", "{'chunks':[%d0,%d1]}", attempt, attempt),
                      200);
    }
    assert_refused(api_lease(agent, stale, "output", "{'chunks':[22]}"), 409, "lease_lost");

    stream = follow(agent, id, dropped_at);
    expect(&stream, "reset", "{\"keep\":1}");
    expect(&stream, "chunk", "40");
    stream = follow(agent, id, kept);
    expect(&stream, "chunk", "40");
}

static void output_renews_the_lease_and_never_shortens_it(UNIT_STATE)
{
    struct stack *stack = stack_start_with((struct stack_plan){.movable_clock = true});
    const struct caller agent = stack->agent;
    api_submit(agent, "chat", "1");
    const char *turn = json_at(api_claim(agent, "default", "{'leaseSeconds':600}"), "turns.0");
    assert_status(api_lease(agent, turn, "output", "{'chunks':[1]}"), 200);
    stack_shift_clock(stack, CLOCK_HOUR);
    const char *late = assert_reply(api_lease(agent, turn, "output", "{}"), 200, "{'count':1}");
    assert_true(json_int(late, "leaseExpiresAt") >= json_int(turn, "leaseExpiresAt") + CLOCK_HOUR);
    const char *longer =
        assert_status(api_lease(agent, turn, "extend", "{'leaseSeconds':9000}"), 200);
    assert_reply(api_lease(agent, turn, "output", "{}"), 200, "{'count':1,'leaseExpiresAt':%s}",
                 json_at(longer, "leaseExpiresAt"));
}

static void output_on_a_cancelled_turn_keeps_its_conversation_held(UNIT_STATE)
{
    struct stack *stack = stack_start_with((struct stack_plan){.movable_clock = true});
    const struct caller agent = stack->agent;
    api_submit(agent, "chat", "1");
    const char *next = api_submit(agent, "chat", "2");
    const char *turn = json_at(api_claim(agent, "default", "{'leaseSeconds':600}"), "turns.0");
    assert_status(http_delete(agent, "/v1/turns/%s", json_text(turn, "id")), 204);
    stack_shift_clock(stack, 400 * CLOCK_SECOND);
    assert_refused(api_lease(agent, turn, "output", "{'chunks':[1]}"), 409, "cancelled");
    stack_shift_clock(stack, 800 * CLOCK_SECOND);
    assert_json(api_claim(agent, "default", "{}"), "{'turns':[]}");
    assert_refused(api_lease(agent, turn, "release", "{}"), 409, "cancelled");
    assert_refused(api_lease(agent, turn, "output", "{}"), 409, "cancelled");
    assert_json(api_claim(agent, "default", "{}"), "{'turns':[{'id':'%s'}]}", next);
}

static void a_turn_has_at_most_8_mebibytes_and_a_slow_reader_gets_them_all(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const char *turn = start_turn(agent), *filler = scratch_repeat("x", BOUNDS_PAYLOAD_BYTES - 2);
    struct sse stream = follow(agent, json_text(turn, "id"), NULL);
    http_stall(stream.call, true);
    assert_refused(api_lease(agent, turn, "output", "{'chunks':['x%s']}", filler), 413,
                   "too_large");
    for (int i = 0; i < 8; i++)
        assert_status(api_lease(agent, turn, "output", "{'chunks':['%s']}", filler), 200);
    assert_refused(api_lease(agent, turn, "output", "{'chunks':[1]}"), 413, "too_large");
    assert_reply(api_lease(agent, turn, "output", "{}"), 200, "{'count':8}");
    api_ack(agent, turn);
    http_stall(stream.call, false);
    for (int i = 0; i < 8; i++)
        assert_int_equal(strlen(sse_next(&stream).data), BOUNDS_PAYLOAD_BYTES);
    assert_string_equal(sse_next(&stream).event, "end");
}

static void a_message_has_no_output_memory_or_suspension(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    api_send(agent, "task:1", "1");
    const char *message = api_receive_one(agent, "task:1");
    assert_refused(api_lease(agent, message, "output", "{}"), 400, "invalid_request");
    assert_refused(api_lease(agent, message, "suspend", "{}"), 400, "invalid_request");
    assert_refused(api_lease(agent, message, "ack", "{'memory':1}"), 400, "invalid_request");
    assert_string_equal(api_state(agent, json_text(message, "id")), "delivering");
}

static const char *write_and_end(struct caller agent, const char *verb, const char *body)
{
    const char *turn = start_turn(agent);
    assert_status(api_lease(agent, turn, "output", "{'chunks':[1]}"), 200);
    assert_status(api_lease(agent, turn, verb, "%s", body), 200);
    return json_text(turn, "id");
}

static void output_goes_after_output_seconds_unless_it_is_the_only_result(UNIT_STATE)
{
    struct stack *stack = stack_start_with((struct stack_plan){
        STRINGS("sweep.interval-seconds=0.05", "coordinator.output-seconds=86400"),
        .movable_clock = true});
    const char *answered = write_and_end(stack->agent, "ack", "{\"result\":2}");
    const char *streamed = write_and_end(stack->agent, "ack", "{}");
    struct sse stream = follow(stack->agent, answered, NULL);
    expect(&stream, "chunk", "1");
    stack_shift_clock(stack, CLOCK_DAY + CLOCK_HOUR);
    api_await_sweep(stack);
    stream = follow(stack->agent, answered, NULL);
    expect(&stream, "end", "{\"state\":\"completed\",\"result\":2,\"outputGone\":true}");
    stream = follow(stack->agent, streamed, NULL);
    expect(&stream, "chunk", "1");
    stack_shift_clock(stack, 31 * CLOCK_DAY);
    api_await_sweep(stack);
    assert_int_equal(sql_int(stack, "SELECT count(*) FROM entries WHERE kind = 0"), 0);
}

static void a_dead_turn_keeps_its_output_and_a_fresh_replay_resets_it(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const char *turn = start_turn(agent), *id = json_text(turn, "id");
    assert_status(api_lease(agent, turn, "output", "{'chunks':[1]}"), 200);
    assert_status(api_lease(agent, turn, "suspend", "{'checkpoint':1,'seconds':0.001}"), 200);
    assert_status(
        api_lease(agent, api_claim_one(agent, "default"), "fail", "{'error':'e','retry':false}"),
        200);
    struct sse stream = follow(agent, id, NULL);
    const char *seen = expect(&stream, "chunk", "1");
    expect(&stream, "end", "{\"state\":\"dead\"}");

    assert_status(http_post(shared()->admin,
                            scratch_text("/administration/coordinator/dead-letters/%s/replay",
                                         json_text(api_item(agent, id), "deadLetterId")),
                            "{'fresh':true}"),
                  200);
    turn = api_claim_one(agent, "default");
    assert_json(turn, "{'checkpoint':null,'resumed':null,'lastError':null}");
    assert_reply(api_lease(agent, turn, "output", "{'chunks':[2],'offset':0}"), 200, "{'count':1}");
    stream = follow(agent, id, seen);
    expect(&stream, "reset", "{\"keep\":0}");
    expect(&stream, "chunk", "2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(a_reader_gets_each_chunk_as_it_is_written_and_then_the_end),
        STACK_TEST(readers_get_only_their_own_chunks_from_a_batch_and_a_large_one_in_its_place),
        STACK_TEST(with_an_offset_a_repeat_stores_nothing_twice_and_a_gap_is_refused),
        STACK_TEST(a_reader_that_missed_several_resets_is_told_what_to_keep),
        STACK_TEST(output_renews_the_lease_and_never_shortens_it),
        STACK_TEST(output_on_a_cancelled_turn_keeps_its_conversation_held),
        STACK_TEST(a_turn_has_at_most_8_mebibytes_and_a_slow_reader_gets_them_all),
        STACK_TEST(a_message_has_no_output_memory_or_suspension),
        STACK_TEST(output_goes_after_output_seconds_unless_it_is_the_only_result),
        STACK_TEST(a_dead_turn_keeps_its_output_and_a_fresh_replay_resets_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
