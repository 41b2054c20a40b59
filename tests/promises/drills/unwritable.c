/* The store can be read but not written: it is locked, its disk is full, or writes fail. */

#include "base/memory.h"
#include "promises/drills/disk.h"
#include "promises/drills/drill.h"
#include "support/footprint.h"
#include "support/sql.h"

#define BUSY_LIMIT 500

struct scene {
    struct stack *stack;
    struct feed_set feeds;
    const char *queued; /* waits in task:1 */
    const char *lease;
};

static struct scene begin(struct stack_plan plan)
{
    plan.settings = STRINGS("store.busy-seconds=0.5", "view.capability-recheck-seconds=0.1",
                            "stream.heartbeat-seconds=0.05", "view.durable-poll-seconds=0.1",
                            "metrics.interval-seconds=0.1");
    struct scene scene = {.stack = stack_start_with(plan)};
    const struct caller agent = scene.stack->agent;
    stack_allow_log(scene.stack, "store");
    drill_check_healthy(scene.stack);
    scene.feeds = feed_open_everywhere(scene.stack, agent);
    feed_check_live(&scene.feeds);
    scene.queued = api_send(agent, "task:1", "1");
    api_send(agent, "task:held", "1");
    scene.lease = json_at(api_receive(agent, "task:held", "{'leaseSeconds':3600}"), "messages.0");
    api_submit(agent, "chat", "1");
    return scene;
}

static struct http_call *start_keyed_send(const struct stack *stack)
{
    return http_start_post(stack->agent, "/v1/messages",
                           "{'to':'task:retried','payload':1,'idempotencyKey':'k'}");
}

/* All at once, since each may wait its whole time for the write lock. */
static void check_writes_are_refused(const struct scene *scene)
{
    const struct stack *stack = scene->stack;
    const struct caller agent = stack->agent;
    const char *ack = scratch_text("/v1/leases/%s/ack", json_text(scene->lease, "receipt"));
    const int64_t began = clock_steady();
    struct http_call *calls[] = {
        start_keyed_send(stack),
        http_start_post(agent, "/v1/conversations/other/turns", "{'payload':1}"),
        http_start_post(agent, "/v1/mailboxes/task:1/receive", "{}"),
        http_start_post(agent, "/v1/queues/default/claim", "{}"),
        http_start_post(agent, ack, "{}"),
        http_start_post(stack->admin, "/administration/tokens", "{'name':'n','role':'agent'}"),
        NULL,
    };
    for (struct http_call **call = calls; *call; call++)
        assert_refused(http_finish(*call), 503, "store_unavailable");
    assert_true(clock_steady() - began < BUSY_LIMIT + 10 * CLOCK_SECOND);
}

/* Gives a channel that was opened, during the fault, on a mailbox with mail waiting. */
static struct feed check_effect(struct scene *scene)
{
    const struct stack *stack = scene->stack;
    check_writes_are_refused(scene);
    drill_check_reads(stack, scene->queued);
    assert_status(drill_sign_in(stack), 200);
    drill_await_readiness(stack, 503, "{'store':false}");
    WAIT_UNTIL(json_matches(http_get(stack->admin, DRILL_STATUS).body,
                            json_format("{'connected':false,'connectionStatus':'READ_ONLY'}")));
    drill_await_metric(stack, "restante_store_writable", 0);
    assert_int_equal(api_metric(stack, "restante_store_up"), 1);

    struct feed late = {FEED_CHANNEL, .reader = stack->agent,
                        .path = "/v1/mailboxes/task:1/channel"};
    feed_connect(&late);
    assert_status(feed_try(&scene->feeds.at[FEED_VIEW]), 200);
    assert_status(feed_try(&scene->feeds.at[FEED_TAIL]), 200);
    http_idle(200);
    assert_int_equal(feed_count(&late, "message"), 0);
    assert_string_equal(api_state(stack->agent, scene->queued), "queued");
    return late;
}

static void check_recovery(struct scene *scene, struct feed *late)
{
    const struct stack *stack = scene->stack;
    assert_json(feed_await(late, scene->queued).data, "{'attempt':1}");
    drill_check_healthy(stack);
    drill_await_metric(stack, "restante_store_writable", 1);
    feed_check_live(&scene->feeds);
    api_ack(stack->agent, scene->lease);
    assert_in_range(http_finish(start_keyed_send(stack)).status, 200, 201);
    assert_reply(http_get(stack->agent, "/v1/mailboxes/task:retried"), 200, "{'queued':1}");
    assert_string_equal(sql_run(stack, "PRAGMA integrity_check"), "ok");
    assert_lacks(stack_log(stack), "restarting it");
}

static void a_held_lock_stops_writes_and_nothing_else(UNIT_STATE)
{
    struct scene scene = begin((struct stack_plan){0});
    sqlite3 *shell = drill_lock(scene.stack);
    struct feed late = check_effect(&scene);
    sqlite3_close(shell);
    check_recovery(&scene, &late);
}

static void a_write_that_waits_for_the_lock_stalls_no_read_and_no_heartbeat(UNIT_STATE)
{
    const struct stack *stack = stack_start(
        STRINGS("pool.workers=1", "store.busy-seconds=60", "stream.heartbeat-seconds=0.05"));
    const char *message = api_send(stack->agent, "task:1", "1");
    sqlite3 *shell = drill_lock(stack);
    struct http_call *waiting = start_keyed_send(stack);

    struct sse view = sse_open(stack->agent, "/v1/view/events", NULL);
    struct sse_frame frame;
    for (int i = 0; i < 4; i++)
        assert_true(sse_poll(&view, &frame, PATIENCE));
    assert_string_equal(api_state(stack->agent, message), "queued");
    assert_status(http_get(stack->admin, "/administration/tokens"), 200);
    assert_false(http_done(waiting));
    sqlite3_close(shell);
    assert_status(http_finish(waiting), 201);
}

static void a_token_that_is_unknown_or_has_ended_does_not_wait_for_the_lock(UNIT_STATE)
{
    const char *const calls[][2] = {
        {"/v1/messages", json_format("{'to':'task:1','payload':1}")},
        {"/v1/mailboxes/task:1/receive", json_format("{}")},
        {"/v1/conversations/c/turns", json_format("{'payload':1}")},
        {"/v1/batch", json_format("{'calls':[{'method':'POST','path':'/v1/queues/q/claim'}]}")},
    };

    const struct stack *stack = stack_start(STRINGS("store.busy-seconds=60"));
    struct caller unknown = stack->agent;
    unknown.token = "rs_0000000000000000000000000000000000000000000";
    const struct caller ended = api_token(stack, stack->agent, "'role':'agent'");
    assert_status(http_post(ended, "/v1/messages", "{'to':'task:1','payload':1}"), 201);
    assert_status(http_delete(stack->admin, "/administration/tokens/%s",
                              json_text(http_get(ended, "/v1/whoami").body, "id")),
                  204);
    assert_refused(http_post(ended, "/v1/messages", "{'to':'task:1','payload':1}"), 401,
                   "unauthenticated");

    sqlite3 *shell = drill_lock(stack);
    struct http_call *waiting = start_keyed_send(stack);
    const struct caller strangers[] = {unknown, ended, stack->nobody};
    for (size_t i = 0; i < COUNT_OF(strangers); i++) {
        for (size_t j = 0; j < COUNT_OF(calls); j++)
            assert_refused(http_post(strangers[i], calls[j][0], "%s", calls[j][1]), 401,
                           "unauthenticated");
    }
    assert_false(http_done(waiting));
    sqlite3_close(shell);
    assert_status(http_finish(waiting), 201);
}

/* The send brings the receive into its round, which then fails. */
static void a_send_that_fails_does_not_end_the_wait_of_its_receiver(UNIT_STATE)
{
    struct stack *stack =
        stack_start(STRINGS(STACK_NO_FALLBACKS, "pool.workers=1", "store.busy-seconds=0.2"));
    stack_allow_log(stack, "store");
    struct http_call *receive =
        http_start_post(stack->agent, "/v1/mailboxes/task:1/receive", "{'waitSeconds':300}");
    WAIT_UNTIL(json_matches(api_mailbox(stack->agent, "task:1"), "{\"live\":true}"));
    sqlite3 *shell = drill_lock(stack);
    assert_refused(http_post(stack->agent, "/v1/messages", "{'to':'task:1','payload':1}"), 503,
                   "store_unavailable");
    sqlite3_close(shell);
    drill_await_readiness(stack, 200, "{'store':true}");
    api_send(stack->agent, "task:1", "2");
    assert_reply(http_finish(receive), 200, "{'messages':[{'payload':2}]}");
}

/* Otherwise a host that a balancer had taken out for its /readyz would never be put back. */
static void with_no_client_writing_the_lock_and_its_end_are_still_noticed(UNIT_STATE)
{
    struct stack *stack = stack_start(STRINGS("store.busy-seconds=0.5"));
    stack_allow_log(stack, "store");
    drill_await_readiness(stack, 200, "{'store':true}");
    sqlite3 *shell = drill_lock(stack);
    drill_await_readiness(stack, 503, "{'store':false}");
    sqlite3_close(shell);
    drill_await_readiness(stack, 200, "{'store':true}");
}

static void run_with_fault(enum disk_fault fault)
{
    const struct disk disk = disk_new();
    struct scene scene = begin((struct stack_plan){.environment = disk.environment});
    disk_set(&disk, fault);
    struct feed late = check_effect(&scene);
    disk_set(&disk, DISK_SOUND);
    check_recovery(&scene, &late);
}

static void writes_that_find_no_space_fail_closed(UNIT_STATE)
{
    run_with_fault(DISK_FULL);
}

static void writes_that_get_an_io_error_fail_closed(UNIT_STATE)
{
    run_with_fault(DISK_WRITES_FAIL);
}

static void a_commit_that_cannot_be_synced_is_not_acknowledged(UNIT_STATE)
{
    run_with_fault(DISK_SYNCS_FAIL);
}

static void a_wait_on_a_turn_that_is_overdue_sleeps_until_it_can_be_settled(UNIT_STATE)
{
    const struct disk disk = disk_new();
    struct stack *stack = stack_start_with((struct stack_plan){.environment = disk.environment});
    stack_allow_log(stack, "store");
    const struct reply turn =
        http_post(stack->agent, "/v1/conversations/chat/turns", "{'payload':1,'ttlSeconds':1.5}");
    disk_set(&disk, DISK_FULL);
    const char *path = scratch_text("/v1/turns/%s?waitSeconds=300", json_text(turn.body, "id"));
    struct http_call *waiting = http_start(stack->agent, (struct http_request){.path = path});
    http_idle(1500);

    const int64_t before = footprint_of_workers(stack).cpu;
    http_idle(CLOCK_SECOND);
    assert_in_range(footprint_of_workers(stack).cpu - before, 0, CLOCK_SECOND / 4);
    disk_set(&disk, DISK_SOUND);
    assert_reply(http_finish(waiting), 200, "{'state':'expired'}");
}

/* With every sync failing, one sync would make the store unwritable and lose its counts. */
static void empty_receives_are_counted_and_keep_a_mailbox_live_without_a_sync(UNIT_STATE)
{
    const struct disk disk = disk_new();
    struct stack *stack = stack_start_with((struct stack_plan){
        .settings = STRINGS("sweep.interval-seconds=3600", "metrics.interval-seconds=3600",
                            "mailbox.presence-seconds=0.2"),
        .environment = disk.environment});
    api_receive(stack->agent, "task:1", "{}");
    WAIT_UNTIL(api_metric(stack, "restante_last_sweep_timestamp_seconds") > 0);
    WAIT_UNTIL(api_metric(stack, "supacloud_mailbox_drains_total") >= 1);
    const double before = api_metric(stack, "supacloud_mailbox_drains_total");

    const int64_t began = clock_wall();
    disk_set(&disk, DISK_SYNCS_FAIL);
    for (int i = 1; i <= 20; i++) {
        http_idle(i % 2 ? 30 : 0); /* long enough for its presence to need renewing */
        api_receive(stack->agent, "task:1", "{}");
    }
    assert_true(json_int(api_mailbox(stack->agent, "task:1"), "lastReceivedAt") > began + 200);
    WAIT_UNTIL(api_metric(stack, "supacloud_mailbox_drains_total") >= before + 20);
    assert_int_equal(api_metric(stack, "restante_store_writable"), 1);
    stack_allow_log(stack, "cannot be written");
    assert_refused(drill_send(stack), 503, "store_unavailable");
    disk_set(&disk, DISK_SOUND);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(a_held_lock_stops_writes_and_nothing_else),
        STACK_TEST(a_write_that_waits_for_the_lock_stalls_no_read_and_no_heartbeat),
        STACK_TEST(a_token_that_is_unknown_or_has_ended_does_not_wait_for_the_lock),
        STACK_TEST(a_send_that_fails_does_not_end_the_wait_of_its_receiver),
        STACK_TEST(with_no_client_writing_the_lock_and_its_end_are_still_noticed),
        STACK_TEST(writes_that_find_no_space_fail_closed),
        STACK_TEST(writes_that_get_an_io_error_fail_closed),
        STACK_TEST(a_commit_that_cannot_be_synced_is_not_acknowledged),
        STACK_TEST(a_wait_on_a_turn_that_is_overdue_sleeps_until_it_can_be_settled),
        STACK_TEST(empty_receives_are_counted_and_keep_a_mailbox_live_without_a_sync),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
