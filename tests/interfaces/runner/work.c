/* `restante work`: what a command gets, its lease, signals and outages. */
#include <signal.h>
#include <string.h>

#include "interfaces/runner/scene.h"

static void await_state(struct caller agent, const char *id, const char *state)
{
    WAIT_UNTIL(strcmp(api_state(agent, id), state) == 0);
}

static void the_payload_goes_to_stdin_and_the_ids_to_the_environment(UNIT_STATE)
{
    const struct caller agent = scene_prepare(scene_stack());
    const char *payload = scratch_text("{\"x\":\n \"$(touch %s) `id`\"}", scene_file("touched"));
    const char *id = CLI(agent, "submit", "chat", "--queue", "q", "--data", payload);
    const char *line = WORK(agent,
                            "cat >$0/in; echo $RESTANTE_ID $RESTANTE_TURN_ID "
                            "$RESTANTE_CONVERSATION_ID $RESTANTE_QUEUE $RESTANTE_ATTEMPT",
                            "--queue", "q", "--count", "1", "--json");
    assert_json(line, "{'id':'%s','conversationId':'chat','outcome':'completed'}", id);
    assert_json(api_item(agent, id), "{'state':'completed','result':'%s %s chat q 1'}", id, id);
    assert_string_equal(files_read("%s", scene_file("in")), payload);
    assert_null(files_read("%s", scene_file("touched")));
}

static void a_conversation_id_stays_text(UNIT_STATE)
{
    const struct caller agent = scene_prepare(scene_stack());
    const char *conversation = "-a/b c=$(id) %s%2F \"\\* \xc3\xa9";
    const char *id = CLI(agent, "submit", "--", conversation, "x");
    const char *line =
        WORK(agent, "printenv RESTANTE_CONVERSATION_ID", "--count", "1", "--json", "--text");
    assert_string_equal(json_text(line, "conversationId"), conversation);
    assert_string_equal(json_text(api_item(agent, id), "result"), conversation);
}

static void the_command_inherits_no_connection_and_no_blocked_signal(UNIT_STATE)
{
    const struct caller agent = scene_prepare(scene_stack());
    const char *id = api_submit(agent, "c", "1");
    CLI(agent, "work", "--count", "1", "--", "ls", "-l", "/proc/self/fd");
    assert_lacks(json_text(api_item(agent, id), "result"), "socket:");
    id = api_submit(agent, "c", "1");
    CLI(agent, "work", "--count", "1", "--", "grep", "SigBlk", "/proc/self/status");
    assert_contains(json_text(api_item(agent, id), "result"), "0000000000000000");
}

static void a_failure_carries_the_end_of_stderr(UNIT_STATE)
{
    const struct caller agent = scene_prepare(scene_stack());
    const char *id = CLI(agent, "submit", "c", "x", "--max-retries", "1");
    assert_string_equal(
        WORK(agent, "seq 50000 >&2; printf 'the \\377 end' >&2; exit 3", "--count", "2"),
        scratch_text("%s failed: exit status 3\n%s dead: exit status 3", id, id));
    const char *error = json_text(api_item(agent, id), "error");
    assert_contains(error, "49999\n50000\nthe \xef\xbf\xbd end");
    assert_true(strlen(error) < 4200);

    id = CLI(agent, "submit", "c", "x", "--max-retries", "0");
    assert_string_equal(WORK(agent, "kill -9 $$", "--count", "1", "--quiet"), "");
    assert_json(api_item(agent, id), "{'state':'dead','error':'killed by signal 9'}");
}

static void status_75_puts_the_turn_back_for_free(UNIT_STATE)
{
    const struct caller agent = scene_prepare(scene_stack());
    const char *id = CLI(agent, "submit", "c", "x", "--max-retries", "0");
    const int64_t before = clock_steady();
    assert_contains(WORK(agent, "mkdir $0/once && exit 75; echo $RESTANTE_ATTEMPT", "--count", "2"),
                    "released");
    assert_json(api_item(agent, id), "{'state':'completed','result':1}");
    assert_true(clock_steady() - before >= 500);
}

static void a_megabyte_goes_in_and_out_whether_or_not_it_is_read(UNIT_STATE)
{
    const struct caller agent = scene_prepare(scene_stack());
    const char *text = scratch_repeat("x", (1 << 20) - 2);
    const char *id = api_submit(agent, "c", "'%s'", text);
    WORK(agent, "tee /dev/stderr", "--count", "1", "--quiet");
    assert_string_equal(json_text(api_item(agent, id), "result"), text);
    id = api_submit(agent, "c", "'%s'", text);
    WORK(agent, "true", "--count", "1");
    assert_json(api_item(agent, id), "{'state':'completed','result':null}");
}

static void too_much_output_is_a_dead_letter_and_is_not_run_again(UNIT_STATE)
{
    const struct caller agent = scene_prepare(scene_stack());
    const char *id = api_submit(agent, "c", "1");
    assert_contains(WORK(agent, "seq 1000000", "--count", "1"), "dead");
    assert_contains(json_text(api_item(agent, id), "error"), "over the 1 MiB");
}

static void what_a_command_leaves_in_the_background_holds_nothing_up(UNIT_STATE)
{
    const struct caller agent = scene_prepare(scene_stack());
    const char *id = api_submit(agent, "c", "1");
    WORK(agent, "(" HELD "rm $0/go) & echo done", "--count", "1");
    assert_json(api_item(agent, id), "{'result':'done'}");
    files_write(scene_file("go"), "");
    WAIT_UNTIL(!files_read("%s", scene_file("go")));
}

static void a_command_that_cannot_start_costs_no_attempt(UNIT_STATE)
{
    const struct caller agent = scene_prepare(scene_stack());
    const char *id = api_submit(agent, "c", "1");
    assert_exit_saying(CLI_RUN(agent, "work", "--jobs", "1", "--", scene_file("missing")), 1,
                       "No such file");
    assert_json(api_claim_one(agent, "default"), "{'id':'%s','attempt':1}", id);
}

static void the_lease_is_extended_while_the_command_runs(UNIT_STATE)
{
    const struct caller agent = scene_prepare(scene_stack());
    const char *id = api_submit(agent, "c", "1");
    const struct process work =
        START_WORK(agent, HELD "echo $RESTANTE_ATTEMPT", "--lease", "3", "--count", "1");
    scene_await_pid("pid");
    assert_json(api_claim(agent, "default", "{'waitSeconds':4}"), "{'turns':[]}");
    files_write(scene_file("go"), "");
    assert_exit(process_finish(work), 0);
    assert_json(api_item(agent, id), "{'state':'completed','result':1}");
}

static void a_cancellation_stops_the_command_before_the_next_turn_starts(UNIT_STATE)
{
    const struct caller agent = scene_prepare(scene_stack());
    const char *first = api_submit(agent, "c", "'first'"),
               *second = api_submit(agent, "c", "'second'");
    const struct process work = START_WORK(
        agent,
        "grep -q second && exec cat $0/tidied; trap 'sleep 0.3; echo yes >$0/tidied; exit' TERM; "
        "sleep 600 & echo $! >$0/pid; wait",
        "--jobs", "2", "--count", "2");
    const pid_t grandchild = scene_await_pid("pid");
    CLI(agent, "cancel", first);
    assert_contains(assert_exit(process_finish(work), 0), scratch_text("%s cancelled", first));
    assert_false(process_alive(grandchild));
    assert_json(api_item(agent, second), "{'state':'completed','result':'yes'}");
}

static void a_command_past_its_timeout_is_killed_even_if_it_ignores_sigterm(UNIT_STATE)
{
    const struct caller agent = scene_prepare(scene_stack());
    const char *id = CLI(agent, "submit", "c", "x", "--max-retries", "0");
    WORK(agent, "trap '' TERM; " HELD, "--timeout", "0.5", "--count", "1");
    assert_json(api_item(agent, id), "{'state':'dead','error':'stopped by --timeout'}");
}

static void a_command_whose_lease_has_passed_to_another_is_stopped(UNIT_STATE)
{
    const struct caller agent = scene_prepare(scene_stack());
    api_send(agent, "a", "1");
    const struct process work =
        START_WORK(agent, HELD, "--mailbox", "a", "--lease", "3", "--count", "1");
    scene_await_pid("pid");
    const char *taken = json_at(api_receive(agent, "a", "{'takeover':true}"), "messages.0");
    assert_contains(assert_exit(process_finish(work), 0), " lost");
    api_ack(agent, taken);
}

static void sigterm_lets_the_command_finish_and_claims_no_more(UNIT_STATE)
{
    const struct caller agent = scene_prepare(scene_stack());
    const char *first = api_submit(agent, "c", "1"), *second = api_submit(agent, "c", "2");
    const struct process work = START_WORK(agent, HELD "cat", "--jobs", "3");
    scene_await_pid("pid");
    kill(work.pid, SIGTERM);
    WAIT_UNTIL(cli_file_has(work.err_file, "letting running commands finish"));
    WAIT_UNTIL(cli_file_has(scratch_text("/proc/%d/status", work.pid), "Threads:\t2\n"));
    files_write(scene_file("go"), "");
    assert_exit(process_finish(work), 0);
    assert_json(api_item(agent, first), "{'state':'completed','result':1}");
    assert_json(api_claim_one(agent, "default"), "{'id':'%s','attempt':1}", second);
}

static void a_second_signal_stops_the_command_and_gives_its_turn_back(UNIT_STATE)
{
    const struct caller agent = scene_prepare(scene_stack());
    const char *id = api_submit(agent, "c", "1");
    const struct process work = START_WORK(agent, HELD, "--jobs", "1");
    const pid_t command = scene_await_pid("pid");
    kill(work.pid, SIGINT);
    kill(work.pid, SIGTERM);
    assert_contains(assert_exit(process_finish(work), 0), "released");
    assert_false(process_alive(command));
    assert_json(api_claim_one(agent, "default"), "{'id':'%s','attempt':1}", id);
}

static void the_command_does_not_outlive_a_killed_runner(UNIT_STATE)
{
    const struct caller agent = scene_prepare(scene_stack());
    api_submit(agent, "c", "1");
    const struct process work = START_WORK(agent, HELD, "--jobs", "1");
    const pid_t command = scene_await_pid("pid");
    kill(work.pid, SIGKILL);
    process_finish(work);
    WAIT_UNTIL(!process_alive(command));
}

static void a_mailbox_runner_replies_and_answers(UNIT_STATE)
{
    const struct caller agent = scene_prepare(scene_stack());
    const struct process work =
        START_WORK(agent, "echo $RESTANTE_KIND from $RESTANTE_FROM to $RESTANTE_ADDRESS: $(cat)",
                   "--mailbox", "bot", "--text", "--count", "2");
    CLI(agent, "send", "bot", "hi", "--from", "me", "--reply-to", "me");
    assert_json(api_receive_one(agent, "me"),
                "{'kind':'result','payload':'message from me to bot: hi'}");
    assert_json(CLI(agent, "ask", "bot", "why?", "--from", "me", "--json"),
                "{'from':'bot','payload':'question from me to bot: why?'}");
    assert_exit(process_finish(work), 0);
}

static void the_command_finds_the_runners_server(UNIT_STATE)
{
    const struct stack *stack = scene_stack();
    const char *id = CLI(stack->agent, "submit", "c", "x", "--queue", "own");
    CLI((struct caller){0}, "work", "--dir", stack->dir, "--queue", "own", "--until-empty", "--",
        "restante", "whoami", "--json");
    assert_json(api_item(stack->agent, id), "{'result':{'role':'agent'}}");
}

static void a_runner_with_no_right_to_its_queue_exits(UNIT_STATE)
{
    const struct caller agent =
        api_token(scene_stack(), scene_prepare(scene_stack()), "'role':'agent','queues':['q']");
    assert_exit_saying(CLI_RUN(agent, "work", "--jobs", "2", "--", "cat"), 3, "forbidden");
}

static void a_result_is_kept_through_an_outage_longer_than_the_lease(UNIT_STATE)
{
    struct stack *stack = stack_start(NULL);
    const struct caller agent = scene_prepare(stack);
    const char *id = api_submit(agent, "c", "1");
    const struct process work =
        START_WORK(agent, "echo run >>$0/runs; " HELD "echo kept", "--lease", "2", "--jobs", "2");
    scene_await_pid("pid");
    stack_halt(stack);
    WAIT_UNTIL(cli_file_has(work.err_file, "cannot extend"));
    files_write(scene_file("go"), "");
    http_idle(2000);
    stack_resume(stack);
    await_state(agent, id, "completed");
    kill(work.pid, SIGTERM);
    assert_exit(process_finish(work), 0);
    assert_json(api_item(agent, id), "{'result':'kept'}");
    assert_string_equal(files_read("%s", scene_file("runs")), "run\n");
}

enum {
    CONVERSATIONS = 6,
    TURNS = 15
};

static int64_t processed(const struct stack *stack)
{
    const struct reply reply = http_get(stack->admin, "/administration/coordinator/status");
    return reply.status == 200 ? json_int(reply.body, "totalProcessed") : 0;
}

static void every_turn_completes_in_order_through_restarts_of_nginx_and_the_pool(UNIT_STATE)
{
    static const struct {
        enum stack_part part;
        int signal;
    } faults[] = {{STACK_NGINX, SIGTERM},
                  {STACK_POOL, SIGTERM},
                  {STACK_NGINX, SIGKILL},
                  {STACK_POOL, SIGKILL}};

    struct stack *stack = stack_start(NULL);
    stack_allow_log(stack, "nginx");
    stack_allow_log(stack, "restanted");
    stack_allow_log(stack, "upstream");
    const struct caller agent = scene_prepare(stack);
    const char *ids[CONVERSATIONS][TURNS], *expected = "";
    for (int turn = 0; turn < TURNS; turn++) {
        for (int chat = 0; chat < CONVERSATIONS; chat++)
            ids[chat][turn] = api_submit(agent, scratch_text("c%d", chat), "%d", turn);
        expected = scratch_text("%s(%d)", expected, turn);
    }

    /* A turn waits for its stage, so that each fault finds work under way and work still to do.
     * With fewer jobs than conversations, turns that wait could take them all. */
    const struct process work = START_WORK(
        agent,
        "n=$(cat); log=$0/$RESTANTE_CONVERSATION_ID; printf \"($n\" >>$log; "
        "until [ -e $0/stage$((n / 3)) -o ! -d $0 ]; do sleep 0.02; done; sleep 0.05; printf ')' "
        ">>$log; echo $n",
        "--jobs", scratch_text("%d", CONVERSATIONS), "--lease", "8");
    for (int stage = 0; stage < 4; stage++) {
        files_write(scene_file(scratch_text("stage%d", stage)), "");
        WAIT_UNTIL(processed(stack) > stage * 3 * CONVERSATIONS);
        cli_restart(stack, faults[stage].part, faults[stage].signal);
    }
    files_write(scene_file("stage4"), "");
    WAIT_UNTIL(processed(stack) == CONVERSATIONS * TURNS);
    kill(work.pid, SIGTERM);
    assert_exit_saying(process_finish(work), 0, "trying again");

    for (int chat = 0; chat < CONVERSATIONS; chat++) {
        assert_string_equal(files_read("%s/c%d", scene_folder, chat), expected);
        for (int turn = 0; turn < TURNS; turn++)
            assert_json(api_item(agent, ids[chat][turn]), "{'state':'completed','result':%d}",
                        turn);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(the_payload_goes_to_stdin_and_the_ids_to_the_environment),
        STACK_TEST(a_conversation_id_stays_text),
        STACK_TEST(the_command_inherits_no_connection_and_no_blocked_signal),
        STACK_TEST(a_failure_carries_the_end_of_stderr),
        STACK_TEST(status_75_puts_the_turn_back_for_free),
        STACK_TEST(a_megabyte_goes_in_and_out_whether_or_not_it_is_read),
        STACK_TEST(too_much_output_is_a_dead_letter_and_is_not_run_again),
        STACK_TEST(what_a_command_leaves_in_the_background_holds_nothing_up),
        STACK_TEST(a_command_that_cannot_start_costs_no_attempt),
        STACK_TEST(the_lease_is_extended_while_the_command_runs),
        STACK_TEST(a_cancellation_stops_the_command_before_the_next_turn_starts),
        STACK_TEST(a_command_past_its_timeout_is_killed_even_if_it_ignores_sigterm),
        STACK_TEST(a_command_whose_lease_has_passed_to_another_is_stopped),
        STACK_TEST(sigterm_lets_the_command_finish_and_claims_no_more),
        STACK_TEST(a_second_signal_stops_the_command_and_gives_its_turn_back),
        STACK_TEST(the_command_does_not_outlive_a_killed_runner),
        STACK_TEST(a_mailbox_runner_replies_and_answers),
        STACK_TEST(the_command_finds_the_runners_server),
        STACK_TEST(a_runner_with_no_right_to_its_queue_exits),
        STACK_TEST(a_result_is_kept_through_an_outage_longer_than_the_lease),
        STACK_TEST(every_turn_completes_in_order_through_restarts_of_nginx_and_the_pool),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
