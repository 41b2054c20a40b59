/* soak [FAULTS]: works a stack while faults strike its processes, then judges what the clients saw.
 */
#include "promises/history/faults.h"
#include "promises/history/run.h"
#include "support/sql.h"

static void the_stack_recovers_from_every_fault_with_a_sound_store(UNIT_STATE)
{
    struct stack *stack =
        stack_start(STRINGS(RUN_SETTINGS, "pool.workers=3", "sweep.interval-seconds=0.1"));
    /* A stopped process may hold the write lock. */
    stack_allow_log(stack, "store");
    /* nginx says so when the worker that was killed held its cache of TLS sessions. */
    stack_allow_log(stack, "was locked by");
    struct faults faults = {.stack = stack};
    run_record(&(struct history_hosts){{stack}, 1},
               &(struct run_foe){faults_strike, faults_heal, faults_print, &faults});
    assert_string_equal(sql_run(stack, "PRAGMA integrity_check"), "ok");
}

int main(int count, char **arguments)
{
    return run_main(
        count, arguments, FAULTS_KINDS,
        (struct CMUnitTest)STACK_TEST(the_stack_recovers_from_every_fault_with_a_sound_store));
}
