/* What `restante work` makes of a command's output, its errors and the outcome that it records. */
#include "interfaces/runner/scene.h"

static void output_that_passes_through_tee_is_always_the_result(UNIT_STATE)
{
    const struct caller agent = scene_prepare(scene_stack());
    const char *ids[50];
    for (int i = 0; i < 50; i++)
        ids[i] = api_submit(agent, scratch_text("c%d", i), "1");
    WORK_IN_BASH(agent, "exec > >(tee -a $0/log); echo answer", "--jobs", "4", "--count", "50");
    for (int i = 0; i < 50; i++)
        assert_json(api_item(agent, ids[i]), "{'state':'completed','result':'answer'}");
}

static const char *item_after(const char *script)
{
    const struct caller agent = scene_prepare(scene_stack());
    const char *id = CLI(agent, "submit", "c", "x", "--max-retries", "0");
    WORK_IN_BASH(agent, script, "--count", "1");
    files_write(scene_file("go"), "");
    return api_item(agent, id);
}

static const char *error_after(const char *script)
{
    return json_text(item_after(script), "error");
}

static void a_slow_filter_is_waited_for(UNIT_STATE)
{
    assert_json(item_after("exec > >(sleep 2.5; tr a-z A-Z); echo answer"), "{'result':'ANSWER'}");
    assert_string_equal(error_after("exec 2> >(sleep 0.5; cat >&2); echo why >&2; exit 1"),
                        "exit status 1: why");
}

static void a_daemon_that_holds_the_output_neither_hangs_the_job_nor_hides_the_result(UNIT_STATE)
{
    assert_json(item_after("exec > >(sleep 0.2; tee $0/log); (" HELD ") & echo answer"),
                "{'result':'answer'}");
    assert_json(item_after("(" HELD ") & exec > >(sleep 0.2; cat); echo answer"),
                "{'result':'answer'}");
}

static void the_end_of_stdout_is_the_error_when_stderr_is_empty(UNIT_STATE)
{
    assert_string_equal(error_after("echo 'usage limit reached'; exit 1"),
                        "exit status 1: usage limit reached");
    assert_contains(error_after("seq 500000; echo 'out of credit'; echo >&2; exit 2"),
                    "499999\n500000\nout of credit");
}

static void a_warning_on_stderr_does_not_hide_the_reason_on_stdout(UNIT_STATE)
{
    static const char *const warnings[] = {
        "Warning: no config file",
        "a.py:1: DeprecationWarning: old error codes\n  import imp",
        "(node:7) [DEP0040] DeprecationWarning: punycode\n(Use `node --trace-deprecation ...`)",
        "npm WARN config production\nnpm notice New version",
    };

    for (size_t i = 0; i < sizeof warnings / sizeof *warnings; i++) {
        assert_string_equal(
            error_after(scratch_text("echo '%s' >&2; echo 'No credit'; exit 1", warnings[i])),
            scratch_text("exit status 1: No credit\n%s", warnings[i]));
    }
    assert_string_equal(error_after("echo partial; echo 'error: 3 warnings' >&2; exit 1"),
                        "exit status 1: error: 3 warnings\n"
                        "--- stdout ---\npartial");
    assert_string_equal(error_after("echo why >&2; echo 'warning: unclosed' >&2; exit 1"),
                        "exit status 1: why\nwhy\nwarning: unclosed");
    assert_string_equal(error_after("echo 'warning: only' >&2; exit 1"),
                        "exit status 1: warning: only");
}

static void a_second_suspension_never_replaces_the_first(UNIT_STATE)
{
    assert_contains(error_after("restante suspend --prompt Pay; restante suspend --prompt Drop"),
                    "for \"Pay\" and for \"Drop\"");
    assert_json(item_after("restante suspend --prompt Pay; restante suspend --prompt Pay"),
                "{'suspension':{'prompt':'Pay'}}");
    assert_json(item_after("restante suspend --prompt Pay --checkpoint 1; "
                           "restante suspend --prompt Drop --checkpoint 2"),
                "{'suspension':{'prompt':'Pay'}}");
}

static void the_first_line_of_an_error_tells_it_apart(UNIT_STATE)
{
    static const struct {
        const char *printed, *headline;
    } cases[] = {
        {"Traceback (most recent call last):\n  File \"a.py\", line 1, in <module>\n"
         "    c[\"model\"]\nKeyError: model",
         "KeyError: model"},
        {"a.js:1\n^\n\nError: no key\n    at f (a.js:1:7) {\n  code: 7\n}\n\nNode.js v18.19.0",
         "Error: no key"},
        {"java.lang.Error: a\n\tat A.f(A.java:3)\nCaused by: b\n\tat A.g(A.java:9)\n\t... 1 more",
         "Caused by: b"},
        {"10%\r20%\rdisk full\r\n=====", "disk full"},
        {"error:\n  rate limit", "rate limit"},
    };

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_string_equal(
            error_after(scratch_text("printf '%%s\\n' '%s' >&2; exit 1", cases[i].printed)),
            scratch_text("exit status 1: %s\n%s", cases[i].headline, cases[i].printed));
    }
}

static void a_recorded_release_is_reported_once_the_command_is_gone(UNIT_STATE)
{
    const struct caller agent = scene_prepare(scene_stack());
    const char *id = CLI(agent, "submit", "c", "x", "--max-retries", "0");
    const struct process work = START_WORK(
        agent, "cd /; RESTANTE_TOKEN= restante release --delay 60; " HELD "exit 1", "--count", "1");
    scene_await_pid("pid");
    assert_string_equal(api_state(agent, id), "running");
    files_write(scene_file("go"), "");
    assert_contains(assert_exit(process_finish(work), 0), "released");
    assert_string_equal(api_state(agent, id), "queued");
    assert_json(api_claim(agent, "default", "{'waitSeconds':1.5}"), "{'turns':[]}");
}

static void a_recorded_failure_has_its_delay_its_error_and_its_finality(UNIT_STATE)
{
    const struct caller agent = scene_prepare(scene_stack());
    const char *id = api_submit(agent, "c", "1");
    const int64_t before = clock_steady();
    assert_contains(
        WORK(agent,
             "[ $RESTANTE_ATTEMPT = 1 ] && exec restante fail busy --delay 1; "
             "restante release; restante fail --no-retry 'no \"such\"\nbranch'; echo ok",
             "--count", "2"),
        "failed: the command ran `restante fail`");
    assert_true(clock_steady() - before >= 1000);
    assert_string_equal(api_state(agent, id), "dead");
    assert_string_equal(json_text(api_item(agent, id), "error"), "no \"such\"\nbranch");
    assert_string_equal(error_after("echo why >&2; restante fail"),
                        "the command ran `restante fail`: why");
}

static void a_recorded_outcome_stands_through_a_timeout_and_for_a_message(UNIT_STATE)
{
    const struct caller agent = scene_prepare(scene_stack());
    const char *id = api_send(agent, "a", "1");
    WORK(agent, "trap '' TERM; restante fail stuck --no-retry; trap - TERM; exec sleep 2",
         "--mailbox", "a", "--timeout", "1", "--count", "1");
    assert_json(api_item(agent, id), "{'state':'dead','error':'stuck'}");
}

static void an_outcome_that_the_server_refuses_fails_only_its_own_item(UNIT_STATE)
{
    assert_contains(error_after("printf '{\"outcome\":{\"verb\":\"release\",\"body\":"
                                "{\"delaySeconds\":-1}}}\\36{\"outcome\":' >>$RESTANTE_RECORD"),
                    "its outcome was refused");
}

static void a_slip_is_refused_and_records_nothing(UNIT_STATE)
{
    const struct caller agent = scene_prepare(scene_stack());
    assert_exit_saying(CLI_RUN(agent, "release", "--delay", "60"), 2, "needs RECEIPT");
    assert_exit_saying(CLI_RUN(agent, "fail", "why"), 2, "needs RECEIPT ERROR");
    const char *result = json_text(
        item_after("exec 2>&1; restante release $RESTANTE_ID; restante fail rc-7-5d41402abc4b2a76; "
                   "restante release --delay 9999d; true"),
        "result");
    assert_contains(result, "or none to release, fail or suspend its own item");
    assert_contains(result, "or only ERROR");
    assert_contains(result, "--delay is at most");
}

static void a_daemon_cannot_record_an_outcome_after_its_job(UNIT_STATE)
{
    assert_json(item_after("(" HELD "restante release) >$0/late 2>&1 &"), "{'state':'completed'}");
    WAIT_UNTIL(cli_file_has(scene_file("late"), "the run is over"));
}

static void a_runner_with_no_temporary_folder_still_runs_commands(UNIT_STATE)
{
    const struct caller agent = scene_prepare(scene_stack());
    const char *id = api_submit(agent, "c", "1");
    assert_exit_saying(process_run(cli_script(agent, "TMPDIR=missing restante work --count 1 -- "
                                                     "sh -c 'restante release 2>&1; true'")),
                       0, "cannot make a file in TMPDIR");
    assert_contains(json_text(api_item(agent, id), "result"), "give it a TMPDIR");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(output_that_passes_through_tee_is_always_the_result),
        STACK_TEST(a_slow_filter_is_waited_for),
        STACK_TEST(a_daemon_that_holds_the_output_neither_hangs_the_job_nor_hides_the_result),
        STACK_TEST(the_end_of_stdout_is_the_error_when_stderr_is_empty),
        STACK_TEST(a_warning_on_stderr_does_not_hide_the_reason_on_stdout),
        STACK_TEST(a_second_suspension_never_replaces_the_first),
        STACK_TEST(the_first_line_of_an_error_tells_it_apart),
        STACK_TEST(a_recorded_release_is_reported_once_the_command_is_gone),
        STACK_TEST(a_recorded_failure_has_its_delay_its_error_and_its_finality),
        STACK_TEST(a_recorded_outcome_stands_through_a_timeout_and_for_a_message),
        STACK_TEST(an_outcome_that_the_server_refuses_fails_only_its_own_item),
        STACK_TEST(a_slip_is_refused_and_records_nothing),
        STACK_TEST(a_daemon_cannot_record_an_outcome_after_its_job),
        STACK_TEST(a_runner_with_no_temporary_folder_still_runs_commands),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
