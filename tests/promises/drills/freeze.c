/* The two stops that an operator orders: the freeze, and a paused queue. */

#include "base/memory.h"
#include "promises/drills/drill.h"
#include "support/sql.h"

#define FREEZE "/administration/freeze"

/* The clocks are slow, so that only the news of the freeze can end a stream. */
#define SLOW_CLOCKS "view.capability-recheck-seconds=3600", "mailbox.presence-seconds=3600"

static const char *freeze(const struct stack *stack)
{
    return assert_reply(http_put(stack->admin, FREEZE, "{'frozen':true,'reason':'moving disks'}"),
                        200, "{'frozen':true,'reason':'moving disks'}");
}

static void thaw(const struct stack *stack)
{
    assert_reply(http_put(stack->admin, FREEZE, "{'frozen':false}"), 200,
                 "{'frozen':false,'since':null}");
}

static void every_write_of_an_agent_is_refused_and_changes_nothing(UNIT_STATE)
{
    const struct stack *stack = stack_start(STRINGS("sweep.interval-seconds=3600"));
    const struct caller agent = stack->agent;
    drill_check_healthy(stack);
    const char *question = json_text(
        http_post(agent, "/v1/messages", "{'to':'task:1','payload':1,'kind':'question'}").body,
        "id");
    const char *turn = api_submit(agent, "chat", "1");
    const char *lease = api_claim_one(agent, "default");
    const char *code =
        json_text(http_post(agent, "/v1/invites", "{'addresses':['a']}").body, "code");
    assert_status(http_post(agent, "/v1/sessions", "{'name':'s'}"), 201);
    assert_status(http_put(agent, "/v1/teams/team:t", "{'members':['a']}"), 200);

    freeze(stack);
    const int64_t seq = feed_newest_seq(stack);
    const struct reply replies[] = {
        drill_send(stack),
        http_post(agent, "/v1/messages/batch", "{'messages':[{'to':'a','payload':1}]}"),
        http_delete(agent, "/v1/messages/%s", question),
        http_post(agent, scratch_text("/v1/messages/%s/answer", question), "{'payload':1}"),
        http_post(agent, "/v1/mailboxes/task:1/receive", "{}"),
        http_post(agent, "/v1/conversations/chat/turns", "{'payload':1}"),
        http_delete(agent, "/v1/turns/%s", turn),
        http_post(agent, "/v1/queues/default/claim", "{'waitSeconds':300}"),
        api_lease(agent, lease, "ack", "{'send':[{'to':'a','payload':1}]}"),
        http_put(agent, "/v1/teams/team:t", "{'members':[]}"),
        http_put(agent, "/v1/teams/team:t/members/b", "{}"),
        http_delete(agent, "/v1/teams/team:t/members/a"),
        http_delete(agent, "/v1/teams/team:t"),
        http_post(agent, "/v1/sessions", "{}"),
        http_post(agent, "/v1/sessions/session:s/token", "{}"),
        http_post(agent, "/v1/invites", "{'addresses':['a']}"),
        http_post(stack->nobody, "/v1/invites/redeem", "{'code':'%s'}", code),
    };
    for (size_t i = 0; i < COUNT_OF(replies); i++)
        assert_contains(assert_refused(replies[i], 503, "frozen"), "moving disks");
    assert_int_equal(feed_newest_seq(stack), seq);
    drill_check_reads(stack, question);
    assert_refused(http_post(stack->nobody, "/v1/sessions", "{}"), 401, "unauthenticated");

    thaw(stack);
    drill_check_healthy(stack);
    assert_status(http_post(stack->nobody, "/v1/invites/redeem", "{'code':'%s'}", code), 201);
}

static void work_in_hand_can_be_settled_and_operators_and_sign_in_go_on(UNIT_STATE)
{
    const struct stack *stack = stack_start(NULL);
    const struct caller agent = stack->agent;
    feed_flood(agent, "run:1", "task:1", 3);
    const struct json_items held = json_items(api_receive(agent, "task:1", "{}"), "messages");
    assert_status(http_post(agent, "/v1/sessions", "{'name':'s'}"), 201);

    freeze(stack);
    assert_status(api_lease(agent, held.at[0], "extend", "{}"), 200);
    assert_status(api_lease(agent, held.at[0], "ack", "{'result':1}"), 200);
    assert_status(api_lease(agent, held.at[1], "release", "{}"), 200);
    assert_status(api_lease(agent, held.at[2], "fail", "{'error':'x','retry':false}"), 200);
    assert_status(http_delete(agent, "/v1/sessions/session:s"), 204);
    assert_status(drill_sign_in(stack), 200);
    assert_in_range(http_post(agent, "/v1/logout", "{}").status, 200, 204);
    assert_reply(
        http_post(stack->admin, "/administration/coordinator/dead-letters/replay?source=all", "{}"),
        200, "{'replayed':1}");
    const struct caller newcomer = api_workspace(stack);
    assert_refused(http_post(newcomer, "/v1/sessions", "{}"), 503, "frozen");

    thaw(stack);
    assert_json(api_receive(agent, "task:1", "{}"), "{'messages':[{'payload':1},{'payload':2}]}");
}

static void channels_and_parked_claims_end_while_the_view_and_the_tail_stay(UNIT_STATE)
{
    const struct stack *stack = stack_start(STRINGS(SLOW_CLOCKS));
    const struct caller agent = api_workspace(stack);
    const char *turn = api_submit(agent, "chat", "1");
    const char *lease = api_claim_one(agent, "default");
    struct http_call *reader = http_start(
        agent, (struct http_request){.path = scratch_text("/v1/turns/%s?waitSeconds=300", turn)});
    struct http_call *parked[] = {
        http_start_post(agent, "/v1/queues/idle/claim", "{'waitSeconds':300}"),
        http_start_post(agent, "/v1/mailboxes/task:idle/receive", "{'waitSeconds':300}"),
    };
    struct feed_set feeds = feed_open_everywhere(stack, agent);
    feed_check_live(&feeds);
    WAIT_UNTIL(json_matches(http_get(agent, "/v1/mailboxes/task:idle").body, "{\"live\":true}"));

    freeze(stack);
    for (size_t i = 0; i < COUNT_OF(parked); i++)
        assert_refused(http_finish(parked[i]), 503, "frozen");
    FEED_EACH (feed, feeds) {
        if (feed->kind != FEED_CHANNEL) {
            assert_status(feed_try(feed), 200);
            continue;
        }
        feed_await_end(feed, "frozen");
        assert_refused(feed_try(feed), 503, "frozen");
    }
    api_ack(agent, lease);
    assert_reply(http_finish(reader), 200, "{'state':'completed'}");
    assert_json(sse_await(&feeds.at[FEED_TAIL].sse, "task_completed").data, "{'id':'%s'}", turn);

    thaw(stack);
    FEED_EACH (feed, feeds) {
        if (feed->kind == FEED_CHANNEL)
            feed_connect(feed);
    }
    feed_check_live(&feeds);
}

static void it_is_reported_and_survives_a_crash(UNIT_STATE)
{
    struct stack *stack = stack_start(NULL);
    assert_reply(http_get(stack->admin, FREEZE), 200, "{'frozen':false}");
    struct sse audit = sse_open(stack->admin, "/v1/view/events", NULL);
    const int64_t began = clock_wall();
    const char *frozen = freeze(stack);
    assert_in_range(json_int(frozen, "since"), began, clock_wall());
    assert_contains(json_text(sse_await(&audit, "admin.frozen").data, "actor"), "tok-");

    stack_crash(stack);
    stack_resume(stack);
    assert_string_equal(http_get(stack->admin, FREEZE).body, frozen);
    assert_string_equal(freeze(stack), frozen);
    assert_reply(http_get(stack->nobody, "/readyz"), 200, "{'store':true,'frozen':true}");
    assert_int_equal(api_metric(stack, "restante_frozen"), 1);
    assert_refused(drill_send(stack), 503, "frozen");

    thaw(stack);
    assert_int_equal(api_metric(stack, "restante_frozen"), 0);
    drill_check_healthy(stack);
}

static void deadlines_run_on_but_nothing_is_purged(UNIT_STATE)
{
    const struct stack *stack = stack_start_with((struct stack_plan){
        .settings = STRINGS("sweep.interval-seconds=0.05"), .movable_clock = true});
    const struct caller agent = stack->agent;
    const char *handled = api_send(agent, "task:1", "1");
    api_ack(agent, api_receive_one(agent, "task:1"));
    api_send(agent, "task:1", "2");
    api_receive_one(agent, "task:1");

    freeze(stack);
    stack_shift_clock(stack, CLOCK_HOUR);
    drill_await_metric(stack, "restante_leases_lapsed_total", 1);
    stack_shift_clock(stack, 31 * CLOCK_DAY);
    drill_await_metric(stack, "supacloud_mailbox_expired_total", 1);
    const double seen = api_metric(stack, "restante_last_sweep_timestamp_seconds");
    WAIT_UNTIL(api_metric(stack, "restante_last_sweep_timestamp_seconds") > seen + 0.2);
    assert_string_equal(api_state(agent, handled), "handled");
    assert_int_equal(sql_int(stack, "SELECT min(seq) FROM audit_events"), 1);

    thaw(stack);
    WAIT_UNTIL(http_get(agent, "/v1/messages/%s", handled).status == 404);
}

static void set_paused(const struct stack *stack, const char *paused)
{
    assert_status(http_put(stack->admin, "/administration/workspaces/default/queues/default",
                           "{'paused':%s}", paused),
                  200);
}

static void a_paused_queue_takes_turns_and_hands_out_none_until_it_is_resumed(UNIT_STATE)
{
    struct stack *stack = stack_start(STRINGS(SLOW_CLOCKS, "view.durable-poll-seconds=3600"));
    const struct caller agent = stack->agent, neighbour = api_workspace(stack);
    api_submit(agent, "chat", "1");
    const char *running = api_claim_one(agent, "default");

    set_paused(stack, "true");
    stack_halt(stack);
    stack_resume(stack);
    struct http_call *parked =
        http_start_post(agent, "/v1/queues/default/claim", "{'waitSeconds':300}");
    api_submit(agent, "chat", "2");
    api_ack(agent, running);
    assert_json(api_claim(agent, "default", "{'waitSeconds':0.2}"), "{'turns':[]}");
    assert_reply(http_get(agent, "/v1/queues"), 200, "{'queues':[{'depth':1,'paused':true}]}");
    assert_status(http_post(agent, "/v1/conversations/c/turns", "{'payload':3,'queue':'q'}"), 202);
    assert_json(api_claim_one(agent, "q"), "{'payload':3}");
    api_submit(neighbour, "chat", "4");
    assert_json(api_claim_one(neighbour, "default"), "{'payload':4}");
    assert_false(http_done(parked));

    set_paused(stack, "false");
    assert_reply(http_finish(parked), 200, "{'turns':[{'payload':2,'attempt':1}]}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(every_write_of_an_agent_is_refused_and_changes_nothing),
        STACK_TEST(work_in_hand_can_be_settled_and_operators_and_sign_in_go_on),
        STACK_TEST(channels_and_parked_claims_end_while_the_view_and_the_tail_stay),
        STACK_TEST(it_is_reported_and_survives_a_crash),
        STACK_TEST(deadlines_run_on_but_nothing_is_purged),
        STACK_TEST(a_paused_queue_takes_turns_and_hands_out_none_until_it_is_resumed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
