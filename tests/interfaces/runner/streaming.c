/* `restante work --stream` at one end, and `restante follow` at the other. */
#include <signal.h>
#include <string.h>

#include "interfaces/runner/scene.h"

static void output_is_seen_while_the_command_runs_and_no_character_is_split(UNIT_STATE)
{
    const struct caller agent = scene_prepare(scene_stack());
    const struct process reader = CLI_START(agent, "submit", "c", "x", "--follow");
    const struct process work =
        START_WORK(agent, "printf 'caf\\303'; " HELD "printf '\\251 \\377\\033 \\342\\202'",
                   "--stream", "--count", "1");
    WAIT_UNTIL(cli_file_has(reader.out_file, "caf"));
    assert_string_equal(files_read("%s", reader.out_file), "caf");
    files_write(scene_file("go"), "");
    assert_string_equal(assert_exit(process_finish(reader), 0), "café \uFFFD\\u001b \uFFFD\uFFFD");
    assert_exit(process_finish(work), 0);
}

static void a_reader_ends_with_the_text_of_the_runner_that_took_over(UNIT_STATE)
{
    const struct caller agent = scene_prepare(scene_stack());
    const char *id = api_submit(agent, "c", "1");
    const struct process to_file = CLI_START(agent, "follow", id);
    const struct process to_pipe =
        process_start(cli_script(agent, scratch_text("restante follow %s | cat", id)));
    const struct process as_json = CLI_START(agent, "follow", id, "--json");
    const struct process first =
        START_WORK(agent, "printf 'a long first try'; " HELD, "--stream", "--lease", "1");
    WAIT_UNTIL(cli_file_has(to_file.out_file, "try") && cli_file_has(to_pipe.out_file, "try") &&
               cli_file_has(as_json.out_file, "try"));
    kill(first.pid, SIGKILL);
    process_finish(first);
    WORK(agent, "echo second", "--stream", "--count", "1");

    assert_string_equal(assert_exit(process_finish(to_file), 0), "second");
    assert_string_equal(assert_exit_saying(process_finish(to_pipe), 0, "starts over"),
                        "a long first try\nsecond");
    assert_contains(assert_exit(process_finish(as_json), 0),
                    "{\"type\":\"reset\",\"data\":{\"keep\":0}}");
}

static void a_restart_of_the_pool_loses_and_repeats_nothing(UNIT_STATE)
{
    struct stack *stack = stack_start(NULL);
    stack_allow_log(stack, "restanted");
    stack_allow_log(stack, "upstream");
    const struct caller agent = scene_prepare(stack);
    const struct process reader = CLI_START(agent, "submit", "c", "x", "--follow");
    const struct process work = START_WORK(agent,
                                           "n=0; until [ -e $0/go -o ! -d $0 ]; do n=$((n+1)); "
                                           "echo $n; sleep 0.01; done; echo $n >$0/last",
                                           "--stream", "--text", "--count", "1");
    WAIT_UNTIL(cli_file_has(reader.out_file, "\n5\n"));
    cli_restart(stack, STACK_POOL, SIGKILL);
    files_write(scene_file("go"), "");
    assert_exit(process_finish(work), 0);
    const char *expected = "1";
    for (int n = 2, last = scene_await_pid("last"); n <= last; n++)
        expected = scratch_text("%s\n%d", expected, n);
    const struct process_outcome read = process_finish(reader);
    assert_string_equal(assert_exit(read, 0), expected);
    assert_null(strstr(read.err, "also has a result"));
}

static void an_interrupted_command_holds_its_conversation_until_it_is_gone(UNIT_STATE)
{
    const struct caller agent = scene_prepare(scene_stack());
    const char *id = api_submit(agent, "c", "1");
    const struct process work =
        START_WORK(agent, "trap 'echo 1 >$0/told' TERM; printf partial; " HELD, "--stream",
                   "--lease", "2", "--count", "1");
    const struct process reader = CLI_START(agent, "follow", id);
    WAIT_UNTIL(cli_file_has(reader.out_file, "partial"));
    assert_exit_saying(CLI_RUN(agent, "submit", "c", "x", "--if-busy", "reject"), 5, "busy");
    const char *next =
        assert_exit_saying(CLI_RUN(agent, "submit", "c", "x", "--if-busy", "Interrupt"), 0,
                           scratch_text("interrupted %s", id));
    assert_string_equal(assert_exit_saying(process_finish(reader), 5, "cancelled"), "partial");

    scene_await_pid("told");
    assert_json(api_claim(agent, "default", "{'waitSeconds':2.5}"), "{'turns':[]}");
    assert_true(process_alive(scene_await_pid("pid")));
    files_write(scene_file("go"), "");
    assert_contains(assert_exit(process_finish(work), 0), "cancelled");
    WORK(agent, "restante recall interrupted", "--until-empty");
    assert_json(api_item(agent, next), "{'result':'%s'}", id);
}

static void output_too_long_for_a_result_is_kept_if_it_was_streamed(UNIT_STATE)
{
    const struct caller agent = scene_prepare(scene_stack());
    const char *id = api_submit(agent, "c", "1");
    WORK(agent, "yes €€€€€€€€€ | head -n 50000", "--stream", "--count", "1");
    assert_json(api_item(agent, id), "{'state':'completed','result':null}");
    assert_string_equal(CLI_RUN(agent, "follow", id).out, scratch_repeat("€€€€€€€€€\n", 50000));

    id = api_submit(agent, "c", "1");
    assert_exit_saying(
        process_finish(START_WORK(agent, "head -c 1500000 /dev/zero", "--stream", "--count", "1")),
        0, "going on without streaming");
    assert_string_equal(api_state(agent, id), "dead");
}

static void over_a_quota_the_turn_completes_without_streaming(UNIT_STATE)
{
    const struct caller agent = scene_prepare(scene_stack());
    const char *id = api_submit(agent, "c", "1");
    assert_status(http_put(scene_stack()->admin,
                           scratch_text("/administration/workspaces/%s", agent.workspace),
                           "{'maxBytes':1}"),
                  200);
    assert_exit_saying(process_finish(START_WORK(agent, "echo whole", "--stream", "--count", "1")),
                       0, "going on without streaming");
    assert_string_equal(CLI(agent, "follow", id), "whole");
}

static void follow_ends_as_a_wait_does(UNIT_STATE)
{
    const struct caller agent = scene_prepare(scene_stack());
    const char *id = CLI(agent, "submit", "c", "x", "--max-retries", "0");
    assert_exit_saying(CLI_RUN(agent, "follow", id, "--timeout", "0.1"), 8, "not been seen to end");
    WORK(agent, "echo half; echo why >&2; exit 1", "--stream", "--count", "1");
    assert_string_equal(assert_exit_saying(CLI_RUN(agent, "follow", id), 1, "exit status 1: why"),
                        "half");

    id = api_submit(agent, "c", "1");
    WORK(agent, "echo unstreamed", "--count", "1");
    assert_string_equal(CLI(agent, "follow", id), "unstreamed");
    assert_exit(CLI_RUN(agent, "follow", "turn-999999"), 4);
    assert_exit_saying(CLI_RUN(agent, "follow", "msg-1"), 2, "not the id of a turn");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(output_is_seen_while_the_command_runs_and_no_character_is_split),
        STACK_TEST(a_reader_ends_with_the_text_of_the_runner_that_took_over),
        STACK_TEST(a_restart_of_the_pool_loses_and_repeats_nothing),
        STACK_TEST(an_interrupted_command_holds_its_conversation_until_it_is_gone),
        STACK_TEST(output_too_long_for_a_result_is_kept_if_it_was_streamed),
        STACK_TEST(over_a_quota_the_turn_completes_without_streaming),
        STACK_TEST(follow_ends_as_a_wait_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
