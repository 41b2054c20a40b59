/* A process hangs inside a commit, and so holds the write lock. */
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "promises/drills/disk.h"
#include "promises/drills/drill.h"
#include "support/files.h"

#define WATCHDOG_PERIOD 400

static int listen_as_systemd(const char *name)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    const int length = snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "%s", name);
    const int notices = socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    const size_t size = offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length;
    assert_int_equal(bind(notices, (struct sockaddr *)&address, (socklen_t)size), 0);
    return notices;
}

/* Waits one period, and tells whether the watchdog was fed in it. */
static bool is_fed(int notices)
{
    http_idle(WATCHDOG_PERIOD);
    bool fed = false;
    char notice[256];
    for (ssize_t size; (size = read(notices, notice, sizeof notice)) > 0;)
        fed |= memmem(notice, (size_t)size, "WATCHDOG=1", strlen("WATCHDOG=1")) != NULL;
    return fed;
}

/* A second sweeper on the stack's store, since `serve` keeps no watchdog. */
static struct process start_watched_sweeper(const struct stack *stack, const struct disk *disk,
                                            const char *socket_name)
{
    const char *folder = files_temp_folder();
    return process_start((struct process_plan){
        .arguments = STRINGS(files_built("restante-sweeper"), "--set",
                             scratch_text("store.path=%s/restante.db", stack->dir), "--set",
                             scratch_text("bus.socket=%s/bus", folder), "--set",
                             scratch_text("metrics.file=%s/prom", folder), "--set",
                             "sweep.interval-seconds=0.05"),
        .environment = STRINGS(disk->environment[0], disk->environment[1], disk->environment[2],
                               scratch_text("NOTIFY_SOCKET=@%s", socket_name),
                               scratch_text("WATCHDOG_USEC=%d", WATCHDOG_PERIOD * 1000)),
    });
}

static void a_sweeper_that_hangs_with_the_write_lock_starves_its_watchdog(UNIT_STATE)
{
    struct stack *stack = stack_start(STRINGS("store.busy-seconds=0.5"));
    stack_allow_log(stack, "store");
    const struct disk disk = disk_new();
    const char *socket_name = scratch_text("restante-drill-%d", getpid());
    const int notices = listen_as_systemd(socket_name);
    const struct process sweeper = start_watched_sweeper(stack, &disk, socket_name);
    drill_check_healthy(stack);
    WAIT_UNTIL(is_fed(notices));
    WAIT_UNTIL(is_fed(notices));
    const char *message = api_send(stack->agent, "task:1", "1");

    disk_set(&disk, DISK_SYNCS_HANG);
    struct reply reply;
    WAIT_UNTIL((reply = drill_send(stack)).status != 201);
    assert_refused(reply, 503, "store_unavailable");
    drill_check_reads(stack, message);
    WAIT_UNTIL(!is_fed(notices));

    drill_kill(sweeper.pid); /* as systemd now would */
    process_finish(sweeper);
    close(notices);
    drill_check_healthy(stack);
}

static void a_worker_that_hangs_with_the_write_lock_is_replaced_and_a_retry_is_safe(UNIT_STATE)
{
    const struct disk disk = disk_new();
    struct stack *stack = stack_start_with(
        (struct stack_plan){.environment = disk.environment,
                            .settings = STRINGS("pool.workers=1", "pool.hang-seconds=2")});
    stack_allow_log(stack, "store");
    drill_check_healthy(stack);
    static const char send[] = "{\"to\":\"task:1\",\"payload\":1,\"idempotencyKey\":\"k\"}";

    disk_set(&disk, DISK_SYNCS_HANG);
    assert_refused(http_post(stack->agent, "/v1/messages", send), 503, "unavailable");
    disk_set(&disk, DISK_SOUND);
    drill_check_healthy(stack);
    assert_in_range(http_post(stack->agent, "/v1/messages", send).status, 200, 201);
    assert_reply(http_get(stack->agent, "/v1/mailboxes/task:1"), 200, "{'queued':1}");
}

/* With no sweep and no metrics to write, the one worker is the only process that syncs. */
static struct stack *start_lone_writer(const struct disk *disk)
{
    struct stack *stack = stack_start_with((struct stack_plan){
        .environment = disk->environment,
        .settings = STRINGS("pool.workers=1", "pool.hang-seconds=600", "store.busy-seconds=0.5",
                            "stream.heartbeat-seconds=0.05", "sweep.interval-seconds=3600",
                            "metrics.interval-seconds=3600")});
    stack_allow_log(stack, "store");
    WAIT_UNTIL(api_metric(stack, "restante_last_sweep_timestamp_seconds") > 0);
    return stack;
}

static void await_heartbeats(struct sse *stream)
{
    struct sse_frame frame;
    while (sse_poll(stream, &frame, 0))
        continue;
    for (int i = 0; i < 4; i++)
        assert_true(sse_poll(stream, &frame, PATIENCE));
}

static void heartbeats_and_reads_go_on_while_a_sync_hangs(UNIT_STATE)
{
    const struct disk disk = disk_new();
    const struct stack *stack = start_lone_writer(&disk);
    const char *message = api_send(stack->agent, "task:1", "1");
    struct sse view = sse_open(stack->agent, "/v1/view/events", NULL);

    disk_set(&disk, DISK_SYNCS_HANG);
    struct http_call *hanging =
        http_start_post(stack->agent, "/v1/messages", "{'to':'task:2','payload':2}");
    WAIT_UNTIL(disk_has_hung(&disk));
    await_heartbeats(&view);
    assert_status(http_get(stack->agent, "/healthz"), 200);
    assert_string_equal(api_state(stack->agent, message), "queued");
    assert_refused(drill_send(stack), 503, "store_unavailable");
    await_heartbeats(&view);
    assert_false(http_done(hanging));

    disk_set(&disk, DISK_SOUND);
    assert_status(http_finish(hanging), 201);
    drill_check_healthy(stack);
    assert_lacks(stack_log(stack), "restarting it");
}

static void a_receiver_that_leaves_during_its_commit_costs_the_message_no_attempt(UNIT_STATE)
{
    const struct disk disk = disk_new();
    const struct stack *stack = start_lone_writer(&disk);
    const char *message = api_send(stack->agent, "task:1", "1");
    struct sse view = sse_open(stack->agent, "/v1/view/events", NULL);

    disk_set(&disk, DISK_SYNCS_HANG);
    struct http_call *leaving =
        http_start_post(stack->agent, "/v1/mailboxes/task:1/receive", "{'leaseSeconds':3600}");
    WAIT_UNTIL(disk_has_hung(&disk));
    http_abandon(leaving);
    await_heartbeats(&view);

    disk_set(&disk, DISK_SOUND);
    sse_await(&view, "message.released");
    assert_json(json_at(api_receive(stack->agent, "task:1", "{}"), "messages.0"),
                "{'id':'%s','attempt':1}", message);
}

/* Once the sync has ended the disk fails, so a second commit could deliver nothing. */
static void a_message_reaches_a_waiting_receiver_in_the_commit_that_stores_it(UNIT_STATE)
{
    const struct disk disk = disk_new();
    const struct stack *stack = start_lone_writer(&disk);
    struct http_call *receive =
        http_start_post(stack->agent, "/v1/mailboxes/task:1/receive", "{'waitSeconds':300}");
    WAIT_UNTIL(json_matches(api_mailbox(stack->agent, "task:1"), "{\"live\":true}"));

    disk_set(&disk, DISK_SYNCS_HANG);
    struct http_call *send =
        http_start_post(stack->agent, "/v1/messages", "{'to':'task:1','payload':1}");
    WAIT_UNTIL(disk_has_hung(&disk));
    disk_set(&disk, DISK_FULL);
    assert_status(http_finish(send), 201);
    assert_reply(http_finish(receive), 200, "{'messages':[{'payload':1}]}");
    disk_set(&disk, DISK_SOUND);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(a_sweeper_that_hangs_with_the_write_lock_starves_its_watchdog),
        STACK_TEST(a_worker_that_hangs_with_the_write_lock_is_replaced_and_a_retry_is_safe),
        STACK_TEST(heartbeats_and_reads_go_on_while_a_sync_hangs),
        STACK_TEST(a_receiver_that_leaves_during_its_commit_costs_the_message_no_attempt),
        STACK_TEST(a_message_reaches_a_waiting_receiver_in_the_commit_that_stores_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
