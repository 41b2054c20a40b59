/* A job may be undone in a transaction that has outgrown SQLite's cache, and the others commit. */
#include "base/memory.h"
#include "operations/sending.h"
#include "promises/proof/dice.h"
#include "promises/proof/disk.h"
#include "promises/proof/rig.h"
#include "runtime/runtime.h"
#include "support/files.h"
#include "support/unit.h"

static void open_with_small_cache(struct rig *rig)
{
    const char *path = rig_new_store();
    disk_track(path);
    rig_open(rig, path);
    rig_execute(rig, "PRAGMA cache_size = 20");
}

static int64_t number_after_power_cut(const char *query)
{
    const char *remains = rig_new_store();
    disk_cut_power(remains, 0);
    struct rig rig;
    rig_open(&rig, remains);
    const int64_t number = rig_number(&rig, query);
    rig_close(&rig);
    return number;
}

/* The update writes some frames of the log for a second time. */
static enum transaction_state undo_much_and_keep_a_row(struct rig *rig)
{
    static const struct store_sql keep = {"keep", "INSERT INTO results VALUES (1, x'31')"};

    rig_begin(rig, true);
    transaction_begin_part(rig->store);
    rig_execute(rig, "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 200) "
                     "INSERT INTO results SELECT i, randomblob(3000) FROM n;"
                     "UPDATE results SET body = randomblob(3000) WHERE item_id > 100");
    transaction_end_part(rig->store, false);
    store_run(rig->store, &keep, NO_ARGS);
    return rig_end(rig);
}

static void the_commit_survives_a_power_cut(UNIT_STATE)
{
    struct rig rig;
    open_with_small_cache(&rig);
    const int64_t spill = rig_number(&rig, "PRAGMA cache_spill");
    enum transaction_state ended = undo_much_and_keep_a_row(&rig);
    if (ended == TRANSACTION_NEEDS_LOCK)
        ended = undo_much_and_keep_a_row(&rig);
    assert_int_equal(ended, TRANSACTION_SOUND);
    assert_int_equal(number_after_power_cut("SELECT count(*) FROM results"), 1);
    assert_int_equal(rig_number(&rig, "PRAGMA cache_spill"), spill);
    rig_close(&rig);
}

static void note_reply(struct job *job)
{
    job->on_done = NULL;
}

static void a_worker_refuses_that_job_and_stores_each_other_once(UNIT_STATE)
{
    struct rig rig;
    open_with_small_cache(&rig);
    const struct id_text agent = rig_new_agent(&rig, "default");
    rig.settings.bus_socket = scratch_text("%s/bus.sock", files_temp_folder());
    atomic_bool writes_failing = false;
    struct runtime *runtime = runtime_new(&rig.settings, rig.store, &writes_failing);

    const struct bytes large = bytes_of(scratch_repeat("2", 300000));
    struct mail mails[] = {{.to = "task:1", .payload = large},
                           {.to = "task:2", .payload = large, .key = bytes_of("k")},
                           {.to = "task:2", .payload = bytes_of("1"), .key = bytes_of("k")}};
    const struct sending_list sound = {mails, 1}, refused = {mails, 3};
    struct job jobs[3];
    struct sending_all_sent sent[COUNT_OF(jobs)];
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        job_init(&jobs[i], &runtime->context, &sending_many, i == 1 ? &refused : &sound, &sent[i]);
        jobs[i].call.credentials.secret = bytes_of(agent.text);
        jobs[i].on_done = note_reply;
        scheduler_start(&runtime->scheduler, &jobs[i]);
    }
    while (jobs[COUNT_OF(jobs) - 1].on_done)
        committer_run(&runtime->committer);
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        assert_int_equal(result_http_status(jobs[i].result) / 100, i == 1 ? 4 : 2);
        job_release(&jobs[i]);
    }
    assert_false(writes_failing);
    assert_int_equal(number_after_power_cut("SELECT count(*) FROM payloads"), 2);
    runtime_free(runtime);
    rig.store = NULL; /* the runtime has closed it */
    rig_close(&rig);
}

int main(void)
{
    dice_seed(1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_commit_survives_a_power_cut),
        cmocka_unit_test(a_worker_refuses_that_job_and_stores_each_other_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
