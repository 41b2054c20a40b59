/* Asks, sleeps and calls of a program, and the transcript that its turns share. */
#include <string.h>

#include "interfaces/runner/scene.h"

static void no_program_goes_on_after_an_ask(UNIT_STATE)
{
    static const char *const ways[] = {
        "restante ask --step q Sure?",
        "x=$(restante ask --step q Sure?) || true",
        "trap : TERM HUP INT; x=$( (restante ask --step q Sure?) | cat)",
        "trap 'touch $0/went-on' EXIT; set -m; restante ask --step q Sure?",
        "setsid -w timeout 100 restante ask --step q Sure?",
        "restante step outer -- sh -c 'restante ask --step q Sure?; touch $0/went-on' $0",
    };
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
        const struct caller agent = scene_prepare(scene_stack());
        const char *id = api_submit(agent, "c", "1");
        const char *script = scratch_text("%s; : >$0/went-on", ways[i]);
        assert_contains(WORK_IN_BASH(agent, script, "--count", "1"), "suspended");
        assert_null(files_read("%s", scene_file("went-on")));
        CLI(agent, "resume", id, "yes");
        assert_contains(WORK_IN_BASH(agent, script, "--count", "1"), "completed");
        assert_non_null(files_read("%s", scene_file("went-on")));
    }
}

static void each_ask_gets_its_own_answer_and_says_if_there_was_none(UNIT_STATE)
{
    const struct caller agent = scene_prepare(scene_stack());
    const struct process waiter = CLI_START(agent, "submit", "c", "x", "--wait");
    const struct process work =
        START_WORK(agent,
                   "for i in 1 2; do restante ask --step q boss $i? --choice a --choice b; done;"
                   "restante ask --step closed boss Well?; echo $?;"
                   "restante ask --step late --for-client Hello? --timeout 0; echo $?;"
                   "restante sleep nap 0.1; restante sleep none 0",
                   "--count", "7");
    CLI(agent, "answer", json_text(api_receive_one(agent, "boss"), "id"), "b");
    CLI(agent, "answer", json_text(api_receive_one(agent, "boss"), "id"), "a");
    CLI(agent, "cancel", json_text(api_receive_one(agent, "boss"), "id"));
    assert_string_equal(assert_exit(process_finish(waiter), 0), "b\na\n5\n8");
    assert_exit(process_finish(work), 0);
}

static void a_running_step_is_recorded_before_an_ask_and_no_new_one_starts(UNIT_STATE)
{
    const struct caller agent = scene_prepare(scene_stack());
    const char *id = api_submit(agent, "c", "1");
    WORK(agent,
         "cd $0; (restante step slow -- sh -c 'touch began; sleep 1'; "
         "restante step next -- touch next) & until [ -e began ]; do sleep 0.02; done;"
         "restante ask --step q Sure?",
         "--count", "1");
    assert_json(CLI(agent, "show", id, "--steps", "--json"),
                "{'steps':[{'name':'slow'},{'name':'q','kind':'ask'}]}");
    assert_null(files_read("%s", scene_file("next")));
}

static void an_ask_with_no_step_still_waits_in_the_program(UNIT_STATE)
{
    const struct caller agent = scene_prepare(scene_stack());
    const char *id = api_submit(agent, "c", "1");
    const struct process work =
        START_WORK(agent, "restante ask boss Sure? --from me", "--count", "1");
    CLI(agent, "answer", json_text(api_receive_one(agent, "boss"), "id"), "yes");
    assert_exit(process_finish(work), 0);
    assert_json(api_item(agent, id), "{'result':'yes','steps':null}");
}

static const char family[] =
    "n=$(cat); case $n in lead) echo run >>$0/leads; for i in $(seq 20); do "
    "restante call part-$i $i --max-retries 0 >$0/out-$i 2>&1 & done; wait; "
    "cat $0/out-* | grep -c ^did; cat $0/out-7 ;; "
    "7) echo unlucky >&2; exit 1 ;; "
    "3) restante call deeper 100 ;; *) restante use cents=1; echo did $n ;; esac";

static void a_lead_calls_children_side_by_side_and_is_woken_once(UNIT_STATE)
{
    const struct caller agent = scene_prepare(scene_stack());
    const char *id = CLI(agent, "submit", "c", "lead");
    WORK(agent, family, "--text", "--count", "1");
    assert_json(api_item(agent, id), "{'children':20,'waiting':{'reason':'children'}}");
    WORK(agent, family, "--text", "--until-empty");
    const char *result = json_text(api_item(agent, id), "result");
    assert_contains(result, "19\nrestante: the child 'part-7'");
    assert_contains(result, "is dead: exit status 1: unlucky");
    assert_string_equal(files_read("%s", scene_file("leads")), "run\nrun\n");
    const char *shown = CLI(agent, "show", id);
    assert_contains(shown, "cents=19");
    assert_contains(shown, "\n  turn-");
    assert_contains(shown, "did 20");
}

static void a_call_that_is_refused_fails_with_the_reason(UNIT_STATE)
{
    const struct caller agent = scene_prepare(scene_stack());
    const struct caller narrow =
        api_token(scene_stack(), agent, "'role':'agent','queues':['default']");
    const char *id = api_submit(agent, "c", "1");
    WORK(narrow,
         "restante call a x --queue secret; printf \"$? \"; restante call a x --conversation c; "
         "echo $?",
         "--count", "1");
    assert_json(api_item(agent, id), "{'result':'3 2'}");
}

static void a_call_waits_out_a_freeze_and_holds_up_no_step(UNIT_STATE)
{
    const struct stack *stack = stack_start(NULL);
    const struct caller agent = scene_prepare(stack);
    const char *id = api_submit(agent, "c", "1");
    const struct process work = START_WORK(
        agent,
        HELD "restante call a x & sleep 0.3; restante step s -- true; echo $$ >$0/recorded; wait",
        "--count", "1");
    scene_await_pid("pid");
    CLI(stack->admin, "freeze", "on");
    files_write(scene_file("go"), "");
    scene_await_pid("recorded");
    CLI(stack->admin, "freeze", "off");
    assert_contains(assert_exit(process_finish(work), 0), "suspended: it waits for 1 child");
    assert_json(api_item(agent, id), "{'children':1}");
}

static void a_cancel_that_comes_with_an_ask_frees_the_conversation(UNIT_STATE)
{
    const struct caller agent = scene_prepare(scene_stack());
    api_submit(agent, "c", "1");
    const char *next = api_submit(agent, "c", "2");
    assert_contains(
        WORK(agent, "restante cancel $RESTANTE_ID; restante ask --step q Sure?", "--count", "1"),
        "cancelled");
    assert_json(api_claim(agent, "default", "{}"), "{'turns':[{'id':'%s'}]}", next);
}

static void a_step_of_that_name_is_not_taken_for_an_answer(UNIT_STATE)
{
    const struct caller agent = scene_prepare(scene_stack());
    const char *id = api_submit(agent, "c", "1");
    WORK(agent, "restante step approve -- echo yes; exit 1", "--count", "1");
    WORK(agent, "restante ask --step approve Sure? 2>&1 && echo paid; true", "--count", "1");
    assert_contains(json_text(api_item(agent, id), "result"), "a step of another kind");
    assert_null(strstr(api_item(agent, id), "paid"));
}

static void a_deploy_that_adds_and_removes_a_step_goes_on(UNIT_STATE)
{
    const struct caller agent = scene_prepare(scene_stack());
    const char *id = api_submit(agent, "c", "1");
    const struct process reader = CLI_START(agent, "follow", id);
    WORK(agent,
         "echo hello; restante step old -- echo old; restante step kept -- echo first;"
         "restante ask --step q Sure?",
         "--stream", "--count", "1");
    CLI(agent, "resume", id, "yes");
    WORK(agent,
         "echo hello; restante step new -- echo new; restante step kept -- echo second;"
         "restante ask --step q Sure?; echo bye",
         "--stream", "--count", "1");
    assert_string_equal(assert_exit(process_finish(reader), 0), "hello\nold\nfirst\nnew\nyes\nbye");
    assert_json(api_item(agent, id), "{'result':'hello\\nnew\\nfirst\\nyes\\nbye'}");
}

static void each_item_is_in_the_transcript_once_however_often_a_turn_is_run(UNIT_STATE)
{
    static const char script[] =
        "restante transcript >$0/seen; restante append --data '{\"n\":\n1.10}';"
        "restante append \"at $$\"; restante step flaky -- sh -c 'restante append void; false';"
        "restante step s -- restante append inside; restante append after; restante sleep z 0.01;"
        "restante append last; [ -e $0/failed ] || { : >$0/failed; exit 1; }";
    const struct caller agent = scene_prepare(scene_stack());
    const char *chat = "a/b c?";
    CLI(agent, "submit", chat, "x");
    WORK(agent, script, "--count", "3");
    assert_string_equal(files_read("%s", scene_file("seen")), "");
    assert_json(CLI(agent, "transcript", chat, "--json"),
                "{'items':[{'item':{'n':1.10}},{},{'item':'inside'},{'item':'after'},"
                "{'item':'last'}]}");

    const char *id = CLI(agent, "submit", chat, "x");
    WORK(agent, "restante append --summary short; restante transcript | head -n 1", "--text",
         "--count", "1");
    assert_json(api_item(agent, id), "{'result':'{\\\"n\\\": 1.10}'}");
    assert_string_equal(CLI(agent, "transcript", chat), "\"short\"");
    assert_string_equal(CLI(agent, "transcript", chat, "--all", "--newest", "--limit", "2"),
                        "\"short\"\n\"last\"");
    const struct caller stranger = api_workspace(scene_stack());
    assert_string_equal(CLI_RUN(stranger, "transcript", chat).out, "");
    assert_exit(CLI_RUN(stranger, "show", id, "--steps"), 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(no_program_goes_on_after_an_ask),
        STACK_TEST(each_ask_gets_its_own_answer_and_says_if_there_was_none),
        STACK_TEST(a_running_step_is_recorded_before_an_ask_and_no_new_one_starts),
        STACK_TEST(an_ask_with_no_step_still_waits_in_the_program),
        STACK_TEST(a_lead_calls_children_side_by_side_and_is_woken_once),
        STACK_TEST(a_call_that_is_refused_fails_with_the_reason),
        STACK_TEST(a_call_waits_out_a_freeze_and_holds_up_no_step),
        STACK_TEST(a_cancel_that_comes_with_an_ask_frees_the_conversation),
        STACK_TEST(a_step_of_that_name_is_not_taken_for_an_answer),
        STACK_TEST(a_deploy_that_adds_and_removes_a_step_goes_on),
        STACK_TEST(each_item_is_in_the_transcript_once_however_often_a_turn_is_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
