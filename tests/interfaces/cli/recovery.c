/* How an operator undoes a bad deploy or a flood, and how a reader learns of a reply that was cut.
 */
#include "support/cli.h"
#include "support/files.h"

static struct caller admin(void)
{
    return stack_shared(NULL)->admin;
}

static const char *in_workspace_of(struct caller agent)
{
    return scratch_text("--workspace=%s", agent.workspace);
}

/* Gives its dead letter. */
static const char *kill_next(struct caller agent)
{
    const char *turn = api_claim_one(agent, "default");
    assert_status(api_lease(agent, turn, "fail", "{'error':'bad deploy','retry':false}"), 200);
    return json_text(api_item(agent, json_text(turn, "id")), "deadLetterId");
}

static const char *approve_and_kill(struct caller agent)
{
    const char *id = api_submit(agent, "c", "1");
    assert_status(
        api_lease(agent, api_claim_one(agent, "default"), "suspend", "{'checkpoint':'charged'}"),
        200);
    CLI(agent, "resume", id, "yes");
    return kill_next(agent);
}

static void a_replay_goes_on_from_the_approval_unless_it_is_fresh(UNIT_STATE)
{
    for (int by_id = 0; by_id < 2; by_id++) {
        const struct caller agent = api_workspace(stack_shared(NULL));
        const char *entry = approve_and_kill(agent);
        CLI(admin(), "dead-letters", "replay", by_id ? entry : in_workspace_of(agent), "--yes");
        const char *turn = api_claim_one(agent, "default");
        assert_json(turn, "{'checkpoint':'charged','resumed':{'payload':'yes'}}");
        assert_status(api_lease(agent, turn, "ack", "{}"), 200);

        entry = approve_and_kill(agent);
        CLI(admin(), "dead-letters", "replay", by_id ? entry : in_workspace_of(agent), "--yes",
            "--fresh");
        assert_json(api_claim_one(agent, "default"), "{'checkpoint':null,'resumed':null}");
    }
}

static void named_dead_letters_are_replayed_in_the_order_of_their_turns(UNIT_STATE)
{
    const struct caller agent = api_workspace(stack_shared(NULL));
    const char *first = api_submit(agent, "c", "1");
    api_submit(agent, "c", "2");
    const char *once = kill_next(agent), *of_second = kill_next(agent);
    CLI(admin(), "dead-letters", "replay", once);
    const char *of_first = kill_next(agent);

    struct http_call *runner =
        http_start_post(agent, "/v1/queues/default/claim", "{'waitSeconds':60}");
    assert_string_equal(
        assert_exit_saying(CLI_RUN(admin(), "dead-letters", "replay", of_second, "typo", of_first),
                           4, "typo"),
        scratch_text("%s replayed\n%s replayed", of_first, of_second));
    assert_json(http_finish(runner).body, "{'turns':[{'id':'%s'}]}", first);
}

static void a_purge_cancels_only_the_mail_that_it_asked_about(UNIT_STATE)
{
    const struct caller agent = api_workspace(stack_shared(NULL));
    const char *leased = api_send(agent, "a", "1");
    const char *delivery = api_receive_one(agent, "a"), *queued = api_send(agent, "a", "2");
    const char *folder = files_temp_folder(), *screen = scratch_text("%s/screen", folder);
    const struct process purge = process_start(
        cli_script(admin(), scratch_text("cd %s; { until [ -e sure ]; do sleep 0.02; done; echo y; "
                                         "} | script -qefc 'restante mailbox purge a %s' screen",
                                         folder, in_workspace_of(agent))));
    WAIT_UNTIL(cli_file_has(screen, "which is now 1"));
    assert_status(api_lease(agent, delivery, "release", "{}"), 200);
    const char *later = api_send(agent, "a", "3");
    files_write(scratch_text("%s/sure", folder), "");
    assert_contains(assert_exit(process_finish(purge), 0), "1 cancelled");
    assert_string_equal(api_state(agent, queued), "cancelled");
    assert_string_equal(api_state(agent, leased), "queued");
    assert_string_equal(api_state(agent, later), "queued");
}

static void a_flood_is_traced_to_its_token_and_erased_by_it(UNIT_STATE)
{
    const struct caller agent = api_workspace(stack_shared(NULL));
    const struct caller bot = api_token(stack_shared(NULL), agent, "'role':'agent'");
    const char *workspace = agent.workspace;
    const char *junk = api_send(bot, "a", "1"), *junk_turn = api_submit(bot, "c", "1");
    const char *mail = api_send(agent, "a", "2"), *turn = api_submit(agent, "c", "2");
    const char *token =
        json_text(CLI(admin(), "show", junk, in_workspace_of(agent), "--json"), "tokenId");
    assert_contains(CLI(admin(), "show", junk_turn, in_workspace_of(agent)), token);

    const struct process_outcome slip =
        CLI_RUN(admin(), "workspace", "erase", workspace, "--token-id", bot.token, "--yes");
    assert_exit_saying(slip, 2, "tok-4");
    assert_lacks(slip.err, bot.token);
    assert_exit_saying(
        CLI_RUN(admin(), "workspace", "erase", workspace, "--turns", "--token-id", token), 2,
        scratch_text("all turns by %s", token));
    assert_string_equal(CLI(admin(), "workspace", "erase", workspace, "--token-id", token, "--yes"),
                        "1 erased");
    assert_string_equal(api_state(agent, junk_turn), "queued");
    assert_string_equal(
        CLI(admin(), "workspace", "erase", workspace, "--turns", "--token-id", token, "--yes"),
        "1 erased");
    assert_exit(CLI_RUN(agent, "show", junk), 4);
    assert_exit(CLI_RUN(agent, "show", junk_turn), 4);
    assert_string_equal(api_state(agent, mail), "queued");
    assert_string_equal(api_state(agent, turn), "queued");
}

static void each_retention_is_set_without_the_other(UNIT_STATE)
{
    assert_json(CLI(admin(), "workspace", "create", "kept", "--retention-days", "90", "--json"),
                "{'conversationRetentionDays':null}");
    assert_json(CLI(admin(), "workspace", "set", "kept", "--conversation-days", "400", "--json"),
                "{'messageRetentionDays':90,'conversationRetentionDays':400}");
    assert_contains(CLI(admin(), "workspace", "list"), " 400 ");
    assert_json(CLI(admin(), "workspace", "set", "kept", "--default-retention",
                    "--conversation-days", "7", "--json"),
                "{'messageRetentionDays':null,'conversationRetentionDays':7}");
    assert_json(CLI(admin(), "workspace", "set", "kept", "--conversation-days", "0", "--json"),
                "{'conversationRetentionDays':null}");
}

static void output_that_was_cut_does_not_pass_for_the_whole_reply(UNIT_STATE)
{
    const struct caller agent = api_workspace(stack_shared(NULL));
    CLI(admin(), "workspace", "set", agent.workspace, "--max-bytes", "50000");
    for (int has_result = 0; has_result < 2; has_result++) {
        const char *id = api_submit(agent, "c", "1"), *turn = api_claim_one(agent, "default");
        assert_status(api_lease(agent, turn, "output", "{'chunks':['Chapter 1']}"), 200);
        assert_status(
            api_lease(agent, turn, "output", "{'chunks':['%s']}", scratch_repeat("x", 60000)), 429);
        assert_status(
            api_lease(agent, turn, "ack", "{'result':%s}", has_result ? "\"All\"" : "null"), 200);
        assert_contains(
            assert_exit_saying(CLI_RUN(agent, "follow", id), has_result ? 0 : 1, "is not whole"),
            "Chapter 1");
        assert_exit_saying(CLI_RUN(agent, "wait", id), 0, "is not whole");
    }
}

static void a_client_is_not_told_to_resume_what_is_not_for_it(UNIT_STATE)
{
    const struct caller agent = api_workspace(stack_shared(NULL));
    struct caller client = agent;
    client.token =
        CLI(agent, "client-token", "create", "--queue", "default", "--conversation", "c");
    const char *id = CLI(client, "submit", "c", "Refund it");
    assert_status(api_lease(agent, api_claim_one(agent, "default"), "suspend",
                            "{'prompt':'fraud score','choices':['fraud']}"),
                  200);
    for (const char *const *command = STRINGS("wait", "follow"); *command; command++) {
        const struct process_outcome outcome = CLI_RUN(client, *command, id, "--timeout", "0");
        assert_exit_saying(outcome, 8, "with an agent's token");
        assert_lacks(outcome.err, "fraud");
    }
    assert_lacks(CLI(client, "show", id), "fraud");
    assert_exit_saying(CLI_RUN(client, "resume", id, "fraud"), 3, "forClient");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(a_replay_goes_on_from_the_approval_unless_it_is_fresh),
        STACK_TEST(named_dead_letters_are_replayed_in_the_order_of_their_turns),
        STACK_TEST(a_purge_cancels_only_the_mail_that_it_asked_about),
        STACK_TEST(a_flood_is_traced_to_its_token_and_erased_by_it),
        STACK_TEST(each_retention_is_set_without_the_other),
        STACK_TEST(output_that_was_cut_does_not_pass_for_the_whole_reply),
        STACK_TEST(a_client_is_not_told_to_resume_what_is_not_for_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
