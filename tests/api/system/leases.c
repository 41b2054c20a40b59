/* The four lease verbs, lapses and void receipts, for messages and turns alike. */
#include "base/memory.h"
#include "support/api.h"

static struct stack *shared(void)
{
    return stack_shared(STRINGS("coordinator.retry-backoff-seconds=0", "mailbox.max-attempts=5",
                                "sweep.interval-seconds=3600"));
}

/* One kind of item in one lane, so that a test can be run on both. */
struct lane {
    const char *(*add)(struct caller, const char *name, const char *payload, ...);
    const char *(*take)(struct caller, const char *name, const char *body, ...);
    const char *name, *taken_from, *first;
    const char *leased, *done;
};

static const struct lane lanes[] = {
    {api_send, api_receive, "task:1", "task:1", "messages.0", "delivering", "handled"},
    {api_submit, api_claim, "chat", "default", "turns.0", "running", "completed"},
};

#define EACH_LANE(lane) \
    for (const struct lane *(lane) = lanes; (lane) < lanes + COUNT_OF(lanes); (lane)++)

static const char *take(const struct lane *lane, struct caller agent, double lease_seconds)
{
    const char *reply = lane->take(agent, lane->taken_from,
                                   "{'max':1,'waitSeconds':30,'leaseSeconds':%g}", lease_seconds);
    assert_non_null(json_at(reply, lane->first));
    return json_at(reply, lane->first);
}

static bool has_nothing_due(const struct lane *lane, struct caller agent)
{
    return !json_at(lane->take(agent, lane->taken_from, "{}"), lane->first);
}

static void assert_void(struct caller agent, const char *delivery, const char *code)
{
    assert_refused(api_lease(agent, delivery, "ack", "{}"), 409, code);
    assert_refused(api_lease(agent, delivery, "release", "{}"), 409, code);
    assert_refused(api_lease(agent, delivery, "fail", "{'error':'late'}"), 409, code);
    assert_refused(api_lease(agent, delivery, "extend", "{'leaseSeconds':1}"), 409, code);
}

static void a_stale_receipt_cannot_touch_the_next_holders_lease(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    EACH_LANE(lane)
    {
        const char *id = lane->add(agent, lane->name, "1");
        const char *stale = take(lane, agent, 0.05);
        const char *fresh = take(lane, agent, 600);
        assert_json(fresh, "{'id':'%s','attempt':2}", id);

        const char *before = api_item(agent, id);
        assert_json(before, "{'state':'%s'}", lane->leased);
        assert_void(agent, stale, "lease_lost");
        assert_string_equal(api_item(agent, id), before);
        api_ack(agent, fresh);
    }
}

static void a_receipt_outlives_a_lapse_until_someone_else_takes_the_item(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    EACH_LANE(lane)
    {
        const char *id = lane->add(agent, lane->name, "1");
        const char *late = take(lane, agent, 0.02);
        WAIT_UNTIL(clock_wall() > json_int(late, "leaseExpiresAt"));
        api_ack(agent, late);
        assert_string_equal(api_state(agent, id), lane->done);
        assert_true(has_nothing_due(lane, agent));
    }
}

static void a_repeated_ack_succeeds_and_does_nothing(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    EACH_LANE(lane)
    {
        const char *id = lane->add(agent, lane->name, "1");
        const char *delivery = take(lane, agent, 600);
        for (int i = 1; i <= 2; i++)
            assert_status(api_lease(agent, delivery, "ack",
                                    "{'result':%d,'send':[{'to':'run:next','payload':%d}]}", i, i),
                          200);
        assert_json(api_item(agent, id), "{'state':'%s','result':1}", lane->done);
        assert_json(api_receive(agent, "run:next", "{}"), "{'messages':[{'payload':1}]}");
        assert_refused(api_lease(agent, delivery, "fail", "{'error':'x'}"), 409, "lease_lost");
    }
}

static void an_ack_is_refused_with_a_message_that_it_sends(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    for (int i = 0; i < 64; i++)
        api_send(agent, "run:full", "0");
    EACH_LANE(lane)
    {
        const char *id = lane->add(agent, lane->name, "1");
        const char *delivery = take(lane, agent, 600);
        assert_refused(
            api_lease(agent, delivery, "ack",
                      "{'send':[{'to':'run:a','payload':1},{'to':'run:full','payload':2}]}"),
            429, "over_ceiling");
        assert_string_equal(api_state(agent, id), lane->leased);
        assert_json(api_receive(agent, "run:a", "{}"), "{'messages':[]}");
        api_ack(agent, delivery);
    }
}

static void an_extended_lease_does_not_lapse_when_it_would_have(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    EACH_LANE(lane)
    {
        lane->add(agent, lane->name, "1");
        const char *delivery = take(lane, agent, 0.2);
        const int64_t asked_at = clock_wall();
        const char *extended =
            assert_status(api_lease(agent, delivery, "extend", "{'leaseSeconds':600}"), 200);
        assert_in_range(json_int(extended, "leaseExpiresAt") - 600000, asked_at, clock_wall());
        WAIT_UNTIL(clock_wall() > json_int(delivery, "leaseExpiresAt"));
        assert_true(has_nothing_due(lane, agent));
        api_ack(agent, delivery);
    }
}

static void a_release_returns_the_item_to_its_place_and_charges_nothing(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    EACH_LANE(lane)
    {
        lane->add(agent, lane->name, "1");
        lane->add(agent, lane->name, "2");
        for (int i = 0; i < 8; i++) {
            const char *delivery = take(lane, agent, 600);
            assert_json(delivery, "{'payload':1,'attempt':1}");
            assert_reply(api_lease(agent, delivery, "release", "{}"), 200, "{'state':'queued'}");
            assert_void(agent, delivery, "lease_lost");
        }
    }
}

static void a_delayed_release_or_failure_comes_back_only_when_due(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    EACH_LANE(lane)
    {
        lane->add(agent, lane->name, "1");
        const char *delivery = take(lane, agent, 600);
        const int64_t start = clock_steady();
        assert_status(api_lease(agent, delivery, "release", "{'delaySeconds':0.15}"), 200);
        delivery = take(lane, agent, 600);
        assert_status(api_lease(agent, delivery, "fail", "{'error':'e','delaySeconds':0.15}"), 200);
        delivery = take(lane, agent, 600);
        assert_true(clock_steady() - start >= 295);
        assert_json(delivery, "{'attempt':2}");
        assert_status(api_lease(agent, delivery, "release", "{'delaySeconds':600}"), 200);
        assert_true(has_nothing_due(lane, agent));
    }
}

static void a_failure_without_retry_is_dead_at_once_and_the_lane_moves_on(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    EACH_LANE(lane)
    {
        const char *id = lane->add(agent, lane->name, "1");
        lane->add(agent, lane->name, "2");
        const char *delivery = take(lane, agent, 600);
        assert_reply(api_lease(agent, delivery, "fail", "{'error':'a\\u0000b','retry':false}"), 200,
                     "{'state':'dead'}");
        assert_json(api_item(agent, id), "{'state':'dead','error':'a\\u0000b'}");
        assert_void(agent, delivery, "lease_lost");
        assert_json(take(lane, agent, 600), "{'payload':2}");
    }
}

static void the_holder_of_a_cancelled_item_is_told_why(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const char *message = api_send(agent, "task:1", "1"), *turn = api_submit(agent, "chat", "1");
    const char *deliveries[] = {api_receive_one(agent, "task:1"), api_claim_one(agent, "default")};
    assert_status(http_delete(agent, "/v1/messages/%s", message), 204);
    assert_status(http_delete(agent, "/v1/turns/%s", turn), 204);
    assert_void(agent, deliveries[0], "cancelled");
    assert_void(agent, deliveries[1], "cancelled");
    assert_string_equal(api_state(agent, message), "cancelled");
    assert_string_equal(api_state(agent, turn), "cancelled");
}

static void a_made_up_receipt_does_nothing(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const char *id = api_send(agent, "task:1", "1");
    const struct bytes receipt = bytes_of(json_text(api_receive_one(agent, "task:1"), "receipt"));
    const char *altered = scratch_text("%.*s%c", (int)receipt.size - 1, receipt.data,
                                       receipt.data[receipt.size - 1] == '1' ? '2' : '1');
    assert_void(agent, json_format("{'receipt':'%s'}", altered), "lease_lost");
    assert_refused(http_post(agent, scratch_text("/v1/leases/%s/ack", id), "{}"), 404, "not_found");
    assert_string_equal(api_state(agent, id), "delivering");
}

static void a_long_error_text_is_cut_between_characters(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const char *id = api_send(agent, "task:1", "1");
    assert_status(api_lease(agent, api_receive_one(agent, "task:1"), "fail",
                            "{'retry':false,'error':'%s'}", scratch_repeat("\u20ac", 9000)),
                  200);
    assert_string_equal(json_text(api_item(agent, id), "error"),
                        scratch_repeat("\u20ac", 16384 / 3));
}

/* Takes ten at a time and acks them together, but dies whenever it meets message 5. */
static bool work_until_poisoned(struct caller agent)
{
    const char *reply = api_receive(agent, "task:1", "{'leaseSeconds':0.1,'waitSeconds':0.1}");
    const struct json_items batch = json_items(reply, "messages");
    for (size_t i = 0; i < batch.count; i++) {
        if (json_int(batch.at[i], "payload") == 5)
            return true;
    }
    for (size_t i = 0; i < batch.count; i++)
        api_ack(agent, batch.at[i]);
    return false;
}

static void only_the_message_that_kills_its_receiver_is_dead_lettered(UNIT_STATE)
{
    struct stack *stack = stack_start(STRINGS("mailbox.max-attempts=4"));
    for (int i = 1; i <= 12; i++)
        api_send(stack->agent, "task:1", "%d", i);
    int deaths = 0;
    WAIT_UNTIL((deaths += work_until_poisoned(stack->agent)) == 2);
    stack_halt(stack);
    stack_resume(stack);

    const char *empty = json_format("{'queued':0,'delivering':0}");
    WAIT_UNTIL(!work_until_poisoned(stack->agent) &&
               json_matches(http_get(stack->agent, "/v1/mailboxes/task:1").body, empty));
    assert_string_equal(
        json_column(http_get(stack->agent, "/v1/messages?address=task:1").body, "messages",
                    "state"),
        "handled handled handled handled dead handled handled handled handled handled handled "
        "handled");
}

/* Each lease lapses about when its ack arrives, under a sweeper that never rests. */
static void a_sweep_never_undoes_an_ack_that_raced_it(UNIT_STATE)
{
    const struct stack *stack =
        stack_start(STRINGS("sweep.interval-seconds=0.01", "mailbox.max-queued=1000"));
    const struct caller agent = stack->agent;
    for (int i = 0; i < 200; i++)
        api_send(agent, "task:1", "%d", i);
    for (int round = 0; round < 40; round++) {
        const struct json_items batch =
            json_items(api_receive(agent, "task:1", "{'max':5,'leaseSeconds':0.005}"), "messages");
        assert_int_equal(batch.count, 5);
        http_idle(round % 15);
        for (size_t i = 0; i < batch.count; i++)
            api_ack(agent, batch.at[i]);
    }
    assert_json(api_receive(agent, "task:1", "{'waitSeconds':0.1}"), "{'messages':[]}");
    assert_true(api_metric(stack, "restante_leases_lapsed_total") > 0);
    assert_int_equal(api_metric(stack, "supacloud_mailbox_handled_total"), 200);
    assert_reply(http_get(agent, "/v1/mailboxes/task:1"), 200, "{'queued':0,'delivering':0}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(a_stale_receipt_cannot_touch_the_next_holders_lease),
        STACK_TEST(a_receipt_outlives_a_lapse_until_someone_else_takes_the_item),
        STACK_TEST(a_repeated_ack_succeeds_and_does_nothing),
        STACK_TEST(an_ack_is_refused_with_a_message_that_it_sends),
        STACK_TEST(an_extended_lease_does_not_lapse_when_it_would_have),
        STACK_TEST(a_release_returns_the_item_to_its_place_and_charges_nothing),
        STACK_TEST(a_delayed_release_or_failure_comes_back_only_when_due),
        STACK_TEST(a_failure_without_retry_is_dead_at_once_and_the_lane_moves_on),
        STACK_TEST(the_holder_of_a_cancelled_item_is_told_why),
        STACK_TEST(a_made_up_receipt_does_nothing),
        STACK_TEST(a_long_error_text_is_cut_between_characters),
        STACK_TEST(only_the_message_that_kills_its_receiver_is_dead_lettered),
        STACK_TEST(a_sweep_never_undoes_an_ack_that_raced_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
