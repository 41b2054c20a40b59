/* The wall clock steps a day back or ahead, and then returns. */
#include "support/api.h"
#include "support/sql.h"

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

static const char *claim_for(struct caller agent, const char *conversation, int seconds)
{
    api_submit(agent, conversation, "'%s'", conversation);
    return json_at(api_claim(agent, "default", "{'leaseSeconds':%d}", seconds), "turns.0");
}

/* Each is long enough to be standing when the clock is corrected, however slow the test. */
static void what_was_timed_a_day_ahead_lasts_its_own_length(UNIT_STATE)
{
    const struct stack *stack = start();
    const struct caller agent = stack->agent;
    stack_shift_clock(stack, CLOCK_DAY);
    claim_for(agent, "leased", 600);
    assert_status(api_lease(agent, claim_for(agent, "failed", 600), "fail",
                            "{'error':'x','delaySeconds':600}"),
                  200);
    assert_status(
        http_delete(agent, "/v1/turns/%s", json_text(claim_for(agent, "held", 600), "id")), 204);
    api_submit(agent, "held", "'held'");
    claim_for(agent, "long", 7200);
    api_mail(agent, "'to':'task:1','payload':1,'delaySeconds':600");
    api_mail(agent, "'to':'task:1','payload':2,'delaySeconds':7200");
    api_receive(agent, "task:gone", "{}");

    stack_shift_clock(stack, 0);
    api_await_sweep(stack);
    assert_json(api_claim(agent, "default", "{}"), "{'turns':[]}");
    assert_json(api_receive(agent, "task:1", "{}"), "{'messages':[]}");

    stack_shift_clock(stack, CLOCK_HOUR);
    assert_json(api_claim(agent, "default", "{'max':10,'leaseSeconds':36000}"),
                "{'turns':[{},{},{}]}");
    assert_json(api_receive(agent, "task:1", "{'max':10,'leaseSeconds':36000}"),
                "{'messages':[{'payload':1}]}");
    assert_json(api_mailbox(agent, "task:gone"), "{'live':false}");

    stack_shift_clock(stack, 3 * CLOCK_HOUR);
    assert_json(api_claim(agent, "default", "{'max':10}"), "{'turns':[{'payload':'long'}]}");
    assert_json(api_receive(agent, "task:1", "{'max':10}"), "{'messages':[{'payload':2}]}");
}

static void a_waiting_claim_gets_a_turn_that_was_leased_a_day_ahead(UNIT_STATE)
{
    const struct stack *stack = start();
    stack_shift_clock(stack, CLOCK_DAY);
    claim_for(stack->agent, "chat", 1);
    stack_shift_clock(stack, 0);
    assert_json(api_claim(stack->agent, "default", "{'waitSeconds':50}"),
                "{'turns':[{'attempt':2}]}");
}

static void a_clock_that_was_wrong_for_a_while_cuts_nothing_short(UNIT_STATE)
{
    const struct stack *stack = start();
    const struct caller agent = stack->agent;
    api_mail(agent, "'to':'task:1','payload':1,'delaySeconds':129600");
    stack_shift_clock(stack, CLOCK_DAY);
    api_await_sweep(stack);
    stack_shift_clock(stack, 0);
    const char *turn = claim_for(agent, "chat", 3600);
    for (const int64_t *step = (const int64_t[]){-CLOCK_DAY, -20000 * CLOCK_DAY, 0}; *step;
         step++) {
        stack_shift_clock(stack, *step);
        api_await_sweep(stack);
        stack_shift_clock(stack, 0);
        assert_json(api_claim(agent, "default", "{}"), "{'turns':[]}");
        assert_json(api_item(agent, json_text(turn, "id")), "{'state':'running','attempt':1}");
    }
    stack_shift_clock(stack, 35 * CLOCK_HOUR);
    assert_json(api_receive(agent, "task:1", "{}"), "{'messages':[]}");
    stack_shift_clock(stack, 37 * CLOCK_HOUR);
    assert_json(api_receive(agent, "task:1", "{}"), "{'messages':[{'payload':1}]}");
}

static void events_from_a_clock_that_was_ahead_do_not_hold_up_the_purge(UNIT_STATE)
{
    for (int days = 1; days <= 400; days += 399) {
        const struct stack *stack = start();
        stack_shift_clock(stack, days * CLOCK_DAY);
        api_put_team(stack->agent, "team:ahead", "{'members':[]}");
        stack_shift_clock(stack, 0);
        api_put_team(stack->agent, "team:old", "{'members':[]}");
        stack_shift_clock(stack, 2 * CLOCK_HOUR);
        api_put_team(stack->agent, "team:young", "{'members':[]}");
        stack_shift_clock(stack, 30 * CLOCK_DAY + CLOCK_HOUR);
        api_await_sweep(stack);
        assert_string_equal(sql_run(stack, "SELECT min(lane) || max(lane) FROM audit_events"),
                            "team:youngteam:young");
    }
}

static void an_event_from_a_clock_that_lost_its_date_takes_no_others_with_it(UNIT_STATE)
{
    const struct stack *stack = start();
    api_put_team(stack->agent, "team:kept", "{'members':[]}");
    stack_shift_clock(stack, -20000 * CLOCK_DAY);
    api_put_team(stack->agent, "team:dateless", "{'members':[]}");
    api_await_sweep(stack);
    stack_shift_clock(stack, 0);
    api_await_sweep(stack);
    assert_true(sql_int(stack, "SELECT count(*) FROM audit_events WHERE lane = 'team:kept'") > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(undelayed_work_is_delivered_in_order_throughout),
        STACK_TEST(a_wait_keeps_its_length_across_a_step),
        STACK_TEST(afterwards_leases_lapse_and_delays_end),
        STACK_TEST(what_was_timed_a_day_ahead_lasts_its_own_length),
        STACK_TEST(a_waiting_claim_gets_a_turn_that_was_leased_a_day_ahead),
        STACK_TEST(a_clock_that_was_wrong_for_a_while_cuts_nothing_short),
        STACK_TEST(events_from_a_clock_that_was_ahead_do_not_hold_up_the_purge),
        STACK_TEST(an_event_from_a_clock_that_lost_its_date_takes_no_others_with_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
