/* The series that the alerts on turns and on the host read, in /metrics and in the sweeper's file.
 */
#include <signal.h>
#include <stdlib.h>
#include <sys/statvfs.h>

#include "support/api.h"
#include "support/files.h"

static struct stack *start_stack(void)
{
    return stack_start_with((struct stack_plan){
        .settings =
            STRINGS("metrics.interval-seconds=0.02", "sweep.interval-seconds=0.02",
                    "coordinator.max-active-conversations=3", "coordinator.lease-seconds=43200"),
        .movable_clock = true});
}

static double filed(const struct stack *stack, const char *series)
{
    const char *text;
    WAIT_UNTIL((text = files_read("%s/metrics/restante.prom", stack->dir)));
    return api_metric_in(text, series);
}

static void go_to_hour(const struct stack *stack, int hour)
{
    stack_shift_clock(stack, hour * CLOCK_HOUR);
    api_await_sweep(stack);
}

static int hours_waited(const struct stack *stack)
{
    return (int)(api_metric(stack, "restante_oldest_ready_turn_seconds") / 3600);
}

static void a_turn_with_no_runner_ages_whatever_is_submitted_after_it(UNIT_STATE)
{
    const struct stack *stack = start_stack();
    const struct caller other = api_workspace(stack);
    assert_true(api_metric(stack, "restante_oldest_ready_turn_seconds") == 0);
    api_submit(other, "first", "1");
    go_to_hour(stack, 1);
    api_submit(other, "first", "2");
    api_submit(stack->agent, "second", "3");
    go_to_hour(stack, 3);
    api_submit(other, "third", "4");
    assert_int_equal(hours_waited(stack), 3);
    WAIT_UNTIL(filed(stack, "restante_oldest_ready_turn_seconds") >= 3 * 3600);
    api_claim_one(other, "default");
    assert_int_equal(hours_waited(stack), 2);
}

static void a_turn_ages_only_once_the_one_before_it_has_ended(UNIT_STATE)
{
    const struct stack *stack = start_stack();
    api_submit(stack->agent, "c", "1");
    api_submit(stack->agent, "c", "2");
    const char *first = api_claim_one(stack->agent, "default");
    go_to_hour(stack, 2);
    assert_int_equal(hours_waited(stack), 0);
    api_ack(stack->agent, first);
    go_to_hour(stack, 3);
    assert_int_equal(hours_waited(stack), 1);
}

static void a_turn_that_waits_to_be_retried_is_not_ready(UNIT_STATE)
{
    const struct stack *stack = start_stack();
    api_submit(stack->agent, "c", "1");
    const char *turn = api_claim_one(stack->agent, "default");
    go_to_hour(stack, 5);
    assert_status(api_lease(stack->agent, turn, "release", "{'delaySeconds':7200}"), 200);
    go_to_hour(stack, 6);
    assert_int_equal(hours_waited(stack), 0);
    go_to_hour(stack, 8);
    assert_int_equal(hours_waited(stack), 3);
}

static void pause_queue(const struct stack *stack, const char *verb)
{
    const struct process_outcome outcome = process_run(
        (struct process_plan){.arguments = STRINGS(files_built("restante"), "queue", verb,
                                                   "default", "--dir", stack->dir)});
    assert_int_equal(outcome.status, 0);
}

static void turns_on_a_paused_queue_are_not_ready(UNIT_STATE)
{
    const struct stack *stack = start_stack();
    api_submit(stack->agent, "c", "1");
    pause_queue(stack, "pause");
    go_to_hour(stack, 2);
    assert_int_equal(hours_waited(stack), 0);
    pause_queue(stack, "resume");
    assert_int_equal(hours_waited(stack), 2);
}

static void the_fullest_workspace_meets_the_cap_when_conversations_are_refused(UNIT_STATE)
{
    const struct stack *stack = start_stack();
    const struct caller busy = api_workspace(stack);
    api_submit(stack->agent, "a", "1");
    for (const char *const *name = STRINGS("a", "a", "b", "c"); *name; name++)
        api_submit(busy, *name, "1");
    assert_refused(http_post(busy, "/v1/conversations/d/turns", "{'payload':1}"), 429,
                   "over_capacity");
    WAIT_UNTIL(filed(stack, "restante_fullest_workspace_conversations") == 3);
    assert_int_equal(filed(stack, "restante_max_active_conversations"), 3);
    assert_int_equal(api_metric(stack, "eddi_coordinator_active_conversations"), 4);
}

/* Other programs use the disk too, so the free room is held to within a hundredth of its size. */
static void the_disk_is_the_one_that_holds_the_store(UNIT_STATE)
{
    stack_skip_on_postgresql();
    const struct stack *stack = start_stack();
    struct statvfs disk;
    WAIT_UNTIL(statvfs(stack->dir, &disk) == 0 &&
               labs((long)(filed(stack, "restante_disk_free_bytes") / (double)disk.f_frsize) -
                    (long)disk.f_bavail) <= (long)disk.f_blocks / 100);
    assert_int_equal(api_metric(stack, "restante_disk_bytes"), disk.f_blocks * disk.f_frsize);
}

/* A stopped supervisor replaces no worker. */
static void the_file_shows_a_pool_that_has_lost_its_last_worker(UNIT_STATE)
{
    struct stack *stack = start_stack();
    stack_allow_log(stack, "restarting it");
    const pid_t pool = stack_pid(stack, STACK_POOL);
    WAIT_UNTIL(process_children(pool).count == 2 && filed(stack, "restante_pool_up") == 1);
    assert_int_equal(api_metric(stack, "restante_pool_up"), 1);

    const struct process_list workers = process_children(pool);
    kill(pool, SIGSTOP);
    for (size_t i = 0; i < workers.count; i++)
        kill(workers.at[i], SIGKILL);
    WAIT_UNTIL(filed(stack, "restante_pool_up") == 0);
    assert_int_equal(filed(stack, "restante_store_up"), 1);
    kill(pool, SIGCONT);
    WAIT_UNTIL(filed(stack, "restante_pool_up") == 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(a_turn_with_no_runner_ages_whatever_is_submitted_after_it),
        STACK_TEST(a_turn_ages_only_once_the_one_before_it_has_ended),
        STACK_TEST(a_turn_that_waits_to_be_retried_is_not_ready),
        STACK_TEST(turns_on_a_paused_queue_are_not_ready),
        STACK_TEST(the_fullest_workspace_meets_the_cap_when_conversations_are_refused),
        STACK_TEST(the_disk_is_the_one_that_holds_the_store),
        STACK_TEST(the_file_shows_a_pool_that_has_lost_its_last_worker),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
