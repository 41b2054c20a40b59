/* Rows of the store contradict each other, as after a careless edit. */
#include <string.h>

#include "promises/drills/drill.h"
#include "support/api.h"

static struct stack *start(void)
{
    struct stack *stack = stack_start_with((struct stack_plan){
        .settings = STRINGS("sweep.interval-seconds=0.1"), .movable_clock = true});
    stack_allow_log(stack, "the store is damaged");
    return stack;
}

static void polling_a_mailbox_that_lost_a_payload_fails_nobody_else(UNIT_STATE)
{
    const struct stack *stack = start();
    const struct caller agent = stack->agent, other = api_workspace(stack);
    const char *lost = api_send(agent, "task:1", "1");
    api_send(agent, "task:1", "2");
    sql_run(stack, "DELETE FROM payloads WHERE item_id = 1");
    for (int round = 0; round < 16; round++) {
        struct http_call *calls[8];
        for (size_t i = 0; i < 8; i++)
            calls[i] = i % 2 ? http_start_post(other, "/v1/messages", "{'to':'a','payload':1}")
                             : http_start_post(agent, "/v1/mailboxes/task:1/receive", "{}");
        for (size_t i = 0; i < 8; i++)
            assert_status(http_finish(calls[i]), i % 2 ? 201 : 503);
    }
    assert_contains(
        assert_refused(http_get(agent, "/v1/messages/%s", lost), 503, "store_unavailable"),
        "damaged");
    assert_reply(http_get(stack->nobody, "/readyz"), 200, "{'store':true}");

    /* Once from each of the two workers, at most. */
    const char *line = "the payload of msg-1 is missing", *logged = strstr(stack_log(stack), line);
    assert_non_null(logged);
    logged = strstr(logged + 1, line);
    assert_true(!logged || !strstr(logged + 1, line));

    assert_status(http_delete(agent, "/v1/messages/%s", lost), 204);
    assert_json(api_receive_one(agent, "task:1"), "{'payload':2}");
}

static void the_sweep_does_all_but_the_damaged_rows(UNIT_STATE)
{
    const struct stack *stack = start();
    const struct caller agent = stack->agent;
    for (int i = 0; i < 12; i++)
        api_mail(agent, "'to':'task:%d','payload':1,'ttlSeconds':600,'kind':'question'", i % 4);
    for (int i = 0; i < 3; i++) {
        api_submit(agent, scratch_text("chat-%d", i), "1");
        api_claim_one(agent, "default");
    }
    assert_status(http_delete(agent, "/v1/messages/msg-2"), 204);
    sql_run(stack, "DELETE FROM lanes WHERE name = 'task:1';"
                   "DELETE FROM items WHERE id = 1;"
                   "UPDATE items SET kind = 99 WHERE id = 13");

    stack_shift_clock(stack, CLOCK_HOUR);
    api_await_sweep(stack);
    assert_string_equal(sql_run(stack, "SELECT group_concat(id) FROM items WHERE state = 3"),
                        "3,4,5,7,8,9,11,12");
    assert_string_equal(sql_run(stack, "SELECT group_concat(question_id) FROM (SELECT question_id "
                                       "FROM gates WHERE closed_at IS NULL ORDER BY 1)"),
                        "1,6,10");
    assert_int_equal(sql_int(stack, "SELECT count(*) FROM items WHERE id > 13 AND attempts = 1"),
                     2);
    assert_contains(stack_log(stack), "lane 2 is missing");
    assert_contains(stack_log(stack), "msg-1 has a gate");

    for (int month = 1; month <= 2; month++) {
        stack_shift_clock(stack, month * 31 * CLOCK_DAY);
        api_await_sweep(stack);
    }
    assert_string_equal(
        sql_run(stack, "SELECT group_concat(id) FROM (SELECT id FROM items ORDER BY 1)"),
        "2,6,10,13");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(polling_a_mailbox_that_lost_a_payload_fails_nobody_else),
        STACK_TEST(the_sweep_does_all_but_the_damaged_rows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
