/* What has been deleted is in no file of the store after a sweep, and the rest is unharmed. */
#include <fcntl.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/memory.h"
#include "promises/proof/dice.h"
#include "promises/proof/rig.h"
#include "store/backup.h"
#include "store/store_file.h"
#include "support/files.h"
#include "support/unit.h"
#include "upkeep/sweep.h"

enum {
    ROWS = 6000,
    ROUNDS = 4,
    CHANGES_IN_A_COMMIT = 100,
    MARK_BYTES = 9, /* "<<000123>" */
    MOST_MARKS = 1200,
};

/* Each text is in a table, and in an index whose inner pages hold it too. */
static const char tables[] = "CREATE TABLE texts (id INTEGER PRIMARY KEY, body BLOB);"
                             "CREATE INDEX texts_by_body ON texts (body)";
static const struct store_sql put = {"put", "INSERT INTO texts VALUES (:id, :body)"};
static const struct store_sql drop = {"drop", "DELETE FROM texts WHERE id = :id"};
static const struct store_sql get = {"get", "SELECT body FROM texts WHERE id = :id"};

/* A text is its row's mark, over and over. No row is made twice. */
struct trial {
    const char *path;
    struct rig rig;
    int made;
    int64_t ids[ROUNDS * ROWS];
    int marks[ROUNDS * ROWS]; /* 0 once it is deleted */
};

static struct trial *begin_trial(uint64_t seed)
{
    dice_seed(seed);
    struct trial *trial = scratch_new(sizeof *trial);
    trial->path = rig_new_store();
    rig_open(&trial->rig, trial->path);
    rig_execute(&trial->rig, tables);
    return trial;
}

static struct bytes text_of(struct trial *trial, int row)
{
    const size_t size = (size_t)trial->marks[row] * MARK_BYTES;
    const char *mark = arena_printf(&trial->rig.arena, "<<%06d>", row);
    char text[MOST_MARKS * MARK_BYTES];
    for (size_t i = 0; i < size; i++)
        text[i] = mark[i % MARK_BYTES];
    return arena_copy(&trial->rig.arena, (struct bytes){text, size});
}

/* Ids come in no order, and take from one byte to nine. A few texts are longer than a page. */
static void add_row(struct trial *trial)
{
    const int row = trial->made++;
    trial->ids[row] =
        ((int64_t)dice_roll(1 << 16) - 1000) * ((int64_t)1 << 15 << dice_roll(30)) + row;
    trial->marks[row] = 1 + dice_roll(dice_chance(2) ? MOST_MARKS : 20);
    store_run(trial->rig.store, &put,
              ARGS(ARG_INT("id", trial->ids[row]), ARG_BYTES("body", text_of(trial, row))));
}

static void drop_row(struct trial *trial, int row)
{
    store_run(trial->rig.store, &drop, ARGS(ARG_INT("id", trial->ids[row])));
    trial->marks[row] = 0;
}

static void add_and_undo(struct trial *trial)
{
    const int made = trial->made;
    transaction_begin_part(trial->rig.store);
    for (int i = 0; i < 20; i++)
        add_row(trial);
    transaction_end_part(trial->rig.store, false);
    trial->made = made;
    memset(&trial->marks[made], 0, 20 * sizeof *trial->marks);
}

static void begin_changes(struct rig *rig)
{
    rig_begin(rig, true);
    txn_begin_job(&rig->txn, &rig->arena);
    txn_note_erasure(&rig->txn);
    txn_end_job(&rig->txn, true);
}

/* Each change adds a row with a chance of `percent`, and otherwise deletes one if it can. */
static void change(struct trial *trial, int changes, uint32_t percent, bool undoing)
{
    for (; changes > 0; changes -= CHANGES_IN_A_COMMIT) {
        begin_changes(&trial->rig);
        for (int i = 0; i < CHANGES_IN_A_COMMIT; i++) {
            if (trial->made == 0 || dice_chance(percent))
                add_row(trial);
            else
                drop_row(trial, dice_roll(trial->made));
        }
        if (undoing)
            add_and_undo(trial);
        assert_int_equal(rig_end(&trial->rig), TRANSACTION_SOUND);
    }
}

static void churn(struct trial *trial, bool undoing)
{
    change(trial, ROWS / 2, 90, undoing);
    change(trial, 2 * ROWS, 5, undoing);
}

static void sweep(struct trial *trial)
{
    trial->rig.now++;
    rig_do(&trial->rig, NULL, &sweep_stride, &(struct call_nothing){0}, &(struct call_nothing){0});
}

/* How many marks of deleted rows the file holds. It stays open, since closing it would drop
 * SQLite's locks. */
static int traces_in(const struct trial *trial, const char *path)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    const size_t size = (size_t)lseek(file, 0, SEEK_END);
    char *bytes = mmap(NULL, size, PROT_READ, MAP_SHARED, file, 0);
    if (!bytes || bytes == MAP_FAILED)
        unit_fail(UNIT_HERE, "cannot map %s", path);
    int traces = 0, living = 0;
    for (const char *at = bytes; at + MARK_BYTES <= bytes + size; at++) {
        char *end;
        if (at[0] != '<' || at[1] != '<' || at[MARK_BYTES - 1] != '>')
            continue;
        const long row = strtol(at + 2, &end, 10);
        if (end == at + MARK_BYTES - 1 && row >= 0 && row < ROUNDS * ROWS)
            ++*(trial->marks[row] ? &living : &traces);
    }
    assert_true(living > 0 || strstr(path, "-wal"));
    munmap(bytes, size);
    return traces;
}

static void assert_no_traces(const struct trial *trial)
{
    assert_int_equal(traces_in(trial, trial->path), 0);
    assert_int_equal(traces_in(trial, scratch_text("%s-wal", trial->path)), 0);
}

/* On a new connection, so that the pages come from the file. */
static void assert_rows_whole(struct trial *trial, const char *path)
{
    struct rig reader;
    rig_open(&reader, path);
    assert_null(rig_finding(&reader));
    rig_begin(&reader, false);
    for (int row = 0; row < trial->made; row++) {
        const bool found = store_first(reader.store, &get, ARGS(ARG_INT("id", trial->ids[row])));
        assert_int_equal(found, trial->marks[row] > 0);
        if (found)
            assert_true(
                bytes_equal(store_bytes(reader.store, &reader.arena, "body"), text_of(trial, row)));
    }
    assert_int_equal(rig_end(&reader), TRANSACTION_SOUND);
    rig_close(&reader);
}

static void churn_and_sweep(uint64_t seed, bool undoing)
{
    struct trial *trial = begin_trial(seed);
    for (int round = 0; round < ROUNDS; round++) {
        churn(trial, undoing);
        sweep(trial);
        assert_no_traces(trial);
        assert_rows_whole(trial, trial->path);
    }
    rig_close(&trial->rig);
}

static void rows_deleted_in_any_order_leave_no_trace_after_a_sweep(UNIT_STATE)
{
    churn_and_sweep(1, false);
}

static void nor_do_the_pages_that_an_undone_job_filled(UNIT_STATE)
{
    churn_and_sweep(2, true);
}

static void later_writes_bring_no_trace_back_from_the_cache(UNIT_STATE)
{
    struct trial *trial = begin_trial(3);
    churn(trial, false);
    sweep(trial);
    change(trial, ROWS / 4, 100, false);
    assert_no_traces(trial);
    rig_close(&trial->rig);
}

static void the_last_close_leaves_no_trace(UNIT_STATE)
{
    struct trial *trial = begin_trial(4);
    for (int round = 0; round < ROUNDS; round++)
        churn(trial, false);
    rig_close(&trial->rig);
    assert_int_equal(traces_in(trial, trial->path), 0);
    assert_rows_whole(trial, trial->path);
    arena_free(&trial->rig.arena);
}

static void another_programs_checkpoint_leaves_traces_and_a_backup_has_none(UNIT_STATE)
{
    struct trial *trial = begin_trial(5);
    sqlite3 *other;
    assert_int_equal(sqlite3_open(trial->path, &other), SQLITE_OK);
    assert_int_equal(sqlite3_exec(other, "SELECT * FROM texts", NULL, NULL, NULL), SQLITE_OK);
    churn(trial, false);
    rig_close(&trial->rig);
    sqlite3_close(other);
    assert_true(traces_in(trial, trial->path) > 0);

    const char *copy = scratch_text("%s/copy.db", files_temp_folder());
    files_write(copy, "");
    struct arena *arena = &trial->rig.arena;
    struct backup_source source;
    assert_null(backup_open(&source, trial->path, arena));
    assert_null(backup_close(&source, backup_copy(&source, copy, arena), arena));
    assert_int_equal(traces_in(trial, copy), 0);
    assert_rows_whole(trial, copy);
    arena_free(arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_deleted_in_any_order_leave_no_trace_after_a_sweep),
        cmocka_unit_test(nor_do_the_pages_that_an_undone_job_filled),
        cmocka_unit_test(later_writes_bring_no_trace_back_from_the_cache),
        cmocka_unit_test(the_last_close_leaves_no_trace),
        cmocka_unit_test(another_programs_checkpoint_leaves_traces_and_a_backup_has_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
