/* A newer release migrates the store while this one is running. */
#include <string.h>

#include "promises/drills/drill.h"
#include "support/api.h"

static int count_of(const char *text, const char *part)
{
    int count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static void nothing_is_written_once_the_format_has_moved(UNIT_STATE)
{
    struct stack *stack = stack_start(STRINGS("sweep.interval-seconds=0.1"));
    const struct caller agent = stack->agent;
    stack_allow_log(stack, "moved it to format 1000");
    const char *message = api_send(agent, "task:1", "1");
    api_submit(agent, "chat", "1");
    const char *turn = api_claim_one(agent, "default");

    sql_run(stack, "PRAGMA user_version = 1000");
    const char *before = sql_dump(stack, NULL);
    for (int i = 0; i < 10; i++)
        assert_contains(assert_refused(drill_send(stack), 503, "store_unavailable"), "upgraded");
    assert_refused(api_lease(agent, turn, "ack", "{}"), 503, "store_unavailable");
    assert_refused(http_post(agent, "/v1/mailboxes/task:1/receive", "{}"), 503,
                   "store_unavailable");
    drill_await_readiness(stack, 503, "{'store':false}");
    drill_check_reads(stack, message);

    /* A line from the pool, and one from the sweeper. */
    WAIT_UNTIL(count_of(stack_log(stack), "moved it to format 1000") >= 2);
    stack_halt(stack);
    assert_int_equal(count_of(stack_log(stack), "moved it to format 1000"), 2);
    assert_string_equal(sql_dump(stack, NULL), before);
}

int main(void)
{
    const struct CMUnitTest tests[] = {STACK_TEST(nothing_is_written_once_the_format_has_moved)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
