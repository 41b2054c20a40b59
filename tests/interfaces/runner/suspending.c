/* What a command of `restante work` carries from one run to the next. */
#include <string.h>

#include "interfaces/runner/scene.h"

static void a_suspension_is_reported_once_the_command_is_gone_and_a_wait_goes_through_it(UNIT_STATE)
{
    const struct caller agent = scene_prepare(scene_stack());
    const struct process waiter = CLI_START(agent, "submit", "c", "x", "--wait");
    const struct process work = START_WORK(agent,
                                           "echo $RESTANTE_ID >$0/id; echo '[1.10]' | restante "
                                           "suspend --checkpoint - --prompt 'Which\033?' "
                                           "--choice 'red, dark' --choice blue; " HELD "exit 1",
                                           "--count", "1");
    scene_await_pid("pid");
    const char *id = scratch_copy(bytes_trim(bytes_of(files_read("%s", scene_file("id")))));
    assert_exit_saying(CLI_RUN(agent, "resume", id, "blue"), 5, "not suspended");
    files_write(scene_file("go"), "");
    assert_contains(assert_exit(process_finish(work), 0), "suspended");
    WAIT_UNTIL(
        cli_file_has(waiter.err_file, "    Which\\u001b?\n      - red, dark\n      - blue\n"));
    assert_contains(CLI(agent, "conversation", "show", "c"), "Which\\u001b?");
    assert_exit_saying(CLI_RUN(agent, "wait", id, "--timeout", "0"), 8, "still suspended");

    assert_exit_saying(CLI_RUN(agent, "resume", id, "green"), 2, "one of the choices");
    assert_exit(CLI_RUN(agent, "resume", id, "blue", "--number", "2"), 5);
    for (int i = 0; i < 2; i++)
        CLI(agent, "resume", id, "red, dark", "--key", "k");
    WORK(agent,
         "echo $RESTANTE_ATTEMPT $RESTANTE_RESUMED $(restante recall checkpoint; restante recall "
         "answer)",
         "--count", "1");
    assert_string_equal(assert_exit(process_finish(waiter), 0), "1 resumed [1.10] red, dark");
}

static void an_approval_comes_from_the_one_asked_and_earlier_output_stays(UNIT_STATE)
{
    static const char script[] = "case $RESTANTE_RESUMED$RESTANTE_ATTEMPT in "
                                 "1) echo draft; restante suspend --to boss --prompt 'May I?' ;; "
                                 "answered1) echo wasted; echo flaky >&2; exit 1 ;; "
                                 "*) echo $(restante recall answered-by; restante recall answer; "
                                 "restante recall last-error) ;; esac";
    const struct caller agent = scene_prepare(scene_stack());
    const char *id = api_submit(agent, "c", "1");
    const struct process reader = CLI_START(agent, "follow", id);
    const struct process work = START_WORK(agent, script, "--stream", "--count", "3");
    const char *question = json_text(api_receive_one(agent, "boss"), "id");
    WAIT_UNTIL(cli_file_has(reader.err_file, scratch_text("its question %s", question)));
    assert_exit(CLI_RUN(agent, "resume", id, "yes"), 3);
    CLI(agent, "answer", question, "yes");
    assert_exit(process_finish(work), 0);
    assert_string_equal(assert_exit(process_finish(reader), 0),
                        "draft\nboss yes exit status 1: flaky --- stdout --- wasted");
}

static void only_a_suspension_for_the_client_is_resumed_by_an_end_user(UNIT_STATE)
{
    static const char script[] =
        "[ $RESTANTE_RESUMED ] || exec restante suspend $(cat); "
        "echo $(restante recall resumed-role; restante recall resumed-token)";
    const struct caller agent = scene_prepare(scene_stack());
    const char *made =
        http_post(agent, "/v1/tokens", "{'queue':'default','conversations':['a','b']}").body;
    struct caller user = agent;
    user.token = json_text(made, "token");
    const char *asked = CLI(agent, "submit", "a", "--", "--for-client --prompt Sure?");
    const char *other = CLI(agent, "submit", "b", "--", "--prompt Fraud?");
    WORK(agent, script, "--text", "--count", "2");
    assert_exit(CLI_RUN(user, "resume", other, "yes"), 3);
    CLI(user, "resume", asked, "yes");
    WORK(agent, script, "--text", "--count", "1");
    assert_json(api_item(agent, asked), "{'result':'client %s'}", json_text(made, "id"));
    assert_exit_saying(CLI_RUN(agent, "suspend", "rc-7-5d41402abc4b2a76", "--prompt", "Sure?",
                               "--to", "boss", "--for-client"),
                       2, "--for-client");
}

static void a_timeout_resumes_with_no_answer(UNIT_STATE)
{
    const struct caller agent = scene_prepare(scene_stack());
    const char *id = api_submit(agent, "c", "1");
    WORK(agent,
         "[ $RESTANTE_RESUMED ] || restante suspend --timeout 0.1; "
         "echo $RESTANTE_RESUMED $(restante recall answer --json)",
         "--count", "2");
    assert_json(api_item(agent, id), "{'result':'timeout null'}");
}

static void a_suspension_that_is_refused_fails_only_its_own_turn(UNIT_STATE)
{
    const struct caller agent = scene_prepare(scene_stack());
    CLI(agent, "session", "create", "gone");
    CLI(agent, "session", "end", "gone");
    const char *id = CLI(agent, "submit", "c", "x", "--max-retries", "0");
    WORK(agent, "restante suspend --to session:gone --prompt '?'", "--count", "1");
    assert_contains(json_text(api_item(agent, id), "error"), "session:gone has ended");
}

static void the_memory_changes_only_when_a_turn_completes(UNIT_STATE)
{
    const struct caller agent = scene_prepare(scene_stack());
    for (int i = 0; i < 3; i++)
        api_submit(agent, "c", "1");
    WORK(agent,
         "restante remember --data $(($(restante recall memory) + 1)); "
         "[ $RESTANTE_ATTEMPT = 2 ] || kill -KILL $$",
         "--count", "6");
    assert_json(CLI(agent, "conversation", "show", "c", "--queue", "default", "--json"),
                "{'memory':3}");

    assert_exit_saying(CLI_RUN(agent, "conversation", "delete", "c"), 2, "--yes");
    assert_string_equal(CLI(agent, "conversation", "delete", "c", "--yes"), "c deleted");
    assert_null(strstr(CLI(agent, "conversation", "show", "c", "--queue", "default"), "memory"));
}

static void outside_a_turn_these_commands_say_where_they_work(UNIT_STATE)
{
    const struct caller agent = scene_prepare(scene_stack());
    assert_exit_saying(CLI_RUN(agent, "suspend"), 2, "needs RECEIPT");
    assert_exit_saying(CLI_RUN(agent, "suspend", "May I?"), 2, "--prompt");
    assert_exit_saying(CLI_RUN(agent, "recall", "memory"), 2, "restante work");
    const char *id = api_send(agent, "a", "1");
    WORK(agent, "restante remember x 2>&1; true", "--mailbox", "a", "--count", "1");
    assert_contains(json_text(api_item(agent, id), "result"), "runs for a turn");
}

static void a_command_can_answer_with_one_of_a_questions_choices(UNIT_STATE)
{
    const struct caller agent = scene_prepare(scene_stack());
    const struct process asker =
        CLI_START(agent, "ask", "a", "Which?", "--choice", "1", "--choice", "2");
    WORK(agent, "restante recall choices | tail -n 1", "--mailbox", "a", "--count", "1");
    assert_string_equal(assert_exit(process_finish(asker), 0), "2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(a_suspension_is_reported_once_the_command_is_gone_and_a_wait_goes_through_it),
        STACK_TEST(an_approval_comes_from_the_one_asked_and_earlier_output_stays),
        STACK_TEST(only_a_suspension_for_the_client_is_resumed_by_an_end_user),
        STACK_TEST(a_timeout_resumes_with_no_answer),
        STACK_TEST(a_suspension_that_is_refused_fails_only_its_own_turn),
        STACK_TEST(the_memory_changes_only_when_a_turn_completes),
        STACK_TEST(outside_a_turn_these_commands_say_where_they_work),
        STACK_TEST(a_command_can_answer_with_one_of_a_questions_choices),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
