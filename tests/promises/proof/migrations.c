/* Stores that this build must refuse untouched, and stores of each format that it must open whole.
 *
 * fixtures/ has a store of each released format, which never changes. At a release,
 * `make -C build fixture` writes the new format's. */
#include <fcntl.h>
#include <inttypes.h>
#include <sqlite3.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "operations/admin.h"
#include "operations/dead_letters.h"
#include "operations/leases.h"
#include "operations/messages.h"
#include "operations/sending.h"
#include "operations/turns.h"
#include "promises/proof/disk.h"
#include "promises/proof/scenario.h"
#include "store/location.h"
#include "store/migration.h"
#include "support/files.h"
#include "support/unit.h"

static struct arena arena;

/* Leaves the statements in the log, if there is one, as a crash would. */
static void execute(const char *path, const char *statements)
{
    sqlite3 *db;
    assert_int_equal(sqlite3_open(path, &db), SQLITE_OK);
    sqlite3_db_config(db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    assert_int_equal(sqlite3_exec(db, statements, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(db);
}

/* A file that is missing counts as empty. */
static struct bytes content_of(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || status.st_size == 0)
        return bytes_of("");
    char *content = scratch_new((size_t)status.st_size);
    FILE *file = fopen(path, "rb");
    const size_t size = fread(content, 1, (size_t)status.st_size, file);
    assert_int_equal(fclose(file), 0);
    return (struct bytes){content, size};
}

static void assert_refused_untouched(const char *path, const char *reason)
{
    const char *log_path = scratch_text("%s-wal", path), *problem = NULL;
    const struct bytes file = content_of(path), log = content_of(log_path);
    assert_contains(location_prepare(path, &arena), reason);
    assert_null(location_open(path, 0, &arena, &problem));
    assert_contains(problem, reason);
    assert_true(bytes_equal(content_of(path), file));
    assert_true(bytes_equal(content_of(log_path), log));
}

static const char *new_path(void)
{
    return scratch_text("%s/restante.db", files_temp_folder());
}

static void a_newer_store_is_refused_untouched(UNIT_STATE)
{
    const char *path = rig_new_store();
    execute(path, "CREATE TABLE from_the_future (x); PRAGMA user_version = 1000");
    assert_true(content_of(scratch_text("%s-wal", path)).size > 0);
    assert_refused_untouched(path, "a newer release wrote it");
}

static void a_file_of_another_program_is_refused_untouched(UNIT_STATE)
{
    for (const char *const *made = STRINGS("CREATE TABLE recipes (x)", "PRAGMA user_version = 1",
                                           "PRAGMA journal_mode = WAL; CREATE TABLE items (x)");
         *made; made++) {
        const char *path = new_path();
        execute(path, *made);
        assert_refused_untouched(path, "some other program");
    }
    const char *path = new_path();
    files_write(path, scratch_repeat("Not a database at all.\n", 100));
    assert_refused_untouched(path, "not a database");
}

static int fail_a_write(enum disk_call call, bool on_log, void *writes_left)
{
    (void)on_log;
    return call == DISK_WRITE && (*(int *)writes_left)-- <= 0 ? SQLITE_FULL : SQLITE_OK;
}

static void a_migration_that_fails_at_any_write_can_be_run_again(UNIT_STATE)
{
    disk_install();
    int writes = 0;
    for (const char *problem = ""; problem; writes++) {
        const char *path = new_path();
        disk_set_hook(fail_a_write, &(int){writes});
        problem = location_prepare(path, &arena);
        disk_set_hook(NULL, NULL);
        assert_null(location_prepare(path, &arena));
        struct rig rig;
        rig_open(&rig, path);
        assert_null(rig_finding(&rig));
        rig_close(&rig);
    }
    assert_true(writes > 20);
}

/* What the scenario left, as its users see it. */
static void check_reads(struct rig *rig, const struct scenario *scenario)
{
    const char *agent = scenario->agent.text;
    struct items_page page;
    const struct messages_query all = {.items = {.page.limit = 100, .state = -1, .payloads = true}};
    rig_do(rig, agent, &messages_list, &all, &page);
    int states[ITEM_STATE_COUNT] = {0}, answers = 0, open_gates = 0, results = 0;
    for (const struct items_view *view = page.at; view < page.at + page.count; view++) {
        assert_true(view->payload.size > 0 || view->item.cause);
        states[view->item.state]++;
        results += bytes_equal(view->result, bytes_of("\"done\""));
        answers += bytes_equal(view->gate.answer, bytes_of("\"yes\""));
        open_gates += view->gate.question && view->gate.state == GATE_OPEN;
    }
    assert_int_equal(page.count, rig_number(rig, "SELECT count(*) FROM items WHERE queue IS NULL"));
    assert_true(states[ITEM_QUEUED] && states[ITEM_DONE] && states[ITEM_EXPIRED] &&
                states[ITEM_CANCELLED] && states[ITEM_DEAD]);
    assert_true(results == 1 && answers == 1 && open_gates == 1);

    struct dead_letters_part dead;
    rig_do(rig, NULL, &dead_letters_list, &(struct dead_letters_query){.source = DEAD_LETTER_ALL},
           &dead);
    assert_int_equal(dead.count, 2);
    assert_string_equal(dead.at[1].entry.item.error.data, "it broke");
    struct freeze freeze;
    rig_do(rig, NULL, &admin_get_freeze, &(struct call_nothing){0}, &freeze);
    assert_string_equal(freeze.reason.data, "moving house");
}

static void check_work_goes_on(struct rig *rig, const struct scenario *scenario)
{
    const char *agent = scenario->agent.text;
    rig_do(rig, NULL, &admin_set_freeze, &(struct admin_request){0}, &(struct freeze){0});
    struct mail mail = {.to = "team:all",
                        .from = "task:boss",
                        .key = {"k\0ey", 4},
                        .payload = bytes_of("[1.10, -0, \"\xc3\xa9\"]")};
    struct sending_sent sent;
    rig_do(rig, agent, &sending_one, &mail, &sent);
    assert_true(sent.duplicate);
    mail.key = (struct bytes){0};
    rig_do(rig, agent, &sending_one, &mail, &sent);
    assert_int_equal(sent.state, ITEM_DONE);

    const struct turns_claim_request request = {.queue = "default", .terms.max = 1};
    struct claim claim;
    rig_do(rig, agent, &turns_claim, &request, &claim);
    assert_int_equal(claim.count, 0);
    /* The build that wrote the store drew a nonce of its own. */
    struct id_receipt held = id_parse_receipt(scenario->receipt.text);
    held.nonce =
        rig_number(rig, scratch_text("SELECT receipt FROM items WHERE id = %" PRId64, held.item));
    const struct id_text receipt = id_format_receipt(held);
    rig_do(rig, agent, &leases_ack, &(struct leases_request){.receipt = receipt.text},
           &(struct leases_reply){0});
    rig_do(rig, agent, &turns_claim, &request, &claim);
    assert_int_equal(claim.count, 1);
}

static const char schema_query[] =
    "SELECT sum(length(sql) * (1 + unicode(substr(name, -1)))) FROM sqlite_schema";

static void the_store_of_each_format_opens_whole(UNIT_STATE)
{
    struct rig rig;
    struct scenario scenario = {0};
    const char *fresh = rig_new_store();
    rig_open(&rig, fresh);
    while (!scenario_is_over(&scenario))
        assert_int_equal(scenario_step(&scenario, &rig), RESULT_OK);
    const int64_t formats = rig_number(&rig, "PRAGMA user_version");
    const int64_t schema = rig_number(&rig, schema_query), now = rig.now;
    rig_close(&rig);

    for (int format = 1; format <= formats; format++) {
        const char *path = new_path();
        const char *fixture =
            files_source(scratch_text("tests/promises/proof/fixtures/format-%d.db", format));
        const bool unreleased = format == formats && access(fixture, F_OK) != 0;
        rig_copy_store(unreleased ? fresh : fixture, path);
        assert_null(location_prepare(path, &arena));
        rig_open(&rig, path);
        rig.now = now;
        if (rig_number(&rig, schema_query) != schema)
            fail_msg("format %d is released, so a change of the schema needs a migration", format);
        assert_null(rig_finding(&rig));
        check_reads(&rig, &scenario);
        check_work_goes_on(&rig, &scenario);
        assert_null(rig_finding(&rig));
        assert_int_equal(scenario_partial_fanouts(&rig), 0);
        rig_close(&rig);
    }
}

/* One statement from each way in which a process of format 1 can come to write. */
static void a_process_of_format_1_cannot_write_after_the_migration(UNIT_STATE)
{
    const char *const *needed =
        STRINGS("SELECT purged_seq FROM workspace_settings", "SELECT attended_at FROM lanes",
                "UPDATE audit_events SET previous_seq = NULL WHERE seq = 1",
                "UPDATE write_probe SET noise = x'00'");
    const char *path = new_path();
    rig_copy_store(files_source("tests/promises/proof/fixtures/format-1.db"), path);
    sqlite3 *old;
    assert_int_equal(sqlite3_open(path, &old), SQLITE_OK);
    for (const char *const *statement = needed; *statement; statement++)
        assert_int_equal(sqlite3_exec(old, *statement, NULL, NULL, NULL), SQLITE_OK);
    assert_null(location_prepare(path, &arena));
    for (const char *const *statement = needed; *statement; statement++)
        assert_int_equal(sqlite3_exec(old, *statement, NULL, NULL, NULL), SQLITE_ERROR);
    sqlite3_close(old);
}

static const char *log_of_preparing(const char *path)
{
    const char *log = scratch_text("%s.log", path);
    const int usual = dup(STDERR_FILENO), file = creat(log, 0600);
    dup2(file, STDERR_FILENO);
    const char *problem = location_prepare(path, &arena);
    dup2(usual, STDERR_FILENO);
    close(usual);
    close(file);
    assert_null(problem);
    return scratch_text("%.*s", (int)content_of(log).size, content_of(log).data);
}

static void each_migration_of_a_store_in_use_says_what_it_changes_and_how_long_it_took(UNIT_STATE)
{
    const char *path = new_path();
    rig_copy_store(files_source("tests/promises/proof/fixtures/format-1.db"), path);
    const char *log = log_of_preparing(path);
    for (int format = 2; format <= migration_current_format(); format++) {
        assert_contains(log, scratch_text("migrating the store to format %d, which ", format));
        assert_contains(log, scratch_text("the migration to format %d took ", format));
    }
    assert_string_equal(log_of_preparing(path), "");
    assert_string_equal(log_of_preparing(new_path()), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_newer_store_is_refused_untouched),
        cmocka_unit_test(a_file_of_another_program_is_refused_untouched),
        cmocka_unit_test(a_migration_that_fails_at_any_write_can_be_run_again),
        cmocka_unit_test(the_store_of_each_format_opens_whole),
        cmocka_unit_test(
            each_migration_of_a_store_in_use_says_what_it_changes_and_how_long_it_took),
        cmocka_unit_test(a_process_of_format_1_cannot_write_after_the_migration),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
