/* startsPerMinute over minutes of a made-up clock, against a runner that takes all that it may. */
#include "base/memory.h"
#include "promises/proof/rig.h"
#include "queue/limit.h"
#include "support/scratch.h"
#include "support/unit.h"

enum {
    MINUTES = 2
};

/* How many had started by the end of each millisecond. */
static const int64_t *take_greedily(struct txn *txn, int64_t rate)
{
    int64_t *started = scratch_new(MINUTES * CLOCK_MINUTE * sizeof *started), total = 0,
            wake_at = 0;
    const char *name = scratch_text("at-%d", (int)rate);
    limit_set(txn, WORKSPACE_DEFAULT, name, &(struct turn_queue_limits){.starts_per_minute = rate});
    for (int64_t i = 0; i < MINUTES * CLOCK_MINUTE; i++, txn->now++) {
        struct turn_queue queue = turn_queue_get(txn, WORKSPACE_DEFAULT, name);
        const int64_t room = limit_room(txn, &queue);
        assert_int_equal(room > 0, txn->now >= wake_at);
        limit_count_starts(txn, turn_queue_open(txn, WORKSPACE_DEFAULT, name), room);
        started[i] = total += room;
        queue = turn_queue_get(txn, WORKSPACE_DEFAULT, name);
        wake_at = limit_next_start(txn, &queue);
    }
    return started;
}

static void no_minute_has_more_starts_than_the_rate_and_none_has_far_fewer(UNIT_STATE)
{
    static const int64_t rates[] = {1, 7, 60, 119, 120, 601, 5000};
    struct rig rig;
    rig_open(&rig, rig_new_store());
    rig_begin(&rig, true);
    txn_begin_job(&rig.txn, &rig.arena);
    for (size_t i = 0; i < COUNT_OF(rates); i++) {
        const int64_t rate = rates[i], *started = take_greedily(&rig.txn, rate);
        assert_int_equal(started[0], rate < 120 ? 1 : rate / 60);
        assert_int_equal(started[CLOCK_MINUTE - 1], rate);
        for (int64_t end = CLOCK_MINUTE; end < MINUTES * CLOCK_MINUTE; end++)
            assert_in_range(started[end] - started[end - CLOCK_MINUTE], rate - rate / 60 - 1, rate);
    }
    txn_end_job(&rig.txn, true);
    assert_int_equal(rig_end(&rig), TRANSACTION_SOUND);
    rig_close(&rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_minute_has_more_starts_than_the_rate_and_none_has_far_fewer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
