/* A commit's writes to the log are joined, and what they hold is unchanged by that. */
#include <sqlite3.h>

#include "promises/proof/dice.h"
#include "promises/proof/disk.h"
#include "promises/proof/rig.h"
#include "support/scratch.h"
#include "support/unit.h"

struct writes {
    int count;
    int failing; /* the one that finds the disk full, from 1 */
};

static int before_call(enum disk_call call, bool on_log, void *data)
{
    struct writes *writes = data;
    const bool fails = on_log && call == DISK_WRITE && ++writes->count == writes->failing;
    return fails ? SQLITE_FULL : SQLITE_OK;
}

/* Each row is about a page. */
static void open_with_rows(struct rig *rig, const char *path, const char *pragma)
{
    rig_open(rig, path);
    rig_execute(rig, pragma);
    rig_begin(rig, true);
    rig_execute(rig, "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 100) "
                     "INSERT INTO results SELECT i, CAST(printf('%.3000c', 'a') AS BLOB) FROM n");
    assert_int_equal(rig_end(rig), TRANSACTION_SOUND);
}

/* Twice over, so that with a small cache the commit has frames in the log to overwrite. */
static enum transaction_state rewrite_rows(struct rig *rig, struct writes *writes)
{
    rig_begin(rig, true);
    rig_execute(rig, "UPDATE results SET body = CAST(printf('%.3000c', 'b') AS BLOB);"
                     "UPDATE results SET body = CAST(printf('%.3000c', 'c') AS BLOB)");
    disk_set_hook(before_call, writes);
    const enum transaction_state state = rig_end(rig);
    disk_set_hook(NULL, NULL);
    return state;
}

/* As the recovery after a power cut finds them, which verifies each frame's checksum. */
static void assert_rows_are(char letter)
{
    const char *remains = rig_new_store();
    disk_cut_power(remains, 100);
    struct rig rig;
    rig_open(&rig, remains);
    assert_int_equal(rig_number(&rig, scratch_text("SELECT count(*) FROM results WHERE "
                                                   "body = CAST(printf('%%.3000c', '%c') AS BLOB)",
                                                   letter)),
                     100);
    rig_close(&rig);
}

/* Gives the number of writes that the commit makes when none fails. */
static int fail_each_write(const char *pragma)
{
    for (int failing = 1;; failing++) {
        const char *path = rig_new_store();
        disk_track(path);
        struct rig rig;
        open_with_rows(&rig, path, pragma);
        struct writes writes = {.failing = failing};
        const bool committed = rewrite_rows(&rig, &writes) == TRANSACTION_SOUND;
        assert_int_equal(committed, writes.count < failing);
        assert_rows_are(committed ? 'c' : 'a');
        assert_int_equal(rewrite_rows(&rig, &(struct writes){0}), TRANSACTION_SOUND);
        assert_rows_are('c');
        rig_close(&rig);
        disk_track(NULL);
        if (committed)
            return writes.count;
    }
}

static void a_hundred_pages_take_a_few_writes_and_any_of_them_may_fail(UNIT_STATE)
{
    assert_in_range(fail_each_write("PRAGMA cache_size = 1000"), 2, 10);
}

static void so_may_those_of_a_transaction_that_outgrew_the_cache(UNIT_STATE)
{
    assert_true(fail_each_write("PRAGMA cache_size = 90") > 10);
}

int main(void)
{
    dice_seed(1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_hundred_pages_take_a_few_writes_and_any_of_them_may_fail),
        cmocka_unit_test(so_may_those_of_a_transaction_that_outgrew_the_cache),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
