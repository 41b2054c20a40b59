#include "promises/proof/rig.h"

#include <fcntl.h>
#include <sodium.h>
#include <string.h>
#include <sys/sendfile.h>
#include <time.h>
#include <unistd.h>

#include "base/buffer.h"
#include "operations/admin.h"
#include "operations/tokens.h"
#include "promises/proof/disk.h"
#include "store/cache.h"
#include "store/location.h"
#include "store/sqlite/connection.h"
#include "store/store_file.h"
#include "support/database.h"
#include "support/files.h"
#include "support/unit.h"
#include "upkeep/check.h"

#define LOCK_PATIENCE (60 * CLOCK_SECOND)

static const char *prepared(const char *location)
{
    struct arena arena = {0};
    const char *problem = location_prepare(location, &arena);
    if (problem)
        fail_msg("%s", problem);
    arena_free(&arena);
    return location;
}

const char *rig_new_store(void)
{
    disk_install();
    return prepared(scratch_text("%s/restante.db", files_temp_folder()));
}

const char *rig_new_database(void)
{
    return prepared(database_create(database_shared()));
}

void rig_number_densely(struct rig *rig)
{
    static struct driver lone;
    lone = *rig->store->driver;
    lone.is_concurrent = false;
    rig->store->driver = &lone;
}

void rig_copy_store(const char *from, const char *to)
{
    unlink(to);
    unlink(scratch_text("%s-wal", to));
    const int in = open(from, O_RDONLY | O_CLOEXEC);
    const int out = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    assert_true(sendfile(out, in, NULL, INT32_MAX) > 0);
    close(in);
    close(out);
}

void rig_open(struct rig *rig, const char *path)
{
    *rig = (struct rig){.now = RIG_EPOCH};
    settings_init(&rig->settings);
    const char *problem;
    rig->store = location_open(path, 0, &rig->arena, &problem);
    if (!rig->store)
        fail_msg("%s", problem);
}

void rig_close(struct rig *rig)
{
    store_close(rig->store);
    settings_free(&rig->settings);
    arena_free(&rig->arena);
}

static void take_lock(struct store *store)
{
    const int64_t started = clock_steady();
    while (!transaction_try_write(store, clock_steady() - started)) {
        assert_true(clock_steady() - started < LOCK_PATIENCE);
        nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
    }
}

void rig_begin(struct rig *rig, bool writing)
{
    arena_free(&rig->arena);
    (writing ? take_lock : transaction_begin_read)(rig->store);
    txn_init(&rig->txn, rig->store, &rig->settings, &rig->arena, rig->now, writing);
    rig->in_transaction = true;
}

enum transaction_state rig_end(struct rig *rig)
{
    rig->in_transaction = false;
    return txn_end(&rig->txn);
}

enum result rig_run(struct rig *rig, const char *secret, const struct operation *operation,
                    const void *request, void *reply)
{
    const struct call fresh = {
        .credentials = {.secret = bytes_of(secret), .sso_user = secret ? NULL : "operator"},
        .progress = rig->call.again ? rig->call.progress : (struct call_progress){0},
    };
    if (!rig->in_transaction)
        rig_begin(rig, operation->traits & CALL_WRITES);
    for (;;) {
        rig->call = fresh;
        const enum result result =
            call_run(&rig->call, &rig->txn, &rig->arena, operation, request, reply);
        if (transaction_state(rig->store) != TRANSACTION_NEEDS_LOCK)
            return result;
        rig_end(rig);
        rig_begin(rig, true);
    }
}

enum result rig_call(struct rig *rig, const char *secret, const struct operation *operation,
                     const void *request, void *reply)
{
    const struct call before = rig->call;
    const enum result result = rig_run(rig, secret, operation, request, reply);
    if (rig_end(rig) == TRANSACTION_SOUND)
        return result;
    rig->call = before;
    return RESULT_STORE_UNAVAILABLE;
}

void rig_do(struct rig *rig, const char *secret, const struct operation *operation,
            const void *request, void *reply)
{
    do {
        const enum result result = rig_call(rig, secret, operation, request, reply);
        if (result != RESULT_OK)
            fail_msg("%s: %s", result_code(result),
                     result == RESULT_STORE_UNAVAILABLE ? transaction_problem(rig->store)
                                                        : rig->call.refusal.message);
    } while (rig->call.again);
}

struct id_text rig_new_agent(struct rig *rig, const char *workspace)
{
    const struct tokens_create_request token = {
        .name = bytes_of("agent"), .role = TOKEN_AGENT, .claim = true, .workspace = workspace};
    struct tokens_view made;
    rig_do(rig, NULL, &admin_put_workspace, &(struct admin_request){.workspace = workspace},
           &(struct workspace){0});
    rig_do(rig, NULL, &tokens_create, &token, &made);
    return made.secret;
}

void rig_want_checkpoint(struct rig *rig)
{
    connection_of(rig->store)->checkpoint_due = true;
}

static sqlite3_stmt *prepare(struct rig *rig, const char *query)
{
    sqlite3_stmt *row;
    cache_make_way(rig->store, UINT64_MAX, 0);
    if (sqlite3_prepare_v3(connection_of(rig->store)->db, query, -1, 0, &row, NULL) != SQLITE_OK)
        fail_msg("%s: %s", query, sqlite3_errmsg(connection_of(rig->store)->db));
    return row;
}

void rig_execute(struct rig *rig, const char *statements)
{
    cache_make_way(rig->store, UINT64_MAX, UINT64_MAX);
    assert_int_equal(sqlite3_exec(connection_of(rig->store)->db, statements, NULL, NULL, NULL),
                     SQLITE_OK);
}

int64_t rig_number(struct rig *rig, const char *query)
{
    sqlite3_stmt *row = prepare(rig, query);
    assert_int_equal(sqlite3_step(row), SQLITE_ROW);
    const int64_t number = sqlite3_column_int64(row, 0);
    assert_int_equal(sqlite3_finalize(row), SQLITE_OK);
    return number;
}

static void dump_rows(struct rig *rig, const char *query, struct buffer *dump)
{
    sqlite3_stmt *row = prepare(rig, query);
    while (sqlite3_step(row) == SQLITE_ROW) {
        for (int i = 0; i < sqlite3_column_count(row); i++) {
            const char *value = sqlite3_column_blob(row, i);
            if (value)
                buffer_add(dump, (struct bytes){value, (size_t)sqlite3_column_bytes(row, i)});
            buffer_add_text(dump, "|");
        }
    }
    assert_int_equal(sqlite3_finalize(row), SQLITE_OK);
}

uint64_t rig_digest(struct rig *rig)
{
    struct buffer dump = {0};
    dump_rows(rig, "SELECT * FROM counters WHERE name NOT LIKE 'drain%'", &dump);
    sqlite3_stmt *table =
        prepare(rig, "SELECT 'SELECT * FROM ' || name FROM sqlite_schema WHERE "
                     "type = 'table' AND name NOT IN ('counters', 'write_probe')");
    while (sqlite3_step(table) == SQLITE_ROW)
        dump_rows(rig, (const char *)sqlite3_column_text(table, 0), &dump);
    assert_int_equal(sqlite3_finalize(table), SQLITE_OK);
    uint64_t digest;
    const struct bytes rows = buffer_bytes(&dump);
    crypto_shorthash((uint8_t *)&digest, (const uint8_t *)rows.data, rows.size,
                     (const uint8_t[crypto_shorthash_KEYBYTES]){0});
    buffer_free(&dump);
    return digest;
}

const char *rig_finding(struct rig *rig)
{
    rig_begin(rig, false);
    struct name_list findings = store_file_check_integrity(rig->store, &rig->arena);
    if (findings.count == 0)
        findings = check_store(&rig->txn);
    if (rig_end(rig) != TRANSACTION_SOUND)
        return transaction_problem(rig->store);
    return findings.count > 0 ? findings.at[0] : NULL;
}
