/* The five pictures of the runbook's "Reading the mailbox", each made by its real cause. */
#include <string.h>

#include "support/api.h"
#include "support/files.h"
#include "support/sse.h"

static const struct stack *start_stack(void)
{
    return stack_start_with((struct stack_plan){.settings = STRINGS("sweep.interval-seconds=0.02",
                                                                    "metrics.interval-seconds=0.02",
                                                                    "mailbox.max-queued=8"),
                                                .movable_clock = true});
}

static int64_t value_of(const struct stack *stack, const char *series)
{
    return (int64_t)api_metric(stack, scratch_text("supacloud_mailbox_%s", series));
}

/* Operators may watch either source, so both must come to show it. */
static void await_value(const struct stack *stack, const char *series, int64_t value)
{
    WAIT_UNTIL(value_of(stack, series) == value);
    const char *line = scratch_text("\nsupacloud_mailbox_%s %d\n", series, (int)value);
    const char *file;
    WAIT_UNTIL((file = files_read("%s/metrics/restante.prom", stack->dir)) && strstr(file, line));
}

static void await_rise(const struct stack *stack, const char *series)
{
    const int64_t before = value_of(stack, series);
    WAIT_UNTIL(value_of(stack, series) >= before + 3);
}

static void nobody_is_receiving(UNIT_STATE)
{
    const struct stack *stack = start_stack();
    api_send(stack->agent, "task:1", "1");
    await_value(stack, "queued{kind=\"task\"}", 1);
    await_rise(stack, "drains_total");
    await_value(stack, "delivered_total", 0);
    await_value(stack, "released_total", 0);

    api_ack(stack->agent, api_receive_one(stack->agent, "task:1"));
    await_value(stack, "queued{kind=\"task\"}", 0);
    await_value(stack, "delivered_total", 1);
}

static void the_mailbox_is_full(UNIT_STATE)
{
    const struct stack *stack = start_stack();
    for (int i = 0; i < 8; i++)
        api_send(stack->agent, "task:1", "%d", i);
    for (int drops = 0; drops < 3; drops++) {
        await_value(stack, "dropped_total{reason=\"over_ceiling\"}", drops);
        const struct reply refusal =
            http_post(stack->agent, "/v1/messages", "{'to':'task:1','payload':8}");
        assert_contains(assert_refused(refusal, 429, "over_ceiling"), "task:1 is full");
    }
    await_value(stack, "sent_total", 8);
    assert_json(api_mailbox(stack->agent, "task:1"), "{'queued':8,'dropped':3}");
}

static void a_team_is_dormant(UNIT_STATE)
{
    const struct stack *stack = start_stack();
    api_put_team(stack->agent, "team:1", "{'members':['a','b']}");
    api_send(stack->agent, "team:1", "1");
    await_rise(stack, "released_total");
    await_value(stack, "delivered_total", 0);
    await_value(stack, "queued{kind=\"team\"}", 1);

    assert_json(api_receive_one(stack->agent, "a"), "{'payload':1,'attempt':1}");
    api_await_sweep(stack);
    const int64_t released = value_of(stack, "released_total");
    api_await_sweep(stack);
    assert_int_equal(value_of(stack, "released_total"), released);
}

/* What fits in the buffers on the way counts as written, and 8 MB do not fit. */
static void a_channel_rejects(UNIT_STATE)
{
    const struct stack *stack = start_stack();
    const struct caller agent = stack->agent;
    for (int i = 0; i < 8; i++)
        api_send(agent, "task:1", "'%s'", scratch_repeat("x", 1000000));
    struct sse channel = sse_open(agent, "/v1/mailboxes/task:1/channel?leaseSeconds=600", NULL);
    http_stall(channel.call, true);
    WAIT_UNTIL(json_int(api_mailbox(agent, "task:1"), "delivering") == 8);
    http_abandon(channel.call);

    WAIT_UNTIL(value_of(stack, "released_total") > 0);
    const int64_t released = value_of(stack, "released_total");
    await_value(stack, "queued{kind=\"task\"}", released);
    await_value(stack, "delivered_total", 8 - released);
    stack_shift_clock(stack, CLOCK_HOUR);
    assert_int_equal(json_items(api_receive(agent, "task:1", "{}"), "messages").count, 8);
}

static void a_receiver_never_acks(UNIT_STATE)
{
    const struct stack *stack = start_stack();
    const char *id = api_send(stack->agent, "task:1", "1");
    for (int attempt = 1; attempt <= 3; attempt++) {
        assert_json(api_receive(stack->agent, "task:1", "{'leaseSeconds':0.02,'waitSeconds':30}"),
                    "{'messages':[{'id':'%s','attempt':%d}]}", id, attempt);
        await_value(stack, "delivered_total", attempt);
    }
    await_value(stack, "handled_total", 0);
    await_value(stack, "released_total", 0);
    WAIT_UNTIL(api_metric(stack, "restante_leases_lapsed_total") == 3);
}

static void mail_outlives_its_window(UNIT_STATE)
{
    const struct stack *stack = start_stack();
    api_mail(stack->agent, "'to':'task:1','payload':1,'ttlSeconds':600");
    api_send(stack->agent, "task:1", "2");
    await_value(stack, "expired_total", 0);
    stack_shift_clock(stack, CLOCK_HOUR);
    await_value(stack, "expired_total", 1);
    stack_shift_clock(stack, 31 * CLOCK_DAY);
    await_value(stack, "expired_total", 2);
    await_value(stack, "queued{kind=\"task\"}", 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(nobody_is_receiving),   STACK_TEST(the_mailbox_is_full),
        STACK_TEST(a_team_is_dormant),     STACK_TEST(a_channel_rejects),
        STACK_TEST(a_receiver_never_acks), STACK_TEST(mail_outlives_its_window),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
