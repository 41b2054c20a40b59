/* A queue's limits, and the pause that a runner asks for. */
#include "support/api.h"
#include "support/sql.h"

static struct stack *shared(void)
{
    return stack_shared(
        STRINGS(STACK_NO_FALLBACKS, "coordinator.retry-backoff-seconds=0", "pool.workers=2"));
}

#define LIMIT(agent, ...) assert_status(http_put(agent, "/v1/queues/default", __VA_ARGS__), 200)

static struct reply as_admin(const struct stack *stack, struct caller agent, const char *body)
{
    return http_put(stack->admin,
                    scratch_text("/administration/workspaces/%s/queues/default", agent.workspace),
                    "%s", body);
}

static void submit_many(struct caller agent, int count)
{
    for (int i = 0; i < count; i++)
        api_submit(agent, scratch_text("c%d", i), "1");
}

static size_t claim_count(struct caller agent)
{
    return json_items(api_claim(agent, "default", "{'max':100,'leaseSeconds':600}"), "turns").count;
}

static struct http_call *start_waiting(struct caller agent)
{
    struct http_call *call = http_start_post(agent, "/v1/queues/default/claim",
                                             "{'waitSeconds':300,'leaseSeconds':600}");
    http_idle(50);
    return call;
}

static const char *finish_waiting(struct http_call *call)
{
    return json_at(assert_reply(http_finish(call), 200, "{'turns':[{}]}"), "turns.0");
}

static void a_limit_that_is_absent_stays_and_zero_removes_it(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    LIMIT(agent, "{'maxRunning':5,'startsPerMinute':60}");
    assert_json(LIMIT(agent, "{'maxRunningPerGroup':2,'startsPerMinute':0}"),
                "{'maxRunning':5,'maxRunningPerGroup':2,'startsPerMinute':null,'running':0}");
    assert_reply(as_admin(shared(), agent, "{\"paused\":true}"), 200, "{'maxRunning':5}");
    assert_reply(as_admin(shared(), agent, "{\"maxRunning\":6}"), 200, "{'paused':true}");
    assert_reply(http_get(agent, "/v1/queues"), 200, "{'queues':[{'maxRunning':6}]}");
    assert_refused(as_admin(shared(), agent, "{}"), 400, "invalid_request");
    for (const char *const *body =
             STRINGS("{\"maxRunning\":-1}", "{\"maxRunning\":1.5}", "{\"paused\":false}");
         *body; body++)
        assert_refused(http_put(agent, "/v1/queues/default", "%s", *body), 400, "invalid_request");
    const struct caller backend = api_token(shared(), agent, "'role':'agent','claim':false");
    assert_refused(http_put(backend, "/v1/queues/default", "{'maxRunning':0}"), 403, "forbidden");
}

static void a_new_limit_counts_what_already_runs_and_a_higher_one_wakes_a_claim(UNIT_STATE)
{
    for (const char *const *name = STRINGS("maxRunning", "maxRunningPerGroup"); *name; name++) {
        const struct caller agent = api_workspace(shared());
        submit_many(agent, 5);
        const char *running = api_claim(agent, "default", "{'max':2,'leaseSeconds':600}");
        assert_status(http_delete(agent, "/v1/turns/%s", json_text(running, "turns.0.id")), 204);
        assert_json(LIMIT(agent, "{'%s':3}", *name), "{'running':2}");
        assert_int_equal(claim_count(agent), 1);
        struct http_call *call = start_waiting(agent);
        assert_false(http_done(call));
        LIMIT(agent, "{'%s':4}", *name);
        finish_waiting(call);
        assert_int_equal(claim_count(agent), 0);
    }
}

static void a_hold_counts_on_its_own_queue_after_the_conversation_has_moved(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    LIMIT(agent, "{'maxRunning':1}");
    submit_many(agent, 3);
    const char *turn = finish_waiting(start_waiting(agent));
    assert_status(http_delete(agent, "/v1/turns/%s", json_text(turn, "id")), 204);
    assert_status(http_post(agent, "/v1/conversations/c0/turns", "{'payload':1,'queue':'b'}"), 202);
    struct http_call *call = start_waiting(agent);
    assert_false(http_done(call));
    assert_refused(api_lease(agent, turn, "ack", "{}"), 409, "cancelled");
    turn = finish_waiting(call);

    /* With no word from its runner, the hold ends with its lease. */
    assert_status(api_lease(agent, turn, "extend", "{'leaseSeconds':0.3}"), 200);
    assert_status(http_delete(agent, "/v1/turns/%s", json_text(turn, "id")), 204);
    assert_json(api_claim_one(agent, "default"), "{'conversationId':'c2'}");
}

static void a_late_extend_may_go_above_the_limit(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    LIMIT(agent, "{'maxRunning':1}");
    submit_many(agent, 3);
    const char *late = json_at(api_claim(agent, "default", "{'leaseSeconds':0.001}"), "turns.0");
    const char *next = api_claim_one(agent, "default");
    assert_status(api_lease(agent, late, "extend", "{}"), 200);
    assert_reply(http_get(agent, "/v1/queues/default"), 200, "{'running':2}");
    api_ack(agent, next);
    assert_int_equal(claim_count(agent), 0);
}

static void one_pause_stops_every_runner_and_all_resume_by_themselves(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    submit_many(agent, 9);
    const char *turn = api_claim_one(agent, "default");
    const int64_t before = clock_wall();
    assert_status(api_lease(agent, turn, "release", "{'pauseQueueSeconds':0.7}"), 200);
    struct http_call *runners[8];
    for (size_t i = 0; i < 8; i++)
        runners[i] = http_start_post(agent, "/v1/queues/default/claim",
                                     "{'waitSeconds':300,'leaseSeconds':600}");
    for (size_t i = 0; i < 8; i++)
        assert_true(json_int(finish_waiting(runners[i]), "leaseExpiresAt") - 600 * CLOCK_SECOND >=
                    before + 700);
    assert_reply(http_get(agent, "/v1/queues/default"), 200, "{'pausedUntil':null}");
}

static void a_pause_is_never_shortened_except_by_an_operator(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    submit_many(agent, 3);
    const double pauses = api_metric(shared(), "restante_queue_pauses_total");
    const char *first = api_claim_one(agent, "default"), *second = api_claim_one(agent, "default");
    assert_status(api_lease(agent, first, "fail", "{'error':'429','pauseQueueSeconds':3600}"), 200);
    const int64_t until = json_int(http_get(agent, "/v1/queues/default").body, "pausedUntil");
    assert_status(api_lease(agent, second, "release", "{'pauseQueueSeconds':0.001}"), 200);
    assert_refused(api_lease(agent, second, "release", "{'pauseQueueSeconds':7200}"), 409,
                   "lease_lost");
    assert_int_equal(json_int(LIMIT(agent, "{'maxRunning':9}"), "pausedUntil"), until);
    assert_true(api_metric(shared(), "restante_queue_pauses_total") == pauses + 1);
    assert_true(api_metric(shared(), "restante_queues_held_back{reason=\"paused\"}") >= 1);

    struct http_call *call = start_waiting(agent);
    assert_false(http_done(call));
    assert_reply(as_admin(shared(), agent, "{\"paused\":false}"), 200, "{'pausedUntil':null}");
    finish_waiting(call);

    api_send(agent, "task:a", "1");
    const char *message = api_receive_one(agent, "task:a");
    assert_refused(api_lease(agent, message, "release", "{'pauseQueueSeconds':1}"), 400,
                   "invalid_request");
    api_ack(agent, message);
}

static void assert_waiting(struct caller agent, const char *turn, const char *reason)
{
    for (const char *const *path =
             STRINGS(scratch_text("turns/%s", turn), "conversations/c1", "queues/default");
         *path; path++)
        assert_reply(http_get(agent, "/v1/%s", *path), 200, "{'waiting':{'reason':'%s'}}", reason);
}

static void what_a_limit_holds_back_says_so(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    LIMIT(agent, "{'maxRunning':1,'maxRunningPerGroup':1,'startsPerMinute':1}");
    api_submit(agent, "c0", "1");
    const char *id = api_submit(agent, "c1", "1");
    const char *running = finish_waiting(start_waiting(agent));
    assert_waiting(agent, id, "queue_limit");
    LIMIT(agent, "{'maxRunning':0}");
    assert_waiting(agent, id, "group_limit");

    const char *other = json_text(
        http_post(agent, "/v1/conversations/b/turns", "{'payload':1,'group':'b'}").body, "id");
    const char *queue = assert_reply(http_get(agent, "/v1/queues/default"), 200,
                                     "{'waiting':{'reason':'rate_limit'}}");
    assert_int_equal(json_int(queue, "oldestReadyAt"), json_int(api_item(agent, id), "createdAt"));
    assert_int_equal(json_int(api_item(agent, other), "waiting.until"),
                     json_int(running, "leaseExpiresAt") - 600 * CLOCK_SECOND + CLOCK_MINUTE);
    assert_json(api_item(agent, id), "{'waiting':{'reason':'group_limit','until':null}}");

    assert_status(api_lease(agent, running, "release", "{'pauseQueueSeconds':3600}"), 200);
    assert_waiting(agent, id, "paused");
    assert_int_equal(json_int(api_item(agent, id), "waiting.until"),
                     json_int(http_get(agent, "/v1/queues/default").body, "pausedUntil"));
}

static void limits_outlast_the_purge_and_a_clock_that_was_ahead(UNIT_STATE)
{
    struct stack *stack = stack_start_with((struct stack_plan){
        .settings = STRINGS("sweep.interval-seconds=0.1"), .movable_clock = true});
    const struct caller agent = stack->agent;
    LIMIT(agent, "{'startsPerMinute':1}");
    assert_status(http_put(agent, "/v1/queues/plain", "{'maxRunning':1}"), 200);
    assert_status(http_put(agent, "/v1/queues/plain", "{'maxRunning':0}"), 200);
    stack_shift_clock(stack, 31 * CLOCK_DAY);
    WAIT_UNTIL(sql_int(stack, "SELECT count(*) FROM queues") == 1);

    submit_many(agent, 2);
    const char *turn = api_claim_one(agent, "default");
    assert_int_equal(claim_count(agent), 0);
    assert_true(api_metric(stack, "restante_queues_held_back{reason=\"rate_limit\"}") == 1);
    assert_true(api_metric(stack, "restante_oldest_ready_turn_seconds") == 0);
    assert_status(api_lease(agent, turn, "release", "{'pauseQueueSeconds':60}"), 200);
    stack_shift_clock(stack, 0);
    assert_int_equal(claim_count(agent), 1);

    struct http_call *call = start_waiting(agent);
    LIMIT(agent, "{'startsPerMinute':6000}");
    finish_waiting(call);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(a_limit_that_is_absent_stays_and_zero_removes_it),
        STACK_TEST(a_new_limit_counts_what_already_runs_and_a_higher_one_wakes_a_claim),
        STACK_TEST(a_hold_counts_on_its_own_queue_after_the_conversation_has_moved),
        STACK_TEST(a_late_extend_may_go_above_the_limit),
        STACK_TEST(one_pause_stops_every_runner_and_all_resume_by_themselves),
        STACK_TEST(a_pause_is_never_shortened_except_by_an_operator),
        STACK_TEST(what_a_limit_holds_back_says_so),
        STACK_TEST(limits_outlast_the_purge_and_a_clock_that_was_ahead),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
