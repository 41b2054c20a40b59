/* An index keeps its dead rows until a vacuum, and a sweep's steps must not each pass them all. */
#include "mailbox/mailbox.h"
#include "operations/sending.h"
#include "promises/proof/rig.h"
#include "store/location.h"
#include "support/database.h"
#include "support/scratch.h"
#include "support/unit.h"
#include "upkeep/sweep.h"

enum {
    BACKLOG = 6000, /* which fills 30 pages or more of each index */
    IN_A_COMMIT = 50,
    MOST_PAGES = 20,
    MOST_WATCHED = 2,
};

static const struct store_sql pages_read = {
    "pages_read", "SELECT pg_stat_get_xact_blocks_fetched(to_regclass(:index))"};

static struct rig rig;

/* With patience, a connection makes the plans that a daemon's does. */
static void open_as_a_daemon(const char *url)
{
    const char *problem;
    rig_open(&rig, url);
    store_close(rig.store);
    rig.store = location_open(url, CLOCK_MINUTE, &rig.arena, &problem);
    assert_non_null(rig.store);
}

static int leave_backlog(UNIT_STATE)
{
    const char *url = rig_new_database();
    database_run(url, "ALTER TABLE items SET (autovacuum_enabled = off);"
                      "ALTER TABLE audit_events SET (autovacuum_enabled = off)");
    open_as_a_daemon(url);
    rig.settings.mailbox_max_queued = BACKLOG;
    const struct id_text agent = rig_new_agent(&rig, "default");
    const struct mail mail = {.to = "task:1", .payload = bytes_of("1"), .ttl = CLOCK_MINUTE};
    for (int sent = 0; sent < BACKLOG; sent += IN_A_COMMIT, rig.now++) {
        rig_begin(&rig, true);
        for (int i = 0; i < IN_A_COMMIT; i++)
            assert_int_equal(
                rig_run(&rig, agent.text, &sending_one, &mail, &(struct sending_sent){0}),
                RESULT_OK);
        assert_int_equal(rig_end(&rig), TRANSACTION_SOUND);
    }
    return 0;
}

static int close_rig(UNIT_STATE)
{
    rig_close(&rig);
    return 0;
}

static int64_t pages_of(const char *index)
{
    return store_number(rig.store, &pages_read, ARGS(ARG_TEXT("index", index)));
}

/* Each index must be read, but never much of it. The list ends with NULL. */
static void sweep_and_watch(const char *const *indexes)
{
    int64_t before[MOST_WATCHED] = {0}, all[MOST_WATCHED] = {0};
    do {
        rig.now++;
        rig_begin(&rig, true);
        for (int i = 0; indexes[i]; i++)
            before[i] = pages_of(indexes[i]);
        assert_int_equal(rig_run(&rig, NULL, &sweep_stride, &(struct call_nothing){0},
                                 &(struct call_nothing){0}),
                         RESULT_OK);
        for (int i = 0; indexes[i]; i++) {
            const int64_t pages = pages_of(indexes[i]) - before[i];
            assert_in_range(pages, 0, MOST_PAGES);
            all[i] += pages;
        }
        assert_int_equal(rig_end(&rig), TRANSACTION_SOUND);
    } while (rig.call.again);
    for (int i = 0; indexes[i]; i++)
        assert_true(all[i] > MOST_PAGES);
}

static int64_t total(enum counter counter)
{
    rig_begin(&rig, false);
    const int64_t value = counter_read(rig.store, counter);
    assert_int_equal(rig_end(&rig), TRANSACTION_SOUND);
    return value;
}

static void a_step_of_expiry_or_of_a_purge_reads_few_pages(UNIT_STATE)
{
    rig.now += CLOCK_HOUR;
    sweep_and_watch((const char *[]){"items_open_by_expiry", NULL});
    assert_int_equal(total(COUNTER_EXPIRED), BACKLOG);

    rig.now += CLOCK_HOUR * 24 * 400;
    sweep_and_watch((const char *[]){"items_settled_by_age", "audit_events_by_workspace", NULL});
    assert_int_equal(total(COUNTER_PURGED), BACKLOG);
}

/* Returns the entries of their index that it read. */
static int64_t read_mailboxes_ahead(int count)
{
    static const struct store_sql entries = {
        "entries", "SELECT pg_stat_get_xact_tuples_returned(to_regclass('agent_mailboxes_pkey'))"};

    rig_begin(&rig, false);
    const int64_t before = store_number(rig.store, &entries, NO_ARGS);
    for (int i = 0; i < count; i++)
        mailbox_want(&rig.txn, WORKSPACE_DEFAULT, scratch_text("task:%d", i), (struct bytes){0});
    record_fetch(rig.store);
    const int64_t read = store_number(rig.store, &entries, NO_ARGS) - before;
    assert_int_equal(rig_end(&rig), TRANSACTION_SOUND);
    return read;
}

static void reading_ahead_ignores_other_mailboxes_though_it_was_planned_with_none(UNIT_STATE)
{
    const char *url = rig_new_database();
    database_run(url, "ALTER TABLE agent_mailboxes SET (autovacuum_enabled = off);"
                      "ANALYZE agent_mailboxes");
    open_as_a_daemon(url);
    assert_int_equal(read_mailboxes_ahead(50), 0);
    database_run(url, "INSERT INTO agent_mailboxes (workspace_id, address, lane_id) "
                      "SELECT 1, 'task:' || n, n FROM generate_series(0, 3000) AS n");
    assert_int_equal(read_mailboxes_ahead(50), 50);
}

int main(void)
{
    id_init();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_step_of_expiry_or_of_a_purge_reads_few_pages,
                                        leave_backlog, close_rig),
        cmocka_unit_test_teardown(
            reading_ahead_ignores_other_mailboxes_though_it_was_planned_with_none, close_rig),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
