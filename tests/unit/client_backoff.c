#include "base/id.h"
#include "client/backoff.h"
#include "support/unit.h"

static void pauses_double_from_half_a_second_to_ten(UNIT_STATE)
{
    static const int64_t least[] = {500, 1000, 2000, 4000, 5000, 5000};

    for (int round = 0; round < 200; round++) {
        struct backoff backoff = {.patience = BACKOFF_FOREVER};
        for (size_t i = 0; i < 100; i++)
            assert_in_range(backoff_next(&backoff, 7, 0), least[i < 5 ? i : 5],
                            2 * least[i < 5 ? i : 5]);
    }
}

static void clients_do_not_pause_alike(UNIT_STATE)
{
    for (int64_t retry_after = 0; retry_after <= 3000; retry_after += 3000) {
        int early = 0;
        for (int i = 0; i < 1000; i++)
            early += backoff_next(&(struct backoff){.patience = BACKOFF_FOREVER}, 0, retry_after) <
                     (retry_after > 0 ? 3250 : 750);
        assert_in_range(early, 300, 700);
    }
}

static void retry_after_is_never_undercut(UNIT_STATE)
{
    assert_in_range(backoff_next(&(struct backoff){.patience = 60000}, 0, 25000), 25000, 25500);
    assert_true(backoff_next(&(struct backoff){.patience = 20000}, 0, 25000) == BACKOFF_GIVE_UP);
}

static void patience_runs_from_the_first_failure(UNIT_STATE)
{
    struct backoff backoff = {.patience = 3000};
    assert_in_range(backoff_next(&backoff, 100000, 0), 500, 1000);
    assert_int_equal(backoff_next(&backoff, 102400, 0), 600);
    assert_true(backoff_next(&backoff, 103000, 0) == BACKOFF_GIVE_UP);
    assert_true(backoff_next(&(struct backoff){0}, 5, 0) == BACKOFF_GIVE_UP);
}

int main(void)
{
    id_init();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pauses_double_from_half_a_second_to_ten),
        cmocka_unit_test(clients_do_not_pause_alike),
        cmocka_unit_test(retry_after_is_never_undercut),
        cmocka_unit_test(patience_runs_from_the_first_failure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
