/* A second sweeper on a stack's store: one that crashes in a fan-out, and one that competes. */
#include <signal.h>
#include <unistd.h>

#include "support/api.h"
#include "support/files.h"
#include "support/sql.h"

enum {
    MEMBERS = 3,
    CONTESTED = 200,
};

/* Its bus and its metrics file are in `folder`. */
static struct process start_sweeper(const struct stack *stack, const char *folder,
                                    const char *const *environment)
{
    return process_start((struct process_plan){
        STRINGS(files_built("restante-sweeper"), "--set",
                scratch_text("store.path=%s/restante.db", stack->dir), "--set",
                scratch_text("bus.socket=%s/bus.sock", folder), "--set",
                scratch_text("metrics.file=%s/restante.prom", folder), "--set",
                "sweep.interval-seconds=0.01", "--set", "mailbox.presence-seconds=3600"),
        .environment = environment});
}

static void make_live_team(struct caller agent)
{
    api_put_team(agent, "team:1", "{'members':['m0','m1','m2','away']}");
    for (int i = 0; i < MEMBERS; i++)
        api_receive(agent, scratch_text("m%d", i), "{}");
}

static void assert_sound(const struct stack *stack)
{
    const struct process_outcome check = process_run(
        (struct process_plan){.arguments = STRINGS(files_built("restante"), "check", "--db",
                                                   scratch_text("%s/restante.db", stack->dir))});
    if (check.status != 0)
        unit_fail(UNIT_HERE, "%s%s", check.out, check.err);
}

/* The stack's own sweeper never comes to it, so the fan-out is left to the one that crashes. */
static void a_crash_at_any_write_of_a_fan_out_leaves_every_live_member_a_copy_or_none(UNIT_STATE)
{
    stack_skip_on_postgresql();
    const struct stack *stack =
        stack_start(STRINGS("sweep.interval-seconds=86400", "mailbox.presence-seconds=3600"));
    WAIT_UNTIL(api_metric(stack, "restante_last_sweep_timestamp_seconds") > 0);
    make_live_team(stack->agent);
    const char *id = api_mail(stack->agent, "'to':'team:1','payload':1,'delaySeconds':0.2");
    http_idle(200);

    /* LD_PRELOAD splits at spaces, which the build folder's name may have. */
    const char *folder = files_temp_folder(), *library = scratch_text("%s/crash_at.so", folder);
    assert_int_equal(symlink(files_built("tests/support/crash_at.so"), library), 0);
    int crashes = 0;
    for (int64_t copies = 0; copies < MEMBERS;) {
        assert_true(++crashes < 500);
        const char *const *environment =
            STRINGS(scratch_text("LD_PRELOAD=%s", library), scratch_text("CRASH_AT=%d", crashes),
                    "ASAN_OPTIONS=abort_on_error=1:verify_asan_link_order=0");
        assert_int_equal(process_finish(start_sweeper(stack, folder, environment)).status,
                         128 + SIGKILL);
        copies = sql_int(stack, "SELECT count(*) FROM items WHERE origin_id IS NOT NULL");
        assert_true(copies == 0 || copies == MEMBERS);
        assert_json(api_item(stack->agent, id), "{'state':'%s'}", copies ? "handled" : "queued");
    }
    /* Each copy is a row and an event at the least, and then the commit writes its pages. */
    assert_true(crashes > 4 * MEMBERS);

    for (int i = 0; i < MEMBERS; i++)
        assert_json(api_receive(stack->agent, scratch_text("m%d", i), "{}"), "{'messages':[{}]}");
    assert_sound(stack);
}

static void assert_each_once(struct caller agent, const char *address, const char *field)
{
    const struct json_items mail =
        json_items(api_receive(agent, address, "{'max':500}"), "messages");
    assert_int_equal(mail.count, CONTESTED);
    for (size_t i = 0; i < mail.count; i++) {
        const char *value = json_at(mail.at[i], field);
        for (size_t earlier = 0; earlier < i; earlier++)
            assert_string_not_equal(value, json_at(mail.at[earlier], field));
    }
}

/* Deadlines fall every 5 ms for a second, and each sweeper passes every 10. */
static void two_sweepers_at_once_deliver_nothing_twice(UNIT_STATE)
{
    const struct stack *stack = stack_start(STRINGS(
        "sweep.interval-seconds=0.01", "mailbox.presence-seconds=3600", "mailbox.max-queued=1000"));
    const struct caller agent = stack->agent;
    make_live_team(agent);
    const char *folder = files_temp_folder();
    const struct process rival = start_sweeper(stack, folder, NULL);
    WAIT_UNTIL(files_read("%s/restante.prom", folder));

    const char *batch = "";
    for (int i = 1; i <= CONTESTED; i++)
        batch = json_format("%s%s{'to':'team:1','payload':%d,'delaySeconds':%g},"
                            "{'to':'nobody','payload':0,'replyTo':'r','ttlSeconds':%g}",
                            batch, i > 1 ? "," : "", i, i * 0.005, i * 0.005);
    assert_status(http_post(agent, "/v1/messages/batch", "{'messages':[%s]}", batch), 201);
    WAIT_UNTIL(json_int(api_mailbox(agent, "team:1"), "queued") == 0 &&
               json_int(api_mailbox(agent, "nobody"), "queued") == 0);
    kill(rival.pid, SIGTERM);
    const struct process_outcome outcome = process_finish(rival);
    assert_int_equal(outcome.status, 0);
    assert_lacks(outcome.err, "error");

    for (int i = 0; i < MEMBERS; i++)
        assert_each_once(agent, scratch_text("m%d", i), "payload");
    assert_each_once(agent, "r", "inReplyTo");
    assert_int_equal(api_metric(stack, "supacloud_mailbox_expired_total"), CONTESTED);
    assert_int_equal(api_metric(stack, "supacloud_mailbox_fanout_size_count"), CONTESTED);
    assert_sound(stack);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(a_crash_at_any_write_of_a_fan_out_leaves_every_live_member_a_copy_or_none),
        STACK_TEST(two_sweepers_at_once_deliver_nothing_twice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
