#include "store/sqlite/format.h"

#include "base/clock.h"
#include "store/migration.h"
#include "store/sqlite/connection.h"

enum {
    APPLICATION_ID = 0x52535445 /* "RSTE" */
};

static const char read_marks[] =
    "SELECT user_version, application_id, (SELECT count(*) FROM sqlite_schema) "
    "FROM pragma_user_version, pragma_application_id";

const char *format_read(sqlite3 *db, int *format, struct arena *arena)
{
    sqlite3_stmt *row = NULL;
    const char *problem = NULL;
    if (sqlite3_prepare_v3(db, read_marks, -1, 0, &row, NULL) != SQLITE_OK ||
        sqlite3_step(row) != SQLITE_ROW) {
        problem = connection_problem(db, arena);
    } else {
        *format = sqlite3_column_int(row, 0);
        const bool ours = sqlite3_column_int(row, 1) == APPLICATION_ID && *format > 0;
        const bool blank = sqlite3_column_int(row, 2) == 0 && *format == 0;
        if (!ours && !blank)
            problem = "it is a database of some other program";
        else if (*format > migration_current_format())
            problem = migration_judge(*format, arena);
    }
    sqlite3_finalize(row);
    if (problem)
        sqlite3_db_config(db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    return problem;
}

/* When two processes do this at once, SQLite refuses one without calling its busy handler. */
static const char *enter_wal_mode(sqlite3 *db, struct arena *arena)
{
    const int64_t deadline = clock_steady() + CONNECTION_PATIENCE_MS;
    for (;;) {
        const char *problem = connection_run(db, "PRAGMA journal_mode = WAL", arena);
        if (!problem || sqlite3_errcode(db) != SQLITE_BUSY || clock_steady() > deadline)
            return problem;
        sqlite3_sleep(5);
    }
}

static const char *run_script(void *db, const char *script, struct arena *arena)
{
    return connection_run(db, script, arena);
}

/* It reads the format under the lock, since another process may have just done the work. */
static const char *migrate(sqlite3 *db, bool logged, struct arena *arena)
{
    int format = 0;
    const char *problem;
    if ((problem = connection_run(db, "BEGIN IMMEDIATE", arena)) ||
        (problem = format_read(db, &format, arena)) ||
        (problem = migration_run(format, logged && format > 0, run_script, db, arena)))
        return problem;
    return connection_run(
        db,
        arena_printf(arena, "PRAGMA application_id = %d; PRAGMA user_version = %d; COMMIT",
                     APPLICATION_ID, migration_current_format()),
        arena);
}

const char *format_prepare(sqlite3 *db, struct arena *arena)
{
    int format = 0;
    const char *problem;
    if ((problem = format_read(db, &format, arena)) || (problem = enter_wal_mode(db, arena)))
        return problem;
    return format < migration_current_format() ? migrate(db, true, arena) : NULL;
}

const char *format_upgrade_copy(sqlite3 *db, struct arena *arena)
{
    return migrate(db, false, arena);
}
