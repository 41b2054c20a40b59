/* The checker's own control: a standby falls behind, and is then promoted. */
#include "promises/history/checks.h"
#include "promises/history/clients.h"
#include "promises/history/outages.h"
#include "support/api.h"
#include "support/sse.h"

enum {
    SENDS = 30
};

static struct outages outages;
static struct history history;

static int end_test(void **state)
{
    const int failed = stack_end_test(state);
    outages_end(&outages);
    arena_free(&history.arena);
    history = (struct history){0};
    return failed;
}

static bool work_towards(struct clients *clients, const size_t *count, size_t wanted)
{
    scratch_reset();
    clients_step(clients);
    return *count >= wanted;
}

/* The standby lags until `count` has risen by SENDS. Gives how many sends the checker finds lost.
 */
static size_t lose_primary(enum replicas_mode mode, const size_t *count)
{
    outages_begin(&outages, replicas_start(mode), 1);
    const struct stack *stack = outages.hosts.at[0];
    struct clients *clients = clients_start(&outages.hosts, &history);
    WAIT_UNTIL(work_towards(clients, &history.acknowledged, SENDS));
    replicas_await_standby(outages.replicas);
    replicas_stall_standby(outages.replicas, true);
    const size_t wanted = *count + SENDS;
    WAIT_UNTIL(work_towards(clients, count, wanted));
    http_close_all();
    replicas_fail_over(outages.replicas);
    WAIT_UNTIL(outages_heal(&outages));
    WAIT_UNTIL(http_get(stack->nobody, "/readyz").status == 200 &&
               http_get(stack->agent, "/v1/teams/team:all").status == 200);
    history_read_store(&history, stack);
    return checks_lost(&history);
}

static void a_lagging_asynchronous_standby_loses_sends_and_the_checker_says_so(UNIT_STATE)
{
    assert_true(lose_primary(REPLICAS_ASYNCHRONOUS, &history.acknowledged) > 0);

    const struct stack *stack = outages.hosts.at[0];
    const int64_t fresh = id_parse(ID_MESSAGE, api_send(stack->agent, "task:new", "1"));
    for (size_t i = 0; i < history.sends.count; i++)
        assert_true(history.sends.at[i].item < fresh);
    const struct history_events *seen = &history.seen[HISTORY_WHOLE_VIEW];
    struct sse view = sse_open(
        stack->admin,
        scratch_text("/v1/view/events?after=%lld", (long long)seen->at[seen->count - 1].seq), NULL);
    sse_await(&view, "system.gap");
}

static void a_lagging_synchronous_standby_refuses_sends_and_loses_none(UNIT_STATE)
{
    assert_int_equal(lose_primary(REPLICAS_SYNCHRONOUS, &history.unknown_replies), 0);
}

int main(void)
{
    id_init();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(
            a_lagging_asynchronous_standby_loses_sends_and_the_checker_says_so, end_test),
        cmocka_unit_test_teardown(a_lagging_synchronous_standby_refuses_sends_and_loses_none,
                                  end_test),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
