/* What the CLI says when a command would otherwise fail, or do nothing, without a clear reason. */
#include <string.h>

#include "base/refusal.h"
#include "cli/advice.h"
#include "support/cli.h"

static void assert_advises(struct process_outcome outcome, int status, const char *advice)
{
    assert_exit_saying(outcome, status, advice);
    for (const char *const *part = STRINGS("/v1/", "/administration/", "?workspace"); *part; part++)
        assert_lacks(outcome.err, *part);
}

static void a_refusal_names_a_command_and_no_route(UNIT_STATE)
{
    const struct stack *stack = stack_shared(NULL);
    const struct caller agent = api_workspace(stack), admin = stack->admin;
    const struct caller narrow =
        api_token(stack, agent, "'role':'agent','addresses':['mine'],'queues':['mine']");
    assert_advises(CLI_RUN(narrow, "receive", "other"), 3, "; `restante whoami` lists them");
    assert_advises(CLI_RUN(narrow, "receive", "other", "--follow"), 3, "`restante whoami`");
    assert_advises(CLI_RUN(narrow, "submit", "c", "x"), 3, "`restante whoami`");
    assert_advises(CLI_RUN(narrow, "work", "--", "true"), 3, "`restante whoami`");
    assert_advises(CLI_RUN(agent, "mailboxes", "--workspace", "other"), 3, "leave out --workspace");
    assert_advises(CLI_RUN(agent, "team", "show", "team:x"), 4,
                   "`restante team set team:x MEMBER...` makes it");
    assert_advises(CLI_RUN(admin, "mailboxes", "--workspace", "absent"), 4,
                   "`restante workspace create absent` makes it");
    assert_advises(CLI_RUN(admin, "token", "revoke", "tok-99999"), 4, "`restante token list`");
}

static void a_refusal_names_an_option_and_no_field(UNIT_STATE)
{
    const struct stack *stack = stack_shared(NULL);
    const struct caller agent = api_workspace(stack);
    CLI(agent, "send", "a", "1", "--key", "k");
    assert_advises(CLI_RUN(agent, "send", "a", "2", "--key", "k"), 5, "--key: it was used");
    assert_advises(CLI_RUN(agent, "send", "a", "2", "--ttl", "0"), 2, "--ttl must be");
    CLI(stack->admin, "mailbox", "set", "a", "--max-queued", "1", "--workspace", agent.workspace);
    assert_advises(CLI_RUN(agent, "send", "a", "2", "--retry", "0"), 6, "`restante mailbox set a`");
}

static const char *reworded(const char *error)
{
    struct arena arena = {0};
    const char *message = scratch_text("%s", advice_reword(&arena, bytes_of(error)));
    arena_free(&arena);
    return message;
}

static void the_users_own_words_are_not_reworded(UNIT_STATE)
{
    assert_string_equal(
        reworded("{\"field\":\"replyTo\",\"message\":\"replyTo: 'a replyTo' is bad\"}"),
        "--reply-to: 'a replyTo' is bad");
    assert_string_equal(reworded("{\"message\":\"replyTo is frozen; GET /v1/whoami lists them\"}"),
                        "replyTo is frozen; GET /v1/whoami lists them");
}

static void every_remedy_has_words_of_the_command_line(UNIT_STATE)
{
    static const char error[] =
        "{\"message\":\"no; do this\",\"remedy\":{\"action\":\"%s\",\"name\":\"x\",\"text\":\"do "
        "this\"}}";
    for (const char *const *action = refusal_action_names; *action; action++) {
        const char *message = reworded(scratch_text(error, *action));
        assert_true(strncmp(message, "no; ", 4) == 0);
        assert_true(strstr(message, "`restante ") || strstr(message, " --"));
    }
    assert_string_equal(reworded(scratch_text(error, "of_a_later_release")), "no; do this");
}

static void an_empty_text_is_sent_with_a_warning(UNIT_STATE)
{
    const struct caller agent = api_workspace(stack_shared(NULL));
    const char *id =
        assert_exit_saying(process_run(cli_script(agent, "true | restante send a --text-file -")),
                           0, "stdin is empty");
    assert_json(api_item(agent, id), "{'payload':''}");
    assert_exit_saying(process_run(cli_script(
                           agent, "printf '\\xef\\xbb\\xbf' >f; restante submit c --text-file f")),
                       0, "f is empty");
    assert_exit_saying(process_run(cli_script(agent, "echo | restante send a --text-file -")), 0,
                       "stdin is only white space");
    assert_exit_saying(process_run(cli_script(agent, "true | restante send a --data -")), 2,
                       "stdin is empty");
    api_receive(agent, "a", "{}");
    assert_string_equal(
        process_run(cli_script(agent, "echo 0 | restante send a --text-file -")).err, "");
}

/* The key is the address or the conversation. */
static struct process_outcome post(struct caller agent, const char *command, const char *to)
{
    return CLI_RUN(agent, command, to, "text", "--key", to, "--ttl",
                   strcmp(to, "expired") == 0 ? "1" : "1h");
}

static void kill_delivery(struct caller agent, const char *delivery)
{
    assert_status(api_lease(agent, delivery, "fail", "{'error':'no','retry':false}"), 200);
}

static void a_repeated_key_says_when_nothing_will_be_delivered(UNIT_STATE)
{
    for (const char *const *command = STRINGS("send", "submit"); *command; command++) {
        const struct caller agent = api_workspace(stack_shared(NULL));
        const char *dead = assert_exit(post(agent, *command, "dead"), 0);
        assert_exit_saying(post(agent, *command, "dead"), 0, "nothing new was stored");
        kill_delivery(agent, strcmp(*command, "send") == 0 ? api_receive_one(agent, "dead")
                                                           : api_claim_one(agent, "default"));
        assert_exit_saying(post(agent, *command, "dead"), 5,
                           scratch_text("%s, which is dead", dead));

        CLI(agent, "cancel", assert_exit(post(agent, *command, "cancelled"), 0));
        assert_exit_saying(post(agent, *command, "cancelled"), 5, "which is cancelled");

        /* Nobody looks at it meanwhile, so the store still has it as queued. */
        assert_exit(post(agent, *command, "expired"), 0);
        const int64_t expiry = clock_wall() + CLOCK_SECOND;
        WAIT_UNTIL(clock_wall() > expiry);
        assert_exit_saying(post(agent, *command, "expired"), 5, "which is expired");
    }
}

static void a_repeated_question_that_nobody_will_get_is_not_awaited(UNIT_STATE)
{
    const struct caller agent = api_workspace(stack_shared(NULL));
    assert_exit(CLI_RUN(agent, "ask", "a", "sure?", "--key", "k", "--timeout", "0"), 8);
    const char *delivery = api_receive_one(agent, "a");
    kill_delivery(agent, delivery);
    assert_exit_saying(CLI_RUN(agent, "ask", "a", "sure?", "--key", "k", "--timeout", "1"), 5,
                       "which is dead");
    CLI(agent, "answer", json_text(delivery, "id"), "yes");
    assert_string_equal(CLI(agent, "ask", "a", "sure?", "--key", "k"), "yes");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(a_refusal_names_a_command_and_no_route),
        STACK_TEST(a_refusal_names_an_option_and_no_field),
        STACK_TEST(the_users_own_words_are_not_reworded),
        STACK_TEST(every_remedy_has_words_of_the_command_line),
        STACK_TEST(an_empty_text_is_sent_with_a_warning),
        STACK_TEST(a_repeated_key_says_when_nothing_will_be_delivered),
        STACK_TEST(a_repeated_question_that_nobody_will_get_is_not_awaited),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
