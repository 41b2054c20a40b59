/* Other systems' conversation ids, and addresses with a plus, in each command that has one. */
#include <string.h>

#include "base/memory.h"
#include "support/cli.h"

static const char *const ids[] = {
    "agent:main:whatsapp:+15555550100",
    "-1001234567890",
    "spaces/AAA/threads/BBB",
    "/room//a/turns/",
    "Team chat ",
    "100%25 %zz",
    "a?limit=1&b#c",
    "a*",
    "{a,b}[1-2]",
    "Zoë/会話",
};

static void assert_only(const char *json, const char *list, const char *member, const char *value)
{
    assert_string_equal(json_text(json, scratch_text("%s0.%s", list, member)), value);
    assert_null(json_at(json, scratch_text("%s1", list)));
}

static void a_foreign_id_is_submitted_to_listed_and_shown(UNIT_STATE)
{
    const struct caller agent = api_workspace(stack_shared(NULL));
    for (const char *const *id = ids; id < ids + COUNT_OF(ids); id++) {
        const char *turn = CLI(agent, "submit", *id, "text");
        assert_string_equal(json_text(api_item(agent, turn), "conversationId"), *id);
        assert_only(CLI(agent, "turns", *id, "--json"), "turns.", "id", turn);
        assert_only(CLI(agent, "conversations", "--prefix", *id, "--json"), "conversations.", "id",
                    *id);
        assert_contains(CLI(agent, "show", turn), *id);
        assert_contains(CLI(agent, "conversations"), *id);
    }
    const char *events = CLI(agent, "tail", "--after", "0", "--count", "10");
    for (size_t i = 0; i < COUNT_OF(ids); i++)
        assert_contains(events, ids[i]);
}

static void a_foreign_id_selects_just_its_own_dead_letters(UNIT_STATE)
{
    const struct stack *stack = stack_shared(NULL);
    const struct caller agent = api_workspace(stack), admin = stack->admin;
    for (size_t i = 0; i < COUNT_OF(ids); i++)
        CLI(agent, "submit", "--max-retries", "0", ids[i], "-1");
    CLI(agent, "work", "--until-empty", "--", "false");
    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        assert_only(CLI(admin, "dead-letters", "list", "--conversation", ids[i], "--json"), "",
                    "conversationId", ids[i]);
        assert_contains(CLI(admin, "dead-letters", i % 2 ? "purge" : "replay", "--conversation",
                            ids[i], "--yes"),
                        "1 ");
    }
}

static void an_id_is_read_as_people_type_it_or_refused_with_its_cause(UNIT_STATE)
{
    const struct caller agent = api_workspace(stack_shared(NULL));
    assert_json(CLI(agent, "submit", "a/b\r\n", "x", "--json"), "{'conversationId':'a/b'}");
    assert_json(assert_exit_saying(CLI_RUN(agent, "submit", " plain ", "x", "--json"), 0,
                                   "to mean 'plain'"),
                "{'conversationId':'plain'}");
    CLI(agent, "submit", scratch_text("/%0511d", 0), "x");
    for (const char *const *id = STRINGS("", "a\033b", "\xff", scratch_text("%0513d", 0)); *id;
         id++)
        assert_exit_saying(CLI_RUN(agent, "submit", *id, "x"), 2, "1 to 512 bytes of UTF-8");
    for (const char *const *id = STRINGS(".", "..", "a/../b"); *id; id++)
        assert_exit_saying(CLI_RUN(agent, "turns", *id), 2, ". or .. as a part");
}

static void an_address_may_hold_a_plus(UNIT_STATE)
{
    const struct stack *stack = stack_shared(NULL);
    const struct caller agent = api_workspace(stack);
    const char *address = "sms:+15555550100", *id = CLI(agent, "send", address, "hello");
    assert_only(CLI(agent, "messages", address, "--json"), "messages.", "id", id);
    assert_only(CLI(agent, "mailboxes", "--prefix", "sms:+1", "--json"), "mailboxes.", "address",
                address);
    CLI(stack->admin, "mailbox", "set", address, "--max-queued", "7", "--workspace",
        agent.workspace);
    assert_json(CLI(agent, "mailbox", "show", address, "--json"), "{'queued':1,'maxQueued':7}");
    assert_contains(CLI(agent, "receive", address, "--ack"), "hello");
    CLI(agent, "team", "set", "team:a+b", "other");
    CLI(agent, "team", "join", "team:a+b", address);
    assert_contains(CLI(agent, "team", "show", "team:a+b"), address);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(a_foreign_id_is_submitted_to_listed_and_shown),
        STACK_TEST(a_foreign_id_selects_just_its_own_dead_letters),
        STACK_TEST(an_id_is_read_as_people_type_it_or_refused_with_its_cause),
        STACK_TEST(an_address_may_hold_a_plus),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
