/* The commands that an agent uses. */
#include <signal.h>
#include <string.h>

#include "support/cli.h"
#include "support/files.h"

static const char numbers[] = "[130775545883395173, 18446744073709551617, 1.10, -0]";

static const struct stack *shared(void)
{
    return stack_shared(
        STRINGS("coordinator.retry-backoff-seconds=0.01", "mailbox.max-queued=1000"));
}

static const char *take(struct caller agent, const char *address)
{
    return json_at(CLI(agent, "receive", address, "--wait", "30", "--json"), "messages.0");
}

static const char *receipt_of(struct caller agent, const char *address)
{
    return json_text(take(agent, address), "receipt");
}

static void text_is_sent_as_a_string_whatever_it_looks_like(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    for (const char *const *text = STRINGS("42", "", "-", "--help", "@file", "$(id) \"ü\"\n\\");
         *text; text++)
        assert_string_equal(
            json_text(api_item(agent, CLI(agent, "send", "a", "--", *text)), "payload"), *text);
}

static void data_arrives_byte_for_byte_from_every_source(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    static const char document[] = "{\"a\\u0000b\" :\r\n\t[1E+2, \"\\ud836\\udc00\\/\"]}";
    const char *file = scratch_text("%s/data.json", files_temp_folder());
    files_write(file, scratch_text("\xEF\xBB\xBF%s\r\n", document));
    CLI(agent, "send", "a", "--data", document);
    CLI(agent, "send", "a", "--data", scratch_text("@%s", file));
    struct process_plan piped = cli_plan(agent, STRINGS("send", "a", "--data", "-"));
    piped.input = document;
    assert_exit(process_run(piped), 0);
    for (int i = 0; i < 3; i++)
        assert_string_equal(json_at(take(agent, "a"), "payload"), document);

    CLI(agent, "send", "a", "--text-file", file);
    assert_string_equal(json_text(take(agent, "a"), "payload"), scratch_text("%s\r\n", document));
}

static void a_payload_may_fill_its_limit_and_no_more(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    struct process_plan plan = cli_plan(agent, STRINGS("send", "a", "--text-file", "-"));
    plan.input = scratch_repeat("x", (1 << 20) - 1);
    assert_exit_saying(process_run(plan), 2, "too large");
    plan.input++;
    assert_exit(process_run(plan), 0);
    assert_string_equal(json_text(take(agent, "a"), "payload"), plan.input);
}

static void big_numbers_keep_their_digits_on_every_road(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared()), admin = shared()->admin;
    const char *id =
        CLI(agent, "send", "a", "--data", numbers, "--delay", "0.05", "--reply-to", "b");
    CLI(agent, "fail", receipt_of(agent, "a"), "once");
    CLI(agent, "fail", receipt_of(agent, "a"), "twice", "--no-retry");
    const char *dead = CLI(admin, "dead-letters", "list", "--workspace", agent.workspace, "--json");
    assert_string_equal(json_text(dead, "0.payload"), numbers);
    assert_contains(CLI(admin, "dead-letters", "show", json_text(dead, "0.id")), numbers);
    assert_json(take(agent, "b"), "{'kind':'notice'}");
    CLI(admin, "dead-letters", "replay", json_text(dead, "0.id"));

    const struct process follower = CLI_START(agent, "receive", "a", "--follow", "--json");
    WAIT_UNTIL(cli_file_has(follower.out_file, "\n"));
    kill(follower.pid, SIGTERM);
    const char *delivery = process_finish(follower).out;
    assert_string_equal(json_at(delivery, "payload"), numbers);
    CLI(agent, "ack", json_text(delivery, "receipt"), "--data", numbers);
    assert_contains(CLI(agent, "receive", "b"), numbers);
    assert_contains(CLI(agent, "show", id), numbers);
    assert_contains(CLI(agent, "messages", "a"), numbers);

    const char *turn = CLI(agent, "submit", "c", "--data", numbers);
    CLI(agent, "work", "--until-empty", "--", "cat");
    assert_string_equal(CLI(agent, "wait", turn), numbers);
}

static void a_key_makes_the_whole_command_repeatable(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const char *id = CLI(agent, "send", "a", "x", "--key", "k");
    assert_string_equal(
        assert_exit_saying(CLI_RUN(agent, "send", "a", "x", "--key", "k"), 0, "used before"), id);
    assert_exit_saying(CLI_RUN(agent, "send", "a", "y", "--key", "k"), 5, "idempotency_conflict");
    assert_string_not_equal(CLI(agent, "send", "a", "x"), CLI(agent, "send", "a", "x"));
}

static void receive_takes_one_message_for_half_an_hour(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const char *first = api_send(agent, "a", "1"), *second = api_send(agent, "a", "2");
    const int64_t before = clock_wall();
    const char *reply = CLI(agent, "receive", "a", "--json");
    assert_json(reply, "{'messages':[{'id':'%s'}]}", first);
    assert_in_range(json_int(reply, "messages.0.leaseExpiresAt") - CLOCK_HOUR / 2, before,
                    clock_wall());
    assert_string_equal(api_state(agent, second), "queued");

    const char *longer =
        CLI(agent, "extend", json_text(reply, "messages.0.receipt"), "--lease", "2h", "--json");
    assert_in_range(json_int(longer, "leaseExpiresAt") - 2 * CLOCK_HOUR, before, clock_wall());
    assert_json(CLI(agent, "receive", "a", "--takeover", "--max", "5", "--ack", "--json"),
                "{'messages':[{'id':'%s'},{'id':'%s'}]}", first, second);
    assert_string_equal(api_state(agent, second), "handled");
}

static void only_a_wait_that_runs_out_is_a_timeout(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    assert_string_equal(assert_exit_saying(CLI_RUN(agent, "receive", "a"), 0, "no messages"), "");
    assert_json(assert_exit(CLI_RUN(agent, "receive", "--wait", "0.1", "a", "--json"), 8),
                "{'messages':[]}");
}

static void a_message_that_cannot_be_printed_goes_back(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const char *id = api_send(agent, "a", "1");
    assert_exit_saying(process_run(cli_script(agent, "restante receive a --ack >/dev/full")), 1,
                       "cannot write");
    assert_exit(process_run(cli_script(agent, "restante receive a --ack >&-")), 1);
    assert_json(api_item(agent, id), "{'state':'queued','attempt':1}");
    assert_exit(process_run(cli_script(agent, "restante receive a --follow >/dev/full")), 1);
    assert_string_not_equal(api_state(agent, id), "handled");
}

static void the_lease_verbs_settle_a_message(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const char *id = CLI(agent, "send", "a", "job", "--from", "boss", "--reply-to", "boss");
    const char *stale = receipt_of(agent, "a");
    assert_string_equal(CLI(agent, "release", stale), scratch_text("%s queued", id));
    assert_exit_saying(CLI_RUN(agent, "ack", stale), 5, "lease_lost");
    CLI(agent, "fail", receipt_of(agent, "a"), "flaky", "--delay", "0");
    const char *delivery = take(agent, "a");
    assert_json(delivery, "{'attempt':2,'from':'boss'}");
    assert_string_equal(CLI(agent, "ack", json_text(delivery, "receipt"), "done"),
                        scratch_text("%s handled", id));
    assert_json(take(agent, "boss"), "{'kind':'result','payload':'done','inReplyTo':'%s'}", id);
    assert_contains(CLI(agent, "show", id, "--history"), "message.released");
}

static void ask_prints_the_answer(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const struct process asker = CLI_START(agent, "ask", "human:a", "Ship it?", "--from", "task:b");
    const struct process_outcome received = CLI_RUN(agent, "receive", "human:a", "--wait");
    const char *id = json_text(CLI(agent, "questions", "--json"), "messages.0.id");
    assert_exit_saying(received, 0, scratch_text("restante answer %s", id));
    assert_contains(CLI(agent, "questions"), "Ship it?");
    CLI(agent, "answer", id, "Yes\nnow");
    assert_string_equal(assert_exit_saying(process_finish(asker), 0, id), "Yes\nnow");
    assert_exit_saying(CLI_RUN(agent, "answer", id, "No"), 5, "already_answered");
}

static void a_question_outlives_the_wait_for_it(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const char *id =
        json_text(assert_exit_saying(CLI_RUN(agent, "ask", "a", "?", "--timeout", "0.05", "--json"),
                                     8, "restante wait msg-"),
                  "id");
    assert_exit(CLI_RUN(agent, "wait", id, "--timeout", "0"), 8);
    CLI(agent, "cancel", id);
    assert_exit_saying(CLI_RUN(agent, "wait", id), 5, "gate_closed");
}

static void submit_waits_for_however_the_turn_ends(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    struct process waiter = CLI_START(agent, "submit", "c", "one", "--queue", "q", "--wait");
    assert_status(api_lease(agent, api_claim_one(agent, "q"), "ack", "{'result':'fine'}"), 200);
    assert_string_equal(assert_exit(process_finish(waiter), 0), "fine");

    waiter = CLI_START(agent, "submit", "c", "--wait", "two", "--max-retries", "0");
    assert_status(api_lease(agent, api_claim_one(agent, "default"), "fail", "{'error':'broke'}"),
                  200);
    assert_exit_saying(process_finish(waiter), 1, "is dead: broke");

    const char *id = json_text(
        assert_exit(CLI_RUN(agent, "submit", "c", "3", "--wait=0.05", "--json"), 8), "id");
    assert_contains(CLI(agent, "conversations"), "\nc ");
    assert_contains(CLI(agent, "queue", "list"), "default  1");
    assert_string_equal(assert_exit(CLI_RUN(agent, "cancel", "turn-999999", id), 4),
                        scratch_text("%s cancelled", id));
    assert_exit_saying(CLI_RUN(agent, "wait", id), 5, "cancelled");
    assert_string_equal(
        json_column(CLI(agent, "turns", "c", "--newest", "--json"), "turns", "state"),
        "cancelled dead completed");
}

static void a_session_needs_no_address_on_its_commands(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    struct caller session = agent;
    session.token =
        json_text(CLI(agent, "session", "create", "helper", "--queue", "q, r", "--json"), "token");
    assert_contains(CLI(session, "whoami"), "q,r");
    api_send(agent, "session:helper", "'hello'");
    assert_contains(CLI(session, "receive"), "hello");
    assert_exit(CLI_RUN(session, "receive", "task:other"), 3);
    assert_exit_saying(CLI_RUN(agent, "receive"), 2, "no single address");

    const char *renewed = CLI(agent, "session", "renew", "helper");
    assert_exit(CLI_RUN(session, "whoami"), 3);
    session.token = renewed;
    assert_contains(CLI(session, "messages"), "hello");
    CLI(agent, "session", "end", "session:helper");
    assert_exit_saying(CLI_RUN(agent, "send", "session:helper", "late"), 5, "session_ended");
}

static void the_own_address_may_come_from_the_environment(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const char *script =
        "export RESTANTE_ADDRESS=task:me; restante send task:me hi >&2; restante receive --json";
    assert_json(assert_exit(process_run(cli_script(agent, script)), 0),
                "{'messages':[{'from':'task:me'}]}");
}

static void a_new_team_reaches_members_that_are_not_live(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    CLI(agent, "team", "set", "team:set", "a");
    CLI(agent, "team", "join", "team:joined", "b");
    CLI(agent, "send", "team:set", "to a");
    CLI(agent, "send", "team:joined", "to b");
    assert_json(CLI(agent, "mailbox", "show", "a", "--json"), "{'queued':1,'live':false}");
    assert_json(take(agent, "b"), "{'team':'team:joined'}");
}

static void changing_members_keeps_a_teams_fanout(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    CLI(agent, "team", "set", "t", "a", "--fanout", "LIVE");
    CLI(agent, "team", "set", "t", "b", "c");
    CLI(agent, "team", "join", "t", "d");
    CLI(agent, "team", "leave", "t", "b");
    assert_json(CLI(agent, "team", "show", "t", "--json"), "{'fanout':'live','members':['c','d']}");
    assert_contains(CLI(agent, "team", "list"), "c,d");
    CLI(agent, "team", "delete", "t");
    assert_exit(CLI_RUN(agent, "team", "show", "t"), 4);
}

static void invite_prints_a_link_that_can_be_redeemed(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const char *url = CLI(agent, "invite", "human:*", "--answer", "--ttl", "5m");
    assert_contains(url, scratch_text("%s/console/view.html#", agent.url));
    struct caller viewer = agent;
    viewer.token = json_text(assert_status(http_post(shared()->nobody, "/v1/invites/redeem",
                                                     "{'code':'%s'}", strchr(url, '#') + 1),
                                           201),
                             "token");
    assert_json(CLI(viewer, "whoami", "--json"),
                "{'role':'viewer','answer':true,'addresses':['human:*']}");
}

static void lists_follow_every_page(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    for (int batch = 0; batch < 2; batch++)
        assert_status(http_post(agent, "/v1/messages/batch",
                                "{'messages':[%s{'to':'b','payload':0}]}",
                                scratch_repeat("{\"to\":\"a\",\"payload\":0},", 260)),
                      201);
    assert_int_equal(
        json_items(CLI(agent, "messages", "a", "--state", "queued", "--json"), "messages").count,
        520);
    assert_int_equal(
        json_items(CLI(agent, "messages", "a", "--limit", "501", "--json"), "messages").count, 501);
    assert_json(CLI(agent, "mailboxes", "--prefix", "b", "--json"), "{'mailboxes':[{'queued':2}]}");
}

static void assert_harmless(const char *shown)
{
    assert_contains(shown, "\\u001b]0;x\\u0007\\u009b\\u202e");
    for (const char *c = shown; *c; c++)
        assert_true((*c >= ' ' && *c <= '~') || *c == '\n' || *c == '\r');
}

static void control_characters_never_reach_a_terminal(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared()), admin = shared()->admin;
    const char *text = scratch_text("\x1b]0;x\a\xc2\x9b\xe2\x80%c\nreceipt forged", 0xAE);
    const char *id = CLI(agent, "send", "a", text, "--kind", "question");
    const char *shown = CLI(agent, "receive", "a", "--lease", "0.001");
    assert_harmless(shown);
    assert_lacks(shown, "\nreceipt forged");
    assert_harmless(CLI(agent, "messages", "a"));
    assert_harmless(cli_on_terminal(agent, STRINGS("show", id, "--json"), "").out);
    assert_string_equal(json_text(CLI(agent, "show", id, "--json"), "payload"), text);
    CLI(agent, "answer", id, text);
    assert_harmless(CLI(agent, "wait", id));

    const char *turn = CLI(agent, "submit", "c", text, "--max-retries", "0");
    assert_harmless(
        CLI_RUN(agent, "work", "--text", "--count", "1", "--", "sh", "-c", "cat >&2; false").err);
    assert_harmless(CLI_RUN(agent, "wait", turn).err);
    assert_harmless(CLI(admin, "dead-letters", "list", "--workspace", agent.workspace));
    assert_harmless(CLI(admin, "freeze", "on", text));
    assert_harmless(CLI(admin, "status"));
    CLI(admin, "freeze", "off");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(text_is_sent_as_a_string_whatever_it_looks_like),
        STACK_TEST(data_arrives_byte_for_byte_from_every_source),
        STACK_TEST(a_payload_may_fill_its_limit_and_no_more),
        STACK_TEST(big_numbers_keep_their_digits_on_every_road),
        STACK_TEST(a_key_makes_the_whole_command_repeatable),
        STACK_TEST(receive_takes_one_message_for_half_an_hour),
        STACK_TEST(only_a_wait_that_runs_out_is_a_timeout),
        STACK_TEST(a_message_that_cannot_be_printed_goes_back),
        STACK_TEST(the_lease_verbs_settle_a_message),
        STACK_TEST(ask_prints_the_answer),
        STACK_TEST(a_question_outlives_the_wait_for_it),
        STACK_TEST(submit_waits_for_however_the_turn_ends),
        STACK_TEST(a_session_needs_no_address_on_its_commands),
        STACK_TEST(the_own_address_may_come_from_the_environment),
        STACK_TEST(a_new_team_reaches_members_that_are_not_live),
        STACK_TEST(changing_members_keeps_a_teams_fanout),
        STACK_TEST(invite_prints_a_link_that_can_be_redeemed),
        STACK_TEST(lists_follow_every_page),
        STACK_TEST(control_characters_never_reach_a_terminal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
