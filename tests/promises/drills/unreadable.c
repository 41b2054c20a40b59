/* The store cannot be read, so no right can be checked. */
#include <string.h>

#include "promises/drills/disk.h"
#include "promises/drills/drill.h"
#include "support/files.h"

static double filed_metric(const struct stack *stack, const char *series)
{
    return api_metric_in(files_read("%s/metrics/restante.prom", stack->dir), series);
}

static void check_everything_is_refused(const struct stack *stack, const struct feed_set *feeds,
                                        const char *message)
{
    struct caller stranger = stack->agent;
    stranger.token = "no-such-token";
    const struct reply replies[] = {
        http_get(stack->agent, "/v1/messages/%s", message),
        http_get(stack->agent, "/v1/whoami"),
        http_get(stack->admin, DRILL_STATUS),
        http_get(stack->agent, DRILL_STATUS),
        http_get(stranger, "/v1/whoami"),
        http_put(stack->admin, "/administration/freeze", "{'frozen':true}"),
        drill_send(stack),
        drill_sign_in(stack),
        feed_try(&feeds->at[FEED_CHANNEL]),
        feed_try(&feeds->at[FEED_VIEW]),
        feed_try(&feeds->at[FEED_TAIL]),
    };
    for (size_t i = 0; i < sizeof replies / sizeof *replies; i++)
        assert_refused(replies[i], 503, "store_unavailable");
}

static void with_every_read_failing_the_answer_is_no_until_the_disk_returns(UNIT_STATE)
{
    const struct disk disk = disk_new();
    struct stack *stack = stack_start_with(
        (struct stack_plan){.environment = disk.environment,
                            .settings = STRINGS("view.capability-recheck-seconds=0.2",
                                                "metrics.interval-seconds=0.1")});
    stack_allow_log(stack, "store");
    drill_check_healthy(stack);
    struct feed_set feeds = feed_open_everywhere(stack, stack->agent);
    feed_check_live(&feeds);
    const char *message = api_send(stack->agent, "task:1", "1");
    struct http_call *parked =
        http_start_post(stack->agent, "/v1/mailboxes/task:2/receive", "{'waitSeconds':300}");
    WAIT_UNTIL(
        json_matches(http_get(stack->agent, "/v1/mailboxes/task:2").body, "{\"live\":true}"));

    disk_set(&disk, DISK_ALL_FAILS);
    FEED_EACH (feed, feeds)
        feed_await_end(feed, "authorization_unavailable");
    assert_refused(http_finish(parked), 503, "store_unavailable");
    check_everything_is_refused(stack, &feeds, message);
    assert_status(http_get(stack->nobody, "/healthz"), 200);
    assert_reply(http_get(stack->nobody, "/readyz"), 503, "{'store':false}");
    assert_int_equal(api_metric(stack, "restante_store_up"), 0);
    WAIT_UNTIL(filed_metric(stack, "restante_store_up") == 0);

    disk_set(&disk, DISK_SOUND);
    drill_check_healthy(stack);
    WAIT_UNTIL(filed_metric(stack, "restante_store_up") == 1);
    FEED_EACH (feed, feeds)
        feed_connect(feed);
    feed_check_live(&feeds);
    assert_json(api_receive_one(stack->agent, "task:1"), "{'id':'%s','attempt':1}", message);
    assert_lacks(stack_log(stack), "restarting it");
}

/* Nothing is written, so a warm cache could go on granting rights for ever. */
static void an_idle_pool_notices_too(UNIT_STATE)
{
    const struct disk disk = disk_new();
    struct stack *stack = stack_start_with((struct stack_plan){
        .environment = disk.environment,
        .settings = STRINGS("metrics.interval-seconds=3600", "sweep.interval-seconds=3600")});
    stack_allow_log(stack, "store");
    drill_check_healthy(stack);
    http_idle(600); /* for the counters that are written late */
    assert_status(http_get(stack->agent, "/v1/whoami"), 200);
    disk_set(&disk, DISK_ALL_FAILS);
    WAIT_UNTIL(http_get(stack->agent, "/v1/whoami").status == 503);
    drill_await_readiness(stack, 503, "{'store':false}");
    disk_set(&disk, DISK_SOUND);
    drill_check_healthy(stack);
}

static void a_worker_that_starts_during_the_fault_serves_once_it_is_over(UNIT_STATE)
{
    const struct disk disk = disk_new();
    struct stack *stack = stack_start_with((struct stack_plan){
        .environment = disk.environment, .settings = STRINGS("pool.workers=1")});
    stack_allow_log(stack, "store");
    stack_allow_log(stack, "exited with status 1;");
    drill_check_healthy(stack);
    disk_set(&disk, DISK_ALL_FAILS);
    drill_kill(process_children(stack_pid(stack, STACK_POOL)).at[0]);
    WAIT_UNTIL(strstr(stack_log(stack), "cannot open the store"));
    struct http_call *waiting =
        http_start_post(stack->agent, "/v1/messages", "{'to':'task:1','payload':1}");
    http_idle(100);
    disk_set(&disk, DISK_SOUND);
    assert_status(http_finish(waiting), 201);
    drill_check_healthy(stack);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(with_every_read_failing_the_answer_is_no_until_the_disk_returns),
        STACK_TEST(an_idle_pool_notices_too),
        STACK_TEST(a_worker_that_starts_during_the_fault_serves_once_it_is_over),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
