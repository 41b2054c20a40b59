/* A turn's steps: what is recorded, and which of its output a new run keeps. */
#include <string.h>

#include "base/bounds.h"
#include "base/buffer.h"
#include "support/api.h"
#include "support/sse.h"

static struct stack *shared(void)
{
    return stack_shared(STRINGS(STACK_NO_FALLBACKS, "coordinator.retry-backoff-seconds=0"));
}

static const char *start_turn(struct caller agent)
{
    api_submit(agent, "chat", "1");
    return api_claim_one(agent, "default");
}

static void record(struct caller agent, const char *turn, const char *name)
{
    assert_status(api_lease(agent, turn, "steps", "{'name':'%s','result':'%s'}", name, name), 200);
}

/* `step` may be NULL. */
static void write_in(struct caller agent, const char *turn, const char *step, const char *text)
{
    assert_status(api_lease(agent, turn, "output", "{'chunks':['%s']%s}", text,
                            step ? json_format(",'step':'%s'", step) : ""),
                  200);
}

static const char *run_again(struct caller agent, const char *turn)
{
    assert_reply(api_lease(agent, turn, "fail", "{'error':'crash'}"), 200, "{'state':'queued'}");
    return api_claim_one(agent, "default");
}

struct reader {
    struct sse stream;
    const char *chunks[16], *last_id;
    size_t count;
};

static void connect_to(struct reader *reader, struct caller agent, const char *turn)
{
    reader->stream = sse_open(
        agent, scratch_text("/v1/turns/%s/output", json_text(turn, "id")),
        reader->last_id ? STRINGS(scratch_text("Last-Event-ID: %s", reader->last_id)) : NULL);
}

/* Up to the chunk `last`, or with NULL to the end. Gives all that it then shows. */
static const char *read_to(struct reader *reader, const char *last)
{
    for (struct sse_frame frame = sse_next(&reader->stream); strcmp(frame.event, "end") != 0;
         frame = sse_next(&reader->stream)) {
        reader->last_id = frame.id;
        if (strcmp(frame.event, "reset") == 0)
            reader->count = (size_t)json_int(frame.data, "keep");
        if (strcmp(frame.event, "chunk") != 0)
            continue;
        reader->chunks[reader->count++] = json_text(frame.data, "");
        if (last && strcmp(json_text(frame.data, ""), last) == 0)
            break;
    }
    const char *text = "";
    for (size_t i = 0; i < reader->count; i++)
        text = scratch_text("%s%s ", text, reader->chunks[i]);
    return text;
}

static void the_first_record_of_a_name_stands_through_a_crash(UNIT_STATE)
{
    struct stack *stack = stack_start(STRINGS("coordinator.retry-backoff-seconds=0"));
    const struct caller agent = stack->agent;
    const char *turn = start_turn(agent);
    assert_reply(api_lease(agent, turn, "steps", "{'name':'pay é','result':{'n':1.10}}"), 200,
                 "{'duplicate':false,'result':null}");
    assert_status(api_lease(agent, turn, "steps", "{'name':'mail','durationSeconds':2}"), 200);
    stack_crash(stack);
    stack_resume(stack);
    assert_reply(api_lease(agent, turn, "steps", "{'name':'pay é','result':2}"), 200,
                 "{'duplicate':true,'result':{'n':1.10}}");
    const char *second = run_again(agent, turn);
    assert_json(second, "{'steps':[{'name':'pay é','result':{'n':1.10}},{'name':'mail'}]}");
    assert_refused(api_lease(agent, turn, "steps", "{'name':'stale'}"), 409, "lease_lost");

    const char *steps =
        http_get(agent, "/v1/turns/%s/steps?payloads=false", json_text(turn, "id")).body;
    assert_json(steps, "{'steps':[{'kind':'step','attempt':1,'result':null},{'name':'mail'}]}");
    assert_int_equal(json_int(steps, "steps.1.endedAt") - json_int(steps, "steps.1.startedAt"),
                     2000);
}

static void a_late_step_revives_a_lapsed_turn_but_not_past_its_ttl(UNIT_STATE)
{
    const struct stack *stack = stack_start_with(
        (struct stack_plan){.settings = STRINGS(STACK_NO_FALLBACKS), .movable_clock = true});
    const struct caller agent = stack->agent;
    assert_status(api_turn(agent, "chat", "'payload':1,'ttlSeconds':3600"), 202);
    const char *turn = api_claim_one(agent, "default");
    stack_shift_clock(stack, 600 * CLOCK_SECOND);
    assert_string_equal(api_state(agent, json_text(turn, "id")), "queued");
    record(agent, turn, "late");
    assert_string_equal(api_state(agent, json_text(turn, "id")), "running");
    stack_shift_clock(stack, 1200 * CLOCK_SECOND);
    assert_string_equal(api_state(agent, json_text(turn, "id")), "queued");
    stack_shift_clock(stack, CLOCK_DAY);
    assert_refused(api_lease(agent, turn, "steps", "{'name':'too late'}"), 409, "lease_lost");
    assert_string_equal(api_state(agent, json_text(turn, "id")), "expired");
}

static void only_failures_in_a_row_count(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    assert_status(api_turn(agent, "chat", "'payload':1,'maxRetries':1"), 202);
    const char *turn = api_claim_one(agent, "default");
    for (int i = 0; i < 5; i++) {
        record(agent, turn, scratch_text("step %d", i));
        turn = run_again(agent, turn);
    }
    record(agent, turn, "step 4");
    assert_reply(api_lease(agent, turn, "fail", "{'error':'again'}"), 200, "{'state':'dead'}");
    assert_reply(http_get(shared()->admin, "/administration/coordinator/dead-letters/%s",
                          json_text(api_item(agent, json_text(turn, "id")), "deadLetterId")),
                 200, "{'steps':5,'lastStep':'step 4'}");
}

static void steps_side_by_side_keep_or_lose_their_own_text(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const char *turn = start_turn(agent);
    struct reader live = {0}, dropped = {0}, late = {0};
    connect_to(&live, agent, turn);
    connect_to(&dropped, agent, turn);
    write_in(agent, turn, NULL, "hello");
    write_in(agent, turn, "slow", "s1");
    write_in(agent, turn, "fast", "f1");
    write_in(agent, turn, "slow", "s2");
    write_in(agent, turn, "fast", "f2");
    record(agent, turn, "fast");
    write_in(agent, turn, NULL, "after");
    assert_string_equal(read_to(&dropped, "f2"), "hello s1 f1 s2 f2 ");
    http_abandon(dropped.stream.call);

    turn = run_again(agent, turn);
    assert_json(turn, "{'written':{'chunks':1,'chunkHashes':[%u]}}",
                bytes_hash(bytes_of("\"hello\"")));
    assert_reply(api_lease(agent, turn, "output", "{'chunks':['hello','after'],'offset':0}"), 200,
                 "{'count':2}");
    write_in(agent, turn, "slow", "S");
    record(agent, turn, "slow");
    api_ack(agent, turn);
    connect_to(&dropped, agent, turn);
    connect_to(&late, agent, turn);
    assert_string_equal(read_to(&live, NULL), "hello f1 f2 after S ");
    assert_string_equal(read_to(&dropped, NULL), "hello f1 f2 after S ");
    assert_string_equal(read_to(&late, NULL), "hello f1 f2 after S ");
}

static void a_step_that_is_withdrawn_loses_its_text_at_once(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const char *turn = start_turn(agent);
    struct reader reader = {0};
    connect_to(&reader, agent, turn);
    write_in(agent, turn, "first model", "half");
    write_in(agent, turn, "other", "kept");
    assert_string_equal(read_to(&reader, "kept"), "half kept ");
    assert_status(api_lease(agent, turn, "steps", "{'name':'first model','withdraw':true}"), 200);
    assert_string_equal(read_to(&reader, "kept"), "kept ");
    record(agent, turn, "other");
    assert_reply(api_lease(agent, turn, "steps", "{'name':'other','withdraw':true}"), 200,
                 "{'duplicate':true}");
    api_ack(agent, turn);
    assert_string_equal(read_to(&reader, NULL), "kept ");
}

static void each_named_wait_keeps_its_own_answer(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const char *turn = start_turn(agent), *id = json_text(turn, "id");
    assert_status(api_lease(agent, turn, "suspend", "{'step':'approve','prompt':'Pay?'}"), 200);
    assert_reply(http_get(agent, "/v1/turns/%s/steps?payloads=true", id), 200,
                 "{'steps':[{'kind':'ask','prompt':'Pay?','endedAt':null}]}");
    assert_status(http_post(agent, scratch_text("/v1/turns/%s/resume", id), "{'payload':'yes'}"),
                  200);
    turn = api_claim_one(agent, "default");
    assert_refused(api_lease(agent, turn, "suspend", "{'step':'approve'}"), 400, "invalid_request");
    assert_refused(api_lease(agent, turn, "steps", "{'name':'approve'}"), 400, "invalid_request");
    assert_status(api_lease(agent, turn, "suspend", "{'step':'settle','seconds':0.01}"), 200);
    assert_json(api_claim_one(agent, "default"),
                "{'steps':[{'name':'approve','result':{'reason':'resumed','payload':'yes'}},"
                "{'name':'settle','result':{'reason':'timeout'}}]}");
    assert_string_equal(
        json_column(http_get(agent, "/v1/turns/%s/steps", id).body, "steps", "kind"), "ask sleep");
}

static void a_replay_keeps_the_steps_unless_it_is_fresh(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const char *turn = start_turn(agent), *id = json_text(turn, "id");
    assert_status(api_lease(agent, turn, "steps", "{'name':'pay','usage':{'cents':5}}"), 200);
    for (int fresh = 0; fresh <= 1; fresh++) {
        assert_status(api_lease(agent, turn, "fail", "{'error':'e','retry':false}"), 200);
        assert_status(http_post(shared()->admin,
                                scratch_text("/administration/coordinator/dead-letters/%s/replay",
                                             json_text(api_item(agent, id), "deadLetterId")),
                                "{'fresh':%s}", fresh ? "true" : "false"),
                      200);
        turn = api_claim_one(agent, "default");
        assert_json(turn, "{'steps':%s}", fresh ? "null" : "[{\"name\":\"pay\"}]");
    }
    assert_reply(api_lease(agent, turn, "steps", "{'name':'pay','usage':{'cents':5}}"), 200,
                 "{'duplicate':false}");
    assert_json(api_item(agent, id), "{'usage':{'cents':10}}");
}

static void usage_is_summed_once(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const char *turn = start_turn(agent);
    for (int repeat = 0; repeat < 2; repeat++) {
        assert_status(api_lease(agent, turn, "steps", "{'name':'a','usage':{'in':7,'usd':0.1}}"),
                      200);
        assert_status(api_lease(agent, turn, "steps", "{'name':'b','usage':{'usd':0.2}}"), 200);
    }
    for (int repeat = 0; repeat < 2; repeat++)
        assert_status(api_lease(agent, turn, "ack", "{'usage':{'in':1,'out':2}}"), 200);
    assert_json(api_item(agent, json_text(turn, "id")),
                "{'steps':2,'usage':{'in':8,'usd':0.3,'out':2},'totalUsage':{'in':8}}");
}

static void bad_input_changes_nothing(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const char *turn = start_turn(agent), *many = "'k':1";
    for (int i = 0; i < BOUNDS_USAGE_NUMBERS; i++)
        many = scratch_text("%s,'k%d':1", many, i);
    for (const char *const *body =
             STRINGS("{}", "{'name':''}", "{'name':'a\\nb'}", "{'name':'a\\u0000'}", "{'name':1}",
                     scratch_text("{'name':'%0201d'}", 0), "{'name':'a','usage':[1]}",
                     "{'name':'a','usage':{'n':'1'}}", "{'name':'a','usage':{'n':1e999}}",
                     scratch_text("{'name':'a','usage':{%s}}", many),
                     "{'name':'a','withdraw':true,'result':1}");
         *body; body++) {
        char *text = (char *)scratch_text("%s", *body);
        for (char *quote = text; (quote = strchr(quote, '\''));)
            *quote = '"';
        assert_refused(api_lease(agent, turn, "steps", "%s", text), 400, "invalid_request");
    }
    assert_refused(api_lease(agent, turn, "steps", "{'name':'a','result':'%0*d'}", 1 << 20, 0), 413,
                   "too_large");
    api_send(agent, "agent:a", "1");
    assert_refused(api_lease(agent, api_receive_one(agent, "agent:a"), "steps", "{'name':'a'}"),
                   400, "invalid_request");
    assert_reply(http_get(agent, "/v1/turns/%s/steps", json_text(turn, "id")), 200, "{'steps':[]}");
}

static void a_client_and_a_stranger_see_no_step(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared()), ann = api_client(agent, "ann:");
    const char *id = json_text(api_turn(ann, "ann:1", "'payload':1,'queue':'chat'").body, "id");
    const char *turn = api_claim_one(agent, "chat");
    assert_status(api_lease(agent, turn, "steps", "{'name':'a','usage':{'cents':1}}"), 200);
    assert_json(api_item(ann, id), "{'steps':null,'usage':null,'totalUsage':null}");
    assert_refused(http_get(ann, "/v1/turns/%s/steps", id), 403, "forbidden");
    const struct caller narrow = api_token(shared(), agent, "'role':'agent','queues':['other']");
    for (int i = 0; i < 2; i++) {
        const struct caller stranger = i ? narrow : api_workspace(shared());
        assert_in_range(http_get(stranger, "/v1/turns/%s/steps", id).status, 403, 404);
        assert_in_range(api_lease(stranger, turn, "steps", "{'name':'a'}").status, 403, 404);
    }
}

static void a_turn_has_room_for_10000_steps(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const char *turn = start_turn(agent), *receipt = json_text(turn, "receipt");
    for (int done = 0; done < BOUNDS_STEPS;) {
        struct buffer calls = {0};
        for (int i = 0; i < 500; i++)
            buffer_add_text(
                &calls,
                json_format(
                    "%s{'method':'POST','path':'/v1/leases/%s/steps','body':{'name':'s%d'}}",
                    i ? "," : "", receipt, done++));
        assert_status(http_post(agent, "/v1/batch", "{'calls':[%s]}", calls.data), 200);
        buffer_free(&calls);
    }
    assert_contains(
        assert_refused(api_lease(agent, turn, "steps", "{'name':'over'}"), 413, "too_large"),
        "10000 steps");
    assert_reply(api_lease(agent, turn, "steps", "{'name':'s9999'}"), 200, "{'duplicate':true}");
    assert_int_equal(json_items(run_again(agent, turn), "steps").count, BOUNDS_STEPS);
}

static void steps_that_do_not_fit_in_a_claim_are_paged(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const char *turn = start_turn(agent), *id = json_text(turn, "id");
    const char *large = scratch_text("%01000000d", 0);
    int recorded = 0;
    while (
        api_lease(agent, turn, "steps", "{'name':'s%d','result':'%s'}", recorded, large).status ==
        200)
        recorded++;
    assert_int_equal(recorded, BOUNDS_JOURNAL_BYTES / 1000000);
    assert_refused(api_lease(agent, turn, "transcript", "{'items':['%s']}", large), 413,
                   "too_large");
    assert_json(run_again(agent, turn), "{'moreSteps':true}");
    size_t listed = 0;
    for (const char *after = ""; after;) {
        const char *page =
            assert_status(http_get(agent, "/v1/turns/%s/steps?payloads=true%s", id, after), 200);
        listed += json_items(page, "steps").count;
        after = json_matches(page, "{\"next\":null}")
                    ? NULL
                    : scratch_text("&after=%s", json_text(page, "next"));
    }
    assert_int_equal(listed, recorded);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(the_first_record_of_a_name_stands_through_a_crash),
        STACK_TEST(a_late_step_revives_a_lapsed_turn_but_not_past_its_ttl),
        STACK_TEST(only_failures_in_a_row_count),
        STACK_TEST(steps_side_by_side_keep_or_lose_their_own_text),
        STACK_TEST(a_step_that_is_withdrawn_loses_its_text_at_once),
        STACK_TEST(each_named_wait_keeps_its_own_answer),
        STACK_TEST(a_replay_keeps_the_steps_unless_it_is_fresh),
        STACK_TEST(usage_is_summed_once),
        STACK_TEST(bad_input_changes_nothing),
        STACK_TEST(a_client_and_a_stranger_see_no_step),
        STACK_TEST(a_turn_has_room_for_10000_steps),
        STACK_TEST(steps_that_do_not_fit_in_a_claim_are_paged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
