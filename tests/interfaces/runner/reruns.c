/* However often a program is run again, its reader ends with the text of a run that never crashed.
 */
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "interfaces/runner/scene.h"

/* `crash` kills the runner, the first time that each place is reached. The pause lets what was
 * printed reach the server. `slowly` prints in many chunks on the first run, and later in one. */
#define TOOLS                                                                             \
    "cd $0; crash() { [ -e crashed-$1 ] && return; : >crashed-$1; sleep 0.15; "           \
    "kill -9 $(cat runner); sleep 100; }; "                                               \
    "slowly() { for part; do printf \"$part\"; [ -e crashed-1 ] || sleep 0.07; done; }; " \
    "export -f crash slowly; "

static const char *read_through_crashes(const char *script, int crashes)
{
    const struct caller agent = scene_prepare(scene_stack());
    const char *id = CLI(agent, "submit", "c", "x", "--max-retries", "20");
    const struct process reader = CLI_START(agent, "follow", id);
    script = scratch_text(TOOLS "until [ -s runner ]; do sleep 0.01; done; %s", script);
    struct process work;
    for (int run = 0; run <= crashes; run++) {
        files_write(scene_file("runner"), "");
        work = START_WORK_IN("bash", agent, script, "--stream", "--lease", "1");
        files_write(scene_file("runner"), scratch_text("%d", work.pid));
        if (run < crashes)
            assert_int_equal(process_finish(work).status, 128 + SIGKILL);
    }
    const char *text = assert_exit(process_finish(reader), 0);
    kill(work.pid, SIGTERM);
    assert_exit(process_finish(work), 0);
    assert_string_equal(CLI(agent, "follow", id), text);
    return text;
}

static void text_is_exact_wherever_it_was_cut_and_the_runner_was_killed(UNIT_STATE)
{
    assert_string_equal(
        read_through_crashes(
            "slowly 'Lo' 'ok\\303' '\\251\\n\\n' 'A: '; "
            "restante step a -- bash -c 'echo a >>log; slowly o ne'; slowly ' and' ' '; crash 1;"
            "restante step b -- bash -c 'printf tw; crash 2; echo o';"
            "restante step c -- echo three | tr a-z A-Z; restante sleep z 0.01; echo; crash 3;"
            "restante step bad -- sh -c 'echo void; sleep 0.1; false'; cat log",
            3),
        "Looké\n\nA: one and two\nTHREE\n\na");
}

static void text_with_a_time_in_it_is_there_once(UNIT_STATE)
{
    const char *text = read_through_crashes(
        "echo \"run $$\"; restante step a -- echo one; printf \"at $$: \"; "
        "restante step b -- echo two; crash 1; echo $(restante step c -- echo three); "
        "restante sleep z 0.01; echo end",
        1);
    const long first = strtol(text + strlen("run "), NULL, 10);
    assert_string_equal(text, scratch_text("run %ld\none\nat %ld: two\nthree\nend", first, first));
}

static void of_steps_side_by_side_only_the_unfinished_are_taken_back(UNIT_STATE)
{
    const char *text = read_through_crashes(
        "echo start;"
        "restante step slow -- bash -c 'echo slow; touch began; until [ -e done ]; do sleep 0.02; "
        "done; crash 1; echo slower' &"
        "until [ -e began ]; do sleep 0.02; done; echo between; restante step quick -- echo quick;"
        "touch done; wait; echo end",
        1);
    assert_string_equal(text, "start\nbetween\nquick\nslow\nslower\nend");
}

static void a_filter_on_the_programs_stdout_repeats_nothing(UNIT_STATE)
{
    assert_string_equal(read_through_crashes("exec > >(cat); echo a; restante step b -- echo b;"
                                             "sleep 0.1; restante step c -- echo c; crash 1;"
                                             "restante sleep z 0.01; echo d",
                                             1),
                        "a\nb\nc\nd");
}

/* Its own waiting claim takes the turn. With a recorded step, that is a new run. */
static void a_runner_that_was_paused_past_its_lease_repeats_nothing(UNIT_STATE)
{
    for (int has_step = 0; has_step <= 1; has_step++) {
        const struct caller agent = scene_prepare(scene_stack());
        const char *id = api_submit(agent, "c", "1");
        const struct process reader = CLI_START(agent, "follow", id);
        const struct process work =
            START_WORK(agent,
                       scratch_text("echo >>$0/runs; restante append item; %s echo a; restante "
                                    "step b -- sh -c 'echo b; " HELD "echo c' $0",
                                    has_step ? "restante step a --" : ""),
                       "--stream", "--lease", "1", "--jobs", "2");
        WAIT_UNTIL(cli_file_has(reader.out_file, "b"));
        kill(work.pid, SIGSTOP);
        WAIT_UNTIL(json_int(api_item(agent, id), "attempt") == 2 &&
                   strcmp(api_state(agent, id), "running") == 0);
        kill(work.pid, SIGCONT);
        WAIT_UNTIL(cli_file_has(work.err_file, "goes on") || cli_file_has(work.out_file, "lost"));
        files_write(scene_file("go"), "");
        assert_string_equal(assert_exit(process_finish(reader), 0), "a\nb\nc");
        assert_string_equal(CLI(agent, "transcript", "c"), "\"item\"");
        assert_string_equal(files_read("%s", scene_file("runs")), has_step ? "\n\n" : "\n");
        kill(work.pid, SIGTERM);
        assert_exit(process_finish(work), 0);
    }
}

static void more_chunks_than_a_claim_has_hashes_of_are_not_repeated(UNIT_STATE)
{
    const struct caller agent = scene_prepare(scene_stack());
    const char *id = api_submit(agent, "c", "1"), *turn = api_claim_one(agent, "default");
    const char *chunks = scratch_repeat(",\"x\\n\"", 500) + 1;
    for (int i = 0; i < 21; i++)
        assert_status(api_lease(agent, turn, "output", "{'chunks':[%s]}", chunks), 200);
    assert_status(api_lease(agent, turn, "steps", "{'name':'s'}"), 200);
    assert_status(api_lease(agent, turn, "release", "{}"), 200);
    WORK(agent, "yes x | head -n 10500; restante step s -- false; echo x", "--stream", "--count",
         "1");
    assert_string_equal(CLI_RUN(agent, "follow", id).out, scratch_repeat("x\n", 10501));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(text_is_exact_wherever_it_was_cut_and_the_runner_was_killed),
        STACK_TEST(text_with_a_time_in_it_is_there_once),
        STACK_TEST(of_steps_side_by_side_only_the_unfinished_are_taken_back),
        STACK_TEST(a_filter_on_the_programs_stdout_repeats_nothing),
        STACK_TEST(a_runner_that_was_paused_past_its_lease_repeats_nothing),
        STACK_TEST(more_chunks_than_a_claim_has_hashes_of_are_not_repeated),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
