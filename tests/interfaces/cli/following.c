/* How a sender follows its mail from a shell, and the tokens that a backend hands out. */
#include <string.h>

#include "support/cli.h"
#include "support/files.h"

static struct caller new_agent(void)
{
    return api_workspace(stack_shared(NULL));
}

static struct caller with_token(struct caller peer, const char *token)
{
    peer.token = token;
    return peer;
}

static void a_send_warns_only_of_an_address_where_nobody_has_received(UNIT_STATE)
{
    const struct caller agent = new_agent();
    CLI(agent, "session", "create", "reviewer");
    assert_string_equal(CLI_RUN(agent, "send", "session:reviewer", "x").err, "");
    assert_exit_saying(CLI_RUN(agent, "send", "session:reveiwer", "x"), 0,
                       "nobody has ever received at session:reveiwer");
    assert_exit_saying(CLI_RUN(agent, "ask", "session:reveiwer", "x", "--timeout", "0"), 8,
                       "mistyped");
}

static void a_wait_on_a_message_ends_as_the_message_does(UNIT_STATE)
{
    const struct caller agent = new_agent();
    const struct process sender = CLI_START(agent, "send", "a", "x", "--wait");
    const char *delivery = api_receive_one(agent, "a");
    assert_exit_saying(CLI_RUN(agent, "wait", json_text(delivery, "id"), "--timeout", "0"), 8,
                       "still delivering");
    CLI(agent, "ack", json_text(delivery, "receipt"), "merged");
    assert_string_equal(assert_exit(process_finish(sender), 0), "merged");

    const char *id = api_send(agent, "a", "1");
    CLI(agent, "fail", json_text(api_receive_one(agent, "a"), "receipt"), "no branch",
        "--no-retry");
    assert_exit_saying(CLI_RUN(agent, "wait", id), 1, "no branch");
    assert_exit_saying(CLI_RUN(agent, "send", "a", "x", "--ttl", "0.1", "--wait"), 5, "expired");
}

static void mailbox_wait_leaves_the_message_for_its_receiver(UNIT_STATE)
{
    const struct caller agent = new_agent();
    assert_exit(CLI_RUN(agent, "mailbox", "wait", "a", "--timeout", "0"), 8);
    const struct process waiter = CLI_START(agent, "mailbox", "wait", "a");
    api_mail(agent, "'to':'a','payload':1,'delaySeconds':0.2");
    assert_string_equal(assert_exit(process_finish(waiter), 0), "a has mail");
    assert_json(api_receive(agent, "a", "{}"), "{'messages':[{'attempt':1}]}");
}

/* Without ids and ages. */
static const char *tree_of(struct caller caller, const char *id)
{
    return assert_exit(
        process_run(cli_script(
            caller,
            scratch_text(
                "restante messages --thread %s | sed -E 's/msg-[0-9]+  //; s/, [^,]* ago//'", id))),
        0);
}

static void a_thread_shows_each_message_under_the_one_that_it_follows(UNIT_STATE)
{
    const struct caller agent = new_agent();
    CLI(agent, "team", "set", "t", "a", "b");
    const char *first = CLI(agent, "send", "team:t", "one\ntwo\033", "--from", "lead");
    const char *asked = api_mail(
        agent, "'to':'lead','from':'a','kind':'question','payload':'why','inReplyTo':'%s'", first);
    CLI(agent, "send", "lead", "later", "--from", "b", "--in-reply-to", first);
    CLI(agent, "send", "a", "because", "--from", "lead", "--in-reply-to", asked);
    CLI(agent, "ack", json_text(api_receive_one(agent, "b"), "receipt"), "done");
    assert_string_equal(tree_of(agent, asked), "message from lead to team:t, handled\n"
                                               "| one\n"
                                               "| two\\u001b\n"
                                               "  copy from lead to a, queued\n"
                                               "  copy from lead to b, handled\n"
                                               "  = done\n"
                                               "  question from a to lead, queued, not answered\n"
                                               "  | why\n"
                                               "    message from lead to a, queued\n"
                                               "    | because\n"
                                               "  message from b to lead, queued\n"
                                               "  | later");
    const struct caller member =
        api_token(stack_shared(NULL), agent, "'role':'agent','addresses':['b']");
    assert_string_equal(tree_of(member, first), "message from lead to b, handled\n"
                                                "| one\n"
                                                "| two\\u001b\n"
                                                "= done\n"
                                                "  message from b to lead, queued\n"
                                                "  | later");
}

static void a_client_token_reaches_its_conversations_until_it_is_revoked(UNIT_STATE)
{
    const struct caller agent = new_agent();
    assert_exit_saying(CLI_RUN(agent, "client-token", "create"), 2, "--conversation or --prefix");
    assert_exit_saying(CLI_RUN(agent, "client-token", "create", "--prefix", "user-1"), 2,
                       "--prefix");
    const char *made = CLI(agent, "client-token", "create", "--queue", "chat", "--conversation",
                           "a,b/c", "--json");
    const struct caller user = with_token(agent, json_text(made, "token"));
    const char *id = CLI(user, "submit", "a,b/c", "hello");
    assert_exit(CLI_RUN(user, "submit", "a", "hello"), 3);
    CLI(agent, "work", "--queue", "chat", "--stream", "--text", "--count", "1", "--", "cat");
    assert_string_equal(CLI(user, "follow", id), "hello");
    CLI(agent, "client-token", "revoke", json_text(made, "id"));
    assert_exit(CLI_RUN(user, "follow", id), 3);
}

static void no_claim_holds_however_the_token_is_made(UNIT_STATE)
{
    const struct stack *stack = stack_shared(NULL);
    const char *db = scratch_text("%s/restante.db", stack->dir);
    const char *const *tokens =
        STRINGS(CLI(stack->admin, "token", "create", "--no-claim"),
                CLI(stack->nobody, "token", "create", "--no-claim", "--db", db),
                json_text(CLI(stack->agent, "session", "create", "--queue", "default", "--no-claim",
                              "--json"),
                          "token"));
    for (; *tokens; tokens++) {
        CLI(with_token(stack->agent, *tokens), "submit", "c", "x");
        assert_exit(
            CLI_RUN(with_token(stack->agent, *tokens), "work", "--until-empty", "--", "true"), 3);
    }
}

static void tail_shows_only_the_types_asked_for(UNIT_STATE)
{
    const struct caller agent = new_agent();
    CLI(agent, "cancel", api_submit(agent, "c", "1"));
    assert_json(CLI(agent, "tail", "--after", "0", "--count", "1", "--types",
                    "message.*,turn.cancelled", "--json"),
                "{'type':'turn.cancelled'}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(a_send_warns_only_of_an_address_where_nobody_has_received),
        STACK_TEST(a_wait_on_a_message_ends_as_the_message_does),
        STACK_TEST(mailbox_wait_leaves_the_message_for_its_receiver),
        STACK_TEST(a_thread_shows_each_message_under_the_one_that_it_follows),
        STACK_TEST(a_client_token_reaches_its_conversations_until_it_is_revoked),
        STACK_TEST(no_claim_holds_however_the_token_is_made),
        STACK_TEST(tail_shows_only_the_types_asked_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
