/* Nothing that a stopped command started runs beside the next turn or attempt. */
#include <signal.h>

#include "interfaces/runner/scene.h"

/* The first run goes on past this. A later one says whether the first one's agent is still there.
 */
#define LATER_RUNS_LOOK \
    "mkdir $0/first 2>&- || { [ -d /proc/$(cat $0/pid) ] && echo beside || echo alone; exit; }; "
#define AGENT "sh -c \"$(cat $0/agent)\" $0 >$0/out 2>&1"
#define AWAIT_AGENT "until [ -s $0/pid ]; do sleep 0.02; done; "

#define SLOW_TO_STOP "trap 'sleep 0.3; echo tidied >$0/tidied; exit' TERM; " HELD
#define DEAF "trap '' TERM; " HELD

static const char *const escapes[] = {
    LATER_RUNS_LOOK "timeout 60 " AGENT "; echo ok",     /* a process group of its own */
    LATER_RUNS_LOOK "(setsid " AGENT " &); sleep 60; :", /* an orphan in a session of its own */
};

static struct caller prepare(const char *agent_script)
{
    const struct caller agent = scene_prepare(scene_stack());
    files_write(scene_file("agent"), agent_script);
    return agent;
}

static void assert_ran_alone(struct caller agent, const char *id)
{
    assert_json(api_item(agent, id), "{'state':'completed','result':'alone'}");
}

static void a_timeout_stops_every_descendant_before_the_next_turn(UNIT_STATE)
{
    for (size_t i = 0; i < sizeof escapes / sizeof *escapes; i++) {
        const struct caller agent = prepare(SLOW_TO_STOP);
        CLI(agent, "submit", "c", "x", "--max-retries", "0");
        const char *second = api_submit(agent, "c", "2");
        const struct process work = START_WORK(agent, escapes[i], "--timeout", "3", "--count", "1");
        scene_await_pid("pid");
        WORK(agent, escapes[i], "--count", "1");
        assert_contains(assert_exit(process_finish(work), 0), "dead: stopped by --timeout");
        assert_ran_alone(agent, second);
    }
}

static void cancel_beside_a_second_runner(const char *agent_script, const char *script,
                                          const char *lease)
{
    const struct caller agent = prepare(agent_script);
    const char *first = api_submit(agent, "c", "1"), *second = api_submit(agent, "c", "2");
    const struct process work = START_WORK(agent, script, "--lease", lease, "--count", "1");
    scene_await_pid("pid");
    CLI(agent, "cancel", first);
    WORK(agent, script, "--count", "1");
    assert_contains(assert_exit(process_finish(work), 0), "cancelled");
    assert_ran_alone(agent, second);
}

static void a_cancellation_stops_every_descendant_and_lets_it_tidy_up(UNIT_STATE)
{
    for (size_t i = 0; i < sizeof escapes / sizeof *escapes; i++) {
        cancel_beside_a_second_runner(SLOW_TO_STOP, escapes[i], "60");
        assert_true(cli_file_has(scene_file("tidied"), "tidied"));
    }
}

static void a_cancelled_command_that_ignores_sigterm_is_killed_before_its_lease_lapses(UNIT_STATE)
{
    cancel_beside_a_second_runner(DEAF, LATER_RUNS_LOOK "sh -c \"$(cat $0/agent)\" $0; :", "6");
}

static void no_descendant_outlives_a_killed_runner(UNIT_STATE)
{
    static const char *const scripts[] = {
        LATER_RUNS_LOOK "echo $RESTANTE_RECORD >$0/record; " AGENT "; echo ok",
        LATER_RUNS_LOOK "echo $RESTANTE_RECORD >$0/record; setsid " AGENT "; echo ok",
    };

    for (size_t i = 0; i < sizeof scripts / sizeof *scripts; i++) {
        const struct caller agent = prepare(i == 0 ? HELD : DEAF);
        const char *id = api_submit(agent, "c", "1");
        const struct process work = START_WORK(agent, scripts[i], "--lease", "4");
        scene_await_pid("pid");
        kill(work.pid, SIGKILL);
        process_finish(work);
        WORK(agent, scripts[i], "--count", "1");
        assert_ran_alone(agent, id);
        const struct bytes record = bytes_trim(bytes_of(files_read("%s", scene_file("record"))));
        WAIT_UNTIL(!files_read("%s", scratch_copy(record)));
    }
}

static void what_a_failed_command_left_is_stopped_before_the_retry(UNIT_STATE)
{
    static const char *const endings[] = {"exit 1", "kill -9 $$", "exit 75", "restante release"};

    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        const struct caller agent = prepare(SLOW_TO_STOP);
        const char *id = api_submit(agent, "c", "1");
        WORK(agent,
             scratch_text(LATER_RUNS_LOOK "setsid " AGENT " & " AWAIT_AGENT "%s", endings[i]),
             "--count", "2");
        assert_ran_alone(agent, id);
    }
}

static void stopping_one_job_spares_the_others_and_earlier_daemons(UNIT_STATE)
{
    const struct caller agent = prepare(HELD);
    api_submit(agent, "daemon", "1");
    const struct process work = START_WORK(agent,
                                           "c=$RESTANTE_CONVERSATION_ID; [ $c = daemon ] && "
                                           "{ setsid " AGENT " & exit; }; echo $$ >$0/$c; "
                                           "until [ -e $0/go -o ! -d $0 ]; do sleep 0.02; done",
                                           "--jobs", "2", "--count", "3");
    const pid_t daemon = scene_await_pid("pid");
    const char *stopped = api_submit(agent, "a", "1"), *spared = api_submit(agent, "b", "1");
    scene_await_pid("a");
    scene_await_pid("b");
    CLI(agent, "cancel", stopped);
    WAIT_UNTIL(cli_file_has(work.out_file, "cancelled"));
    assert_true(process_alive(daemon));
    files_write(scene_file("go"), "");
    assert_contains(assert_exit(process_finish(work), 0), scratch_text("%s completed", spared));
}

static void a_guardian_has_its_own_name_and_takes_the_command_with_it(UNIT_STATE)
{
    const struct caller agent = prepare(HELD);
    api_submit(agent, "c", "1");
    const struct process work = START_WORK(agent, AGENT "; echo ok", "--count", "1");
    const pid_t grandchild = scene_await_pid("pid"), guardian = process_children(work.pid).at[0];
    assert_true(guardian > 0);
    WAIT_UNTIL(cli_file_has(scratch_text("/proc/%d/cmdline", guardian), "guardian"));
    assert_string_equal(files_read("/proc/%d/comm", guardian), "guardian\n");
    kill(guardian, SIGKILL);
    assert_contains(assert_exit(process_finish(work), 0), "failed: killed by signal 9");
    WAIT_UNTIL(!process_alive(grandchild));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(a_timeout_stops_every_descendant_before_the_next_turn),
        STACK_TEST(a_cancellation_stops_every_descendant_and_lets_it_tidy_up),
        STACK_TEST(a_cancelled_command_that_ignores_sigterm_is_killed_before_its_lease_lapses),
        STACK_TEST(no_descendant_outlives_a_killed_runner),
        STACK_TEST(what_a_failed_command_left_is_stopped_before_the_retry),
        STACK_TEST(stopping_one_job_spares_the_others_and_earlier_daemons),
        STACK_TEST(a_guardian_has_its_own_name_and_takes_the_command_with_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
