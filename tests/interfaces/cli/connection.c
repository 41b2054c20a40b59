/* How the CLI finds and trusts a server, and what it does when that server is away. */
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "support/cli.h"
#include "support/files.h"

static const struct caller nobody = {0};

static void a_folder_gives_each_command_the_token_that_it_needs(UNIT_STATE)
{
    const struct stack *stack = stack_shared(NULL);
    assert_json(CLI(nobody, "--dir", stack->dir, "--json", "whoami"), "{'role':'agent'}");
    assert_json(CLI(nobody, "status", "--json", "--dir", stack->dir), "{'connected':true}");
    const struct caller agent = api_workspace(stack);
    api_send(agent, "task:elsewhere", "1");
    assert_contains(CLI(nobody, "mailboxes", "--dir", stack->dir, "--workspace", agent.workspace),
                    "task:elsewhere");
}

static void a_named_token_comes_before_the_folders(UNIT_STATE)
{
    const struct stack *stack = stack_shared(NULL);
    const struct caller agent = api_workspace(stack);
    assert_json(CLI(agent, "whoami", "--json", "--dir", stack->dir), "{'workspace':'%s'}",
                agent.workspace);
    assert_exit_saying(CLI_RUN(agent, "status", "--dir", stack->dir), 3,
                       "came from RESTANTE_TOKEN");
}

static void settings_are_read_as_people_save_them(UNIT_STATE)
{
    const struct caller agent = api_workspace(stack_shared(NULL));
    const char *script = "printf '\\xef\\xbb\\xbf %s\\r\\n' $RESTANTE_TOKEN > token\n"
                         "RESTANTE_TOKEN= RESTANTE_TOKEN_FILE=token "
                         "RESTANTE_URL=\" ${RESTANTE_URL^^}/\"$'\\r' restante whoami --json";
    assert_json(assert_exit(process_run(cli_script(agent, script)), 0), "{'workspace':'%s'}",
                agent.workspace);

    struct caller odd = agent;
    odd.token = "one\r\nX-Two: 2";
    assert_exit_saying(CLI_RUN(odd, "whoami"), 2, "one token and nothing else");
    odd.token = NULL;
    assert_exit_saying(CLI_RUN(odd, "whoami"), 2, "which token?");
    odd.token = "wrong";
    assert_exit_saying(CLI_RUN(odd, "whoami"), 3, "unauthenticated");
}

static void a_folders_token_goes_to_no_other_server(UNIT_STATE)
{
    const struct stack *stack = stack_shared(NULL), *other = stack_start(NULL);
    const char *script = scratch_text("RESTANTE_DIR='%s' restante whoami", stack->dir);
    assert_exit(process_run(cli_script(stack->nobody, script)), 0);
    assert_exit_saying(process_run(cli_script(other->nobody, script)), 2, "which token?");

    struct caller misled = other->agent;
    misled.ca_file = stack->agent.ca_file;
    assert_exit_saying(CLI_RUN(misled, "whoami"), 7, "certificate must be trusted");
}

static void tls_is_always_verified(UNIT_STATE)
{
    struct caller caller = stack_shared(NULL)->agent;
    caller.ca_file = NULL;
    const struct process_outcome outcome = CLI_RUN(caller, "whoami");
    assert_exit_saying(outcome, 7, "certificate must be trusted");
    assert_lacks(outcome.err, "trying again");
    caller.url = scratch_text("http%s", caller.url + strlen("https"));
    assert_exit_saying(CLI_RUN(caller, "whoami"), 2, "must look like https://");
}

static void a_send_waits_for_a_server_that_is_down(UNIT_STATE)
{
    struct stack *stack = stack_start(NULL);
    stack_halt(stack);
    const struct process_outcome impatient =
        CLI_RUN(stack->agent, "send", "a", "0", "--retry", "0");
    assert_exit_saying(impatient, 7, stack->url);
    assert_lacks(impatient.err, "may have taken effect");

    const struct process sender = CLI_START(stack->agent, "send", "a", "1");
    WAIT_UNTIL(cli_file_has(sender.err_file, "trying again"));
    stack_resume(stack);
    assert_json(api_item(stack->agent, assert_exit(process_finish(sender), 0)), "{'payload':'1'}");
}

static void signal_workers(const struct stack *stack, int signal)
{
    const struct process_list workers = process_children(stack_pid(stack, STACK_POOL));
    for (size_t i = 0; i < workers.count; i++)
        kill(workers.at[i], signal);
}

/* The workers carry out what nginx had passed on, but nginx is no longer there to reply. */
static void requests_whose_replies_are_lost_act_once(UNIT_STATE)
{
    struct stack *stack = stack_start(NULL);
    stack_allow_log(stack, "nginx");
    signal_workers(stack, SIGSTOP);
    const struct process sender = CLI_START(stack->agent, "send", "a", "once");
    const struct process submitter = CLI_START(stack->agent, "submit", "c", "once");
    const struct process maker = CLI_START(stack->agent, "session", "create");
    http_idle(1500);
    const pid_t nginx = stack_pid(stack, STACK_NGINX);
    kill(-nginx, SIGKILL);
    WAIT_UNTIL(!process_alive(nginx));
    signal_workers(stack, SIGCONT);

    const char *message = assert_exit(process_finish(sender), 0);
    const char *turn = assert_exit(process_finish(submitter), 0);
    assert_reply(http_get(stack->agent, "/v1/messages?address=a"), 200,
                 "{'messages':[{'id':'%s'}]}", message);
    assert_reply(http_get(stack->agent, "/v1/conversations/c/turns"), 200,
                 "{'turns':[{'id':'%s'}]}", turn);
    /* On a slow machine it had not yet connected, and then it was right to try again. */
    const struct process_outcome made = process_finish(maker);
    if (made.status != 0)
        assert_exit_saying(made, 7, "may have taken effect");
    assert_true(
        json_items(http_get(stack->agent, "/v1/mailboxes?prefix=session:").body, "mailboxes")
            .count <= 1);
}

static void a_full_mailbox_is_tried_again_no_sooner_than_it_says(UNIT_STATE)
{
    const struct stack *stack = stack_shared(NULL);
    const struct caller agent = api_workspace(stack);
    CLI(stack->admin, "mailbox", "set", "a", "--max-queued", "1", "--workspace", agent.workspace);
    api_send(agent, "a", "1");
    assert_exit_saying(CLI_RUN(agent, "send", "a", "2", "--retry", "0"), 6, "over_ceiling");

    const struct reply refusal = http_post(agent, "/v1/messages", "{'to':'a','payload':2}");
    const struct process sender = CLI_START(agent, "send", "a", "2");
    WAIT_UNTIL(cli_file_has(sender.err_file, " s)"));
    api_receive_one(agent, "a");
    const struct process_outcome outcome = process_finish(sender);
    assert_exit(outcome, 0);
    assert_true(strtod(strstr(outcome.err, "again in ") + strlen("again in "), NULL) >=
                strtod(http_header(refusal, "Retry-After"), NULL));
}

static void waits_and_streams_outlast_a_restart(UNIT_STATE)
{
    struct stack *stack = stack_start(STRINGS("stream.lifetime-seconds=1"));
    const struct caller agent = stack->agent;
    const struct process asker = CLI_START(agent, "ask", "human:q", "sure?");
    WAIT_UNTIL(cli_file_has(asker.err_file, "asked"));
    const struct process tail = CLI_START(agent, "tail", "--json");
    const struct process follower = CLI_START(agent, "receive", "f", "--follow", "--ack");
    const struct process waiter = CLI_START(agent, "receive", "w", "--wait");
    WAIT_UNTIL(cli_file_has(tail.err_file, "following"));
    api_send(agent, "f", "'before'");
    WAIT_UNTIL(cli_file_has(follower.out_file, "before"));

    kill(tail.pid, SIGSTOP);
    stack_halt(stack);
    stack_resume(stack);
    api_send(agent, "f", "'after'");
    api_send(agent, "w", "'awaited'");
    CLI(agent, "answer", json_text(CLI(agent, "questions", "--json"), "messages.0.id"), "yes");
    kill(tail.pid, SIGCONT);
    assert_string_equal(assert_exit(process_finish(asker), 0), "yes");
    assert_contains(assert_exit(process_finish(waiter), 0), "awaited");
    WAIT_UNTIL(cli_file_has(follower.out_file, "after"));
    kill(follower.pid, SIGTERM);
    process_finish(follower);

    api_send(agent, "the-end", "0");
    WAIT_UNTIL(cli_file_has(tail.out_file, "the-end"));
    kill(tail.pid, SIGTERM);
    const char *seen = process_finish(tail).out;
    assert_contains(seen, "message.answered");
    const char *after = scratch_text(
        "%" PRId64, json_int(scratch_copy((struct bytes){seen, strcspn(seen, "\n")}), "seq") - 1);
    int lines = 0;
    for (const char *c = seen; *c; c++)
        lines += *c == '\n';
    assert_string_equal(
        CLI_RUN(agent, "tail", "--json", "--after", after, "--count", scratch_text("%d", lines))
            .out,
        seen);
}

static void a_stream_ends_when_its_token_is_revoked(UNIT_STATE)
{
    const struct stack *stack = stack_start(STRINGS("view.capability-recheck-seconds=0.2"));
    const struct caller agent = api_workspace(stack);
    const struct process tail = CLI_START(agent, "tail");
    WAIT_UNTIL(cli_file_has(tail.err_file, "following"));
    CLI(stack->admin, "token", "revoke", json_text(CLI(agent, "whoami", "--json"), "id"));
    assert_exit_saying(process_finish(tail), 3, "unauthenticated");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(a_folder_gives_each_command_the_token_that_it_needs),
        STACK_TEST(a_named_token_comes_before_the_folders),
        STACK_TEST(settings_are_read_as_people_save_them),
        STACK_TEST(a_folders_token_goes_to_no_other_server),
        STACK_TEST(tls_is_always_verified),
        STACK_TEST(a_send_waits_for_a_server_that_is_down),
        STACK_TEST(requests_whose_replies_are_lost_act_once),
        STACK_TEST(a_full_mailbox_is_tried_again_no_sooner_than_it_says),
        STACK_TEST(waits_and_streams_outlast_a_restart),
        STACK_TEST(a_stream_ends_when_its_token_is_revoked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
