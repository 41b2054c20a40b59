/* cluster [FAULTS]: the soak, on three hosts with a primary and a synchronous standby. */
#include "promises/history/outages.h"
#include "promises/history/run.h"
#include "support/cli.h"

static struct outages outages;

static int end_test(void **state)
{
    const int failed = stack_end_test(state);
    outages_end(&outages);
    return failed;
}

static void the_cluster_recovers_from_every_fault_with_a_sound_store(UNIT_STATE)
{
    outages_begin(&outages, replicas_start(REPLICAS_SYNCHRONOUS), HISTORY_MOST_HOSTS);
    run_record(&outages.hosts,
               &(struct run_foe){outages_strike, outages_heal, outages_print, &outages});
    for (size_t i = 0; i < outages.hosts.count; i++)
        WAIT_UNTIL(http_get(outages.hosts.at[i]->nobody, "/readyz").status == 200);
    const struct stack *host = outages.hosts.at[0];
    assert_contains(CLI(host->nobody, "check", "--db", host->store_url), "is sound");
}

int main(int count, char **arguments)
{
    return run_main(count, arguments, OUTAGES_KINDS,
                    (struct CMUnitTest)cmocka_unit_test_teardown(
                        the_cluster_recovers_from_every_fault_with_a_sound_store, end_test));
}
