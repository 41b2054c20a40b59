#include "store/sqlite/sqlite_transaction.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "store/migration.h"
#include "store/sqlite/checkpoint.h"
#include "store/sqlite/vfs.h"

enum {
    /* A stopped process may be holding the turnstile, so it counts for this long only. */
    TURNSTILE_PATIENCE_MS = 50,
    /* A read meets a lock only while another process recovers the WAL or closes the store. */
    READ_PATIENCE_MS = 500,
};

static const struct store_sql begin_read = {"BEGIN", "BEGIN"};
static const struct store_sql begin_write = {"BEGIN", "BEGIN IMMEDIATE"};
static const struct store_sql read_format = {"user_version", "PRAGMA user_version"};
static const struct store_sql read_version = {"data_version", "PRAGMA data_version"};
static const struct store_sql commit = {"COMMIT", "COMMIT"};
static const struct store_sql rollback = {"ROLLBACK", "ROLLBACK"};
static const struct store_sql begin_part = {"SAVEPOINT", "SAVEPOINT part"};
static const struct store_sql undo_part = {"ROLLBACK TO", "ROLLBACK TO part"};
static const struct store_sql end_part = {"RELEASE", "RELEASE part"};

/* Runs BEGIN and its like even after a failure, and gives SQLite's code. */
static int try_control(struct store *store, const struct store_sql *sql)
{
    statement_end_rows(store);
    const struct statement *statement = statement_prepare(store, sql);
    if (!statement)
        return sqlite3_errcode(connection_of(store)->db);
    const int code = sqlite3_step(statement->handle);
    sqlite3_reset(statement->handle);
    return code == SQLITE_DONE ? SQLITE_OK : code;
}

static void control(struct store *store, const struct store_sql *sql)
{
    if (store->state == TRANSACTION_SOUND && try_control(store, sql) != SQLITE_OK)
        connection_fail(store, sql->name);
}

void sqlite_transaction_begin_read(struct store *store)
{
    sqlite3_busy_timeout(connection_of(store)->db, READ_PATIENCE_MS);
    control(store, &begin_read);
}

/* The turnstile belongs to the store's owner even if root makes it. Without one, turns are still
 * safe, only not fair. */
static int open_turnstile(const char *store_path)
{
    struct arena arena = {0};
    const int fd = open(arena_printf(&arena, "%s-turnstile", store_path),
                        O_RDONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    arena_free(&arena);
    struct stat owner;
    if (fd >= 0 && geteuid() == 0 && stat(store_path, &owner) == 0 &&
        fchown(fd, owner.st_uid, owner.st_gid) != 0)
        log_warning("cannot give the turnstile file to the owner of %s", store_path);
    return fd;
}

/* SQLite's lock has no queue, and a busy process would take it again and again. Whoever holds the
 * turnstile is next in line, since the process that has just written must pass it too. */
static bool pass_turnstile(struct store *store, int64_t waited)
{
    struct connection *own = connection_of(store);
    if (own->turnstile < 0)
        own->turnstile = open_turnstile(own->path);
    if (!own->at_turnstile)
        own->at_turnstile = flock(own->turnstile, LOCK_EX | LOCK_NB) == 0;
    return own->at_turnstile || own->turnstile < 0 || waited >= TURNSTILE_PATIENCE_MS;
}

void sqlite_transaction_leave_line(struct store *store)
{
    struct connection *own = connection_of(store);
    if (own->at_turnstile)
        flock(own->turnstile, LOCK_UN);
    own->at_turnstile = false;
}

/* How many pages this connection has written to the log since it last asked. */
static int take_pages_written(struct store *store)
{
    int written = 0, unused;
    sqlite3_db_status(connection_of(store)->db, SQLITE_DBSTATUS_CACHE_WRITE, &written, &unused,
                      true);
    return written;
}

/* The one process whose commit takes the log past a multiple of `log_pages` is to checkpoint
 * it. The others would only repeat its work. */
static int on_wal_commit(void *data, sqlite3 *db, const char *schema, int pages)
{
    (void)db;
    (void)schema;
    struct store *store = data;
    struct connection *own = connection_of(store);
    const int written = take_pages_written(store);
    if (pages / own->log_pages > (pages - written) / own->log_pages)
        own->checkpoint_due = true;
    if (own->wiping && pages == written) {
        own->wiped = own->wiping;
        own->wipe_due = 0;
    }
    return SQLITE_OK;
}

/* It leaves no rows open. */
static int64_t read_pragma(struct store *store, const struct store_sql *sql)
{
    struct statement *statement = statement_may_run(store) ? statement_prepare(store, sql) : NULL;
    const int64_t value =
        statement && statement_start(store, statement) ? statement_int(store, 0) : 0;
    statement_end_rows(store);
    return value;
}

int64_t sqlite_transaction_version(struct store *store)
{
    return read_pragma(store, &read_version);
}

/* False if another process has the lock. */
static bool take_lock(struct store *store)
{
    const int code = try_control(store, &begin_write);
    if ((code & 0xFF) == SQLITE_BUSY)
        return false;
    store->state = TRANSACTION_SOUND;
    if (code != SQLITE_OK)
        connection_fail(store, begin_write.name);
    take_pages_written(store);
    /* A migration takes the write lock too, so the answer holds until the transaction ends. */
    migration_need_format(store, read_pragma(store, &read_format));
    return true;
}

/* The commit that starts the log again cuts the file to the limit, so this needs no checkpoint of
 * the kind that truncates, which could not run under our write lock. Cached pages are not
 * scrubbed, and would go to the log again; other connections drop theirs when they see the commit.
 */
static void begin_wipe(struct store *store)
{
    struct connection *own = connection_of(store);
    sqlite3_db_release_memory(own->db);
    if (sqlite3_exec(own->db, "PRAGMA journal_size_limit = 0", NULL, NULL, NULL) == SQLITE_OK)
        own->wiping = own->wipe_due;
    own->wipe_due = 0;
}

static void end_wipe(struct store *store)
{
    struct connection *own = connection_of(store);
    checkpoint_plan(own);
    own->wiping = 0;
}

/* The number is how many pages may be held beyond the cache's size before some go to the log. */
static void set_unspilled(struct store *store, bool unspilled)
{
    struct connection *own = connection_of(store);
    const char *pragma = unspilled ? "PRAGMA cache_spill = 2147483647" : "PRAGMA cache_spill = 1";
    if (sqlite3_exec(own->db, pragma, NULL, NULL, NULL) == SQLITE_OK)
        own->unspilled = unspilled;
    else
        connection_fail(store, "cache_spill");
}

bool sqlite_transaction_try_write(struct store *store, const struct transaction_scope *scope)
{
    struct connection *own = connection_of(store);
    if (!pass_turnstile(store, scope->waited))
        return false;
    if (!own->log_pages)
        checkpoint_plan(own);
    sqlite3_busy_timeout(own->db, 0);
    sqlite3_wal_hook(own->db, on_wal_commit, store);
    if (!take_lock(store))
        return false;
    if (store->state == TRANSACTION_SOUND && (own->checkpoint_due || own->wipe_due)) {
        const int64_t start = clock_steady_micros();
        own->checkpoint_due = checkpoint_step(own);
        checkpoint_plan(own);
        store->checkpoint_micros = clock_steady_micros() - start;
        /* Only a transaction that begins after the checkpoint starts the log again. */
        try_control(store, &rollback);
        if (!take_lock(store))
            return false;
        if (own->wipe_due)
            begin_wipe(store);
    }
    sqlite_transaction_leave_line(store);
    return true;
}

void sqlite_transaction_begin_part(struct store *store)
{
    struct connection *own = connection_of(store);
    own->changes_before_part = sqlite3_total_changes64(own->db);
    control(store, &begin_part);
}

/* ROLLBACK TO does not restore the free pages that the part took, and the commit would write them
 * with the rows that they were given. Written out first, they go with the end of the log.
 *
 * But if it cuts off a frame that was written twice, SQLite 3.40 leaves later frames with no
 * checksum, and a crash loses the commit. So a transaction that has outgrown the cache runs again.
 */
static void prepare_to_undo(struct store *store)
{
    if (!statement_may_run(store))
        return;
    if (take_pages_written(store) > 0) {
        snprintf(store->problem, sizeof store->problem, "a large change was undone");
        store->state = TRANSACTION_NEEDS_LOCK;
        set_unspilled(store, true);
        return;
    }
    const int code = sqlite3_db_cacheflush(connection_of(store)->db);
    take_pages_written(store);
    if (code != SQLITE_OK)
        statement_fail(store, sqlite3_errstr(code), undo_part.name);
}

void sqlite_transaction_end_part(struct store *store, bool keep)
{
    struct connection *own = connection_of(store);
    if (!keep && sqlite3_total_changes64(own->db) != own->changes_before_part)
        prepare_to_undo(store);
    if (!keep)
        control(store, &undo_part);
    control(store, &end_part);
}

static bool commit_write(struct store *store, bool synced)
{
    statement_end_rows(store);
    const struct statement *statement = statement_prepare(store, &commit);
    return statement && vfs_commit(statement->handle, synced) == SQLITE_OK;
}

void sqlite_transaction_end(struct store *store, bool synced)
{
    struct connection *own = connection_of(store);
    if (store->state != TRANSACTION_SOUND || !store->writing)
        control(store, &commit);
    else if (!commit_write(store, synced))
        connection_fail(store, commit.name);
    statement_end_rows(store);
    if (!sqlite3_get_autocommit(own->db))
        try_control(store, &rollback);
    /* On a full disk, a checkpoint lets the log be written again from its start. */
    if (store->writing && store->state == TRANSACTION_FAILED)
        own->checkpoint_due = true;
    if (own->wiping)
        end_wipe(store);
    if (own->unspilled && store->writing && store->state != TRANSACTION_NEEDS_LOCK)
        set_unspilled(store, false);
}
