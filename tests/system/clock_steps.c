/* The wall clock steps back a day, and then returns. */
#include "support/api.h"

static struct stack *start(void)
{
    return stack_start_with((struct stack_plan){.settings = STRINGS("sweep.interval-seconds=0.1"),
                                                .movable_clock = true});
}

static void undelayed_work_is_delivered_in_order_throughout(UNIT_STATE)
{
    const struct stack *stack = start();
    const struct caller agent = stack->agent;
    const char *first = api_send(agent, "task:1", "1");
    api_send(agent, "task:1", "2");
    api_submit(agent, "chat", "1");
    api_submit(agent, "chat", "2");
    assert_status(api_lease(agent, api_receive_one(agent, "task:1"), "release", "{}"), 200);

    stack_shift_clock(stack, -CLOCK_DAY);
    const char *third = api_send(agent, "task:1", "3");
    assert_true(json_int(api_item(agent, third), "createdAt") <
                json_int(api_item(agent, first), "createdAt") - 23 * CLOCK_HOUR);
    api_submit(agent, "chat", "3");
    for (int i = 1; i <= 5; i++) {
        if (i == 4) {
            api_send(agent, "task:1", "4");
            api_submit(agent, "chat", "4");
            stack_shift_clock(stack, 0);
            api_send(agent, "task:1", "5");
            api_submit(agent, "chat", "5");
        }
        const char *message = api_receive_one(agent, "task:1"),
                   *turn = api_claim_one(agent, "default");
        assert_json(message, "{'payload':%d}", i);
        assert_json(turn, "{'payload':%d}", i);
        api_ack(agent, message);
        api_ack(agent, turn);
    }
}

static void a_wait_keeps_its_length_across_a_step(UNIT_STATE)
{
    const struct stack *stack = start();
    for (int64_t step = -CLOCK_DAY; step <= 0; step += CLOCK_DAY) {
        const int64_t began = clock_steady();
        struct http_call *waiting =
            http_start_post(stack->agent, "/v1/mailboxes/task:1/receive", "{'waitSeconds':0.5}");
        http_idle(150);
        stack_shift_clock(stack, step);
        assert_reply(http_finish(waiting), 200, "{'messages':[]}");
        assert_true(clock_steady() - began >= 490);
    }
}

static void afterwards_leases_lapse_and_delays_end(UNIT_STATE)
{
    const struct stack *stack = start();
    const struct caller agent = stack->agent;
    api_send(agent, "task:1", "1");
    api_receive(agent, "task:1", "{'leaseSeconds':0.5}");
    stack_shift_clock(stack, -CLOCK_DAY);
    /* This wait works out that the lease has a day to run, and must not hold to that. */
    struct http_call *waiting =
        http_start_post(agent, "/v1/mailboxes/task:1/receive", "{'waitSeconds':300}");
    http_idle(700);
    stack_shift_clock(stack, 0);
    assert_reply(http_finish(waiting), 200, "{'messages':[{'payload':1,'attempt':2}]}");

    const char *delayed = assert_status(
        http_post(agent, "/v1/messages", "{'to':'task:2','payload':2,'delaySeconds':0.2}"), 201);
    api_receive_one(agent, "task:2");
    assert_true(clock_wall() >= json_int(delayed, "createdAt") + 200);
    WAIT_UNTIL(api_metric(stack, "restante_last_sweep_timestamp_seconds") >=
               clock_seconds(json_int(delayed, "createdAt")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(undelayed_work_is_delivered_in_order_throughout),
        STACK_TEST(a_wait_keeps_its_length_across_a_step),
        STACK_TEST(afterwards_leases_lapse_and_delays_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
