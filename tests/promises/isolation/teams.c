/* Delayed mail to large teams of live members. */
#include "base/bounds.h"
#include "base/buffer.h"
#include "promises/isolation/bystander.h"
#include "support/sql.h"

enum {
    TEAMS = 8
};

/* The elements of a JSON array: each number from `first` on, between two texts. */
static const char *elements(const char *before, int first, int count, const char *after)
{
    struct buffer list = {0};
    for (int i = 0; i < count; i++)
        buffer_printf(&list, "%s%s%d%s", i > 0 ? "," : "", before, first + i, after);
    const char *text = scratch_copy(buffer_bytes(&list));
    buffer_free(&list);
    return text;
}

static void make_teams_of_live_members(struct caller agent)
{
    for (int i = 0; i < TEAMS; i++)
        api_put_team(agent, scratch_text("team:%d", i), "{'members':[%s]}",
                     elements("\"m", 0, BOUNDS_TEAM_MEMBERS, "\""));
    for (int first = 0; first < BOUNDS_TEAM_MEMBERS; first += BOUNDS_PAGE_ITEMS)
        assert_status(http_post(agent, "/v1/batch", "{'calls':[%s]}",
                                elements("{\"method\":\"POST\",\"path\":\"/v1/mailboxes/m", first,
                                         BOUNDS_PAGE_ITEMS, "/receive\"}")),
                      200);
}

static void a_batch_of_delayed_mail_wakes_the_members_with_few_events(UNIT_STATE)
{
    const struct stack *stack = stack_start(STRINGS(STACK_NO_FALLBACKS));
    const struct caller agent = stack->agent;
    make_teams_of_live_members(agent);
    api_put_team(agent, "team:last", "{'members':['waiter']}");
    struct http_call *waiting =
        http_start_post(agent, "/v1/mailboxes/waiter/receive", "{'waitSeconds':60}");
    WAIT_UNTIL(json_matches(api_mailbox(agent, "waiter"), "{\"live\":true}"));
    struct bystander *bystander = bystander_start(stack);

    struct buffer batch = {0};
    for (int i = 0; i < BOUNDS_PAGE_ITEMS - 1; i++)
        buffer_add_text(&batch, json_format("{'to':'team:%d','payload':1,'delaySeconds':%d},",
                                            i % TEAMS, 9000 - i));
    assert_status(http_post(agent, "/v1/messages/batch",
                            "{'messages':[%s{'to':'team:last','payload':7,'delaySeconds':0.5}]}",
                            batch.data),
                  201);
    buffer_free(&batch);
    assert_reply(http_finish(waiting), 200, "{'messages':[{'payload':7}]}");
    bystander_finish(bystander);
    assert_in_range(sql_int(stack, "SELECT count(*) FROM audit_events WHERE workspace_id = 1"),
                    BOUNDS_PAGE_ITEMS, 2 * BOUNDS_PAGE_ITEMS + BOUNDS_TEAM_MEMBERS);
}

static void members_that_wait_get_what_a_batch_had_no_time_to_copy(UNIT_STATE)
{
    const struct stack *stack = stack_start(STRINGS(STACK_NO_FALLBACKS));
    const struct caller agent = stack->agent;
    api_put_team(agent, "team:away", "{'members':[%s]}",
                 elements("\"m", 0, BOUNDS_TEAM_MEMBERS, "\""));
    api_put_team(agent, "team:last", "{'members':['waiter']}");
    struct http_call *waiting =
        http_start_post(agent, "/v1/mailboxes/waiter/receive", "{'waitSeconds':60}");
    WAIT_UNTIL(json_matches(api_mailbox(agent, "waiter"), "{\"live\":true}"));

    const char *sent = assert_status(
        http_post(agent, "/v1/messages/batch", "{'messages':[%s,{'to':'team:last','payload':7}]}",
                  elements("{\"to\":\"team:away\",\"payload\":", 0, 20, "}")),
        201);
    assert_json(json_at(sent, "messages.20"), "{'state':'queued','recipient':'live'}");
    assert_reply(http_finish(waiting), 200, "{'messages':[{'payload':7}]}");
}

/* A message has the time of its transaction. */
static void a_batch_of_calls_to_a_large_team_lets_go_of_the_write_lock(UNIT_STATE)
{
    const struct stack *stack = stack_start(NULL);
    api_put_team(stack->agent, "team:t", "{'members':[%s],'fanout':'all'}",
                 elements("\"m", 0, BOUNDS_TEAM_MEMBERS, "\""));
    struct bystander *bystander = bystander_start(stack);
    const char *send =
        json_format("{'method':'POST','path':'/v1/messages','body':{'to':'team:t','payload':");
    const char *sent = assert_status(
        http_post(stack->agent, "/v1/batch", "{'calls':[%s]}", elements(send, 0, 8, "}}")), 200);
    bystander_finish(bystander);
    assert_true(json_int(sent, "replies.7.body.createdAt") >
                json_int(sent, "replies.0.body.createdAt"));
    assert_int_equal(json_int(api_mailbox(stack->agent, "m999"), "queued"), 8);
}

/* Each message lists 200 KB of members that were away. */
static void a_page_of_a_large_teams_mail_ends_early_and_the_next_goes_on(UNIT_STATE)
{
    const struct caller agent = stack_start(NULL)->agent;
    const char *away =
        elements(scratch_text("\"%s", scratch_repeat("m", 196)), 0, BOUNDS_TEAM_MEMBERS - 1, "\"");
    api_put_team(agent, "team:t", "{'members':['here',%s]}", away);
    api_receive(agent, "here", "{}");
    for (int i = 0; i < 50; i++)
        api_send(agent, "team:t", "1");
    const char *path = "/v1/messages?address=team:t&limit=500";
    const char *first = assert_status(http_get(agent, "%s", path), 200);
    const size_t count = json_items(first, "messages").count;
    assert_in_range(count, 1, 49);
    const struct reply rest = http_get(agent, "%s&after=%s", path, json_text(first, "next"));
    assert_int_equal(count + json_items(assert_status(rest, 200), "messages").count, 50);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BYSTANDER_TEST(a_batch_of_delayed_mail_wakes_the_members_with_few_events),
        STACK_TEST(members_that_wait_get_what_a_batch_had_no_time_to_copy),
        BYSTANDER_TEST(a_batch_of_calls_to_a_large_team_lets_go_of_the_write_lock),
        STACK_TEST(a_page_of_a_large_teams_mail_ends_early_and_the_next_goes_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
