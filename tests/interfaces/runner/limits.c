/* Groups, limits and pauses from the command line. */
#include "base/result.h"
#include "interfaces/runner/scene.h"

static void a_program_knows_its_group_and_its_outcome_is_mailed(UNIT_STATE)
{
    const struct caller agent = scene_prepare(scene_stack());
    CLI(agent, "submit", "c", "later", "--delay", "1d");
    const char *id =
        CLI(agent, "submit", "c", "now", "--group", "Acme $(id) ü\r\n", "--reply-to", "task:lead");
    WORK(agent, "printf %s \"$RESTANTE_GROUP\"", "--until-empty");
    assert_json(api_receive_one(agent, "task:lead"), "{'inReplyTo':'%s','payload':'Acme $(id) ü'}",
                id);
    assert_contains(CLI(agent, "turns", "c"), "delayed");
    assert_exit_saying(CLI_RUN(agent, "submit", "c", "x", "--group", "a\tb"), 2, "group");
}

static void a_program_pauses_its_queue_with_a_release_or_a_failure(UNIT_STATE)
{
    for (const char *const *verb = STRINGS("release", "fail 429"); *verb; verb++) {
        const struct caller agent = scene_prepare(scene_stack());
        api_submit(agent, "a", "1");
        api_submit(agent, "b", "1");
        WORK(agent, scratch_text("%s %s --pause-queue 90000", files_built("restante"), *verb),
             "--count", "1");
        assert_json(api_claim(agent, "default", "{}"), "{'turns':[]}");
        assert_contains(CLI(agent, "queue", "show", "default"), "pausedUntil");
    }
    const struct caller agent = scene_prepare(scene_stack());
    const char *id = api_send(agent, "task:a", "1");
    WORK(agent, scratch_text("%s release --pause-queue 1h", files_built("restante")), "--mailbox",
         "task:a", "--count", "1");
    assert_contains(json_text(api_item(agent, id), "error"), "--pause-queue is for turns");
}

static void a_runner_that_drains_a_queue_waits_out_its_rate_and_its_pause(UNIT_STATE)
{
    const struct caller agent = scene_prepare(scene_stack());
    CLI(agent, "queue", "set", "default", "--starts-per-minute", "180", "--max-running", "1");
    for (int i = 0; i < 5; i++)
        api_submit(agent, scratch_text("c%d", i), "1");
    CLI(agent, "release", json_text(api_claim_one(agent, "default"), "receipt"), "--pause-queue",
        "0.3");
    WORK(agent, "true", "--until-empty", "--jobs", "2");
    assert_json(CLI(agent, "queue", "show", "default", "--json"), "{'depth':0,'maxRunning':1}");
}

static void a_runner_and_an_operator_set_limits_with_one_command(UNIT_STATE)
{
    const struct stack *stack = scene_stack();
    const struct caller agent = scene_prepare(stack);
    CLI(agent, "queue", "set", "chat", "--max-running", "20", "--max-running-per-group", "3");
    assert_json(CLI(stack->admin, "queue", "set", "chat", "--max-running", "0", "--workspace",
                    agent.workspace, "--json"),
                "{'maxRunning':null,'maxRunningPerGroup':3}");
    assert_json(CLI(stack->admin, "queue", "set", "chat", "--max-running", "7", "--json"),
                "{'maxRunning':7}");
    assert_contains(CLI(agent, "queue", "list"), "PER GROUP");
    assert_exit_saying(CLI_RUN(agent, "queue", "set", "chat"), 2, "--max-running");
    const struct caller backend = api_token(stack, agent, "'role':'agent','claim':false");
    assert_exit_saying(CLI_RUN(backend, "queue", "set", "chat", "--max-running", "1"),
                       RESULT_EXIT_DENIED, "not claim");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(a_program_knows_its_group_and_its_outcome_is_mailed),
        STACK_TEST(a_program_pauses_its_queue_with_a_release_or_a_failure),
        STACK_TEST(a_runner_that_drains_a_queue_waits_out_its_rate_and_its_pause),
        STACK_TEST(a_runner_and_an_operator_set_limits_with_one_command),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
