/* Cuts the power before each write and each sync of a scenario, and opens what is left. */
#include <sqlite3.h>

#include "promises/proof/dice.h"
#include "promises/proof/disk.h"
#include "promises/proof/scenario.h"
#include "support/scratch.h"
#include "support/unit.h"

enum {
    MOST_COMMITS = 128,
    COMMITS_IN_A_CHECKPOINT = 5,
};

struct trial {
    const char *pragma; /* for the connection under test */
    bool only_after_replies;

    const char *remains;
    uint64_t digests[MOST_COMMITS + 1]; /* after each number of commits */
    size_t acknowledged;
    int cuts, cuts_in_checkpoints;
    int losses, damaged, partial_fanouts;
};

static void cut_power(struct trial *trial, uint32_t percent)
{
    disk_cut_power(trial->remains, percent);
    trial->cuts++;
    struct rig rig;
    rig_open(&rig, trial->remains);
    if (rig_finding(&rig)) {
        trial->damaged++;
    } else {
        /* The commit in flight may be there too, but then all of it. */
        const uint64_t digest = rig_digest(&rig), *known = &trial->digests[trial->acknowledged];
        trial->losses += digest != known[0] && digest != known[1];
        trial->partial_fanouts += scenario_partial_fanouts(&rig) > 0;
    }
    rig_close(&rig);
}

/* Between two syncs, losing everything always leaves the same files. So that is tried at the sync,
 * and each write gets several random shares of the sectors. */
static int before_call(enum disk_call call, bool on_log, void *data)
{
    static const uint32_t shares[] = {10, 50, 90, 99, 100};
    struct trial *trial = data;
    if (call != DISK_WRITE && call != DISK_SYNC && call != DISK_TRUNCATE)
        return SQLITE_OK;
    trial->cuts_in_checkpoints += !on_log;
    for (size_t i = 0; i < sizeof shares / sizeof *shares; i++)
        cut_power(trial, shares[i]);
    if (call == DISK_SYNC)
        cut_power(trial, 0);
    return SQLITE_OK;
}

static void learn_digests(struct trial *trial)
{
    struct rig rig;
    rig_open(&rig, rig_new_store());
    size_t commits = 0;
    trial->digests[0] = rig_digest(&rig);
    for (struct scenario scenario = {0}; !scenario_is_over(&scenario);) {
        assert_int_equal(scenario_step(&scenario, &rig), RESULT_OK);
        assert_true(++commits < MOST_COMMITS);
        trial->digests[commits] = rig_digest(&rig);
    }
    rig_close(&rig);
}

static void run(struct trial *trial)
{
    dice_seed(1);
    learn_digests(trial);
    trial->remains = rig_new_store();
    const char *path = rig_new_store();
    disk_track(path);
    struct rig rig;
    rig_open(&rig, path);
    if (trial->pragma)
        rig_execute(&rig, trial->pragma);
    disk_hook *const hook = trial->only_after_replies ? NULL : before_call;
    for (struct scenario scenario = {0}; !scenario_is_over(&scenario);) {
        if (hook && trial->acknowledged % COMMITS_IN_A_CHECKPOINT == COMMITS_IN_A_CHECKPOINT - 1)
            rig_want_checkpoint(&rig);
        disk_set_hook(hook, trial);
        assert_int_equal(scenario_step(&scenario, &rig), RESULT_OK);
        disk_set_hook(NULL, NULL);
        trial->acknowledged++;
        cut_power(trial, 0);
    }
    disk_set_hook(hook, trial);
    rig_close(&rig); /* which checkpoints */
    disk_set_hook(NULL, NULL);
    disk_track(NULL);
    print_message("%d cuts, %d of them in checkpoints: %d lost a commit\n", trial->cuts,
                  trial->cuts_in_checkpoints, trial->losses);
}

static void what_was_acknowledged_survives_a_cut_at_any_write(UNIT_STATE)
{
    struct trial trial = {0};
    run(&trial);
    assert_int_equal(trial.damaged, 0);
    assert_int_equal(trial.losses, 0);
    assert_int_equal(trial.partial_fanouts, 0);
    assert_true(trial.cuts > 500 && trial.cuts_in_checkpoints > 100);
}

static void with_synchronous_off_it_does_not(UNIT_STATE)
{
    struct trial trial = {.pragma = "PRAGMA synchronous = OFF", .only_after_replies = true};
    run(&trial);
    assert_true(trial.losses > 0);
}

static void with_synchronous_normal_it_does_not(UNIT_STATE)
{
    struct trial trial = {.pragma = "PRAGMA synchronous = NORMAL", .only_after_replies = true};
    run(&trial);
    assert_true(trial.losses > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_was_acknowledged_survives_a_cut_at_any_write),
        cmocka_unit_test(with_synchronous_off_it_does_not),
        cmocka_unit_test(with_synchronous_normal_it_does_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
