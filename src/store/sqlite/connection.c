#include "store/sqlite/connection.h"

#include <string.h>

#include "store/sqlite/vfs.h"

/* SQLite before 3.51.3 can lose acknowledged commits when one connection checkpoints while another
 * commits. So no connection checkpoints by itself; checkpoint.c does it under the write lock. */
static const char setup[] = "PRAGMA wal_autocheckpoint = 0;"
                            "PRAGMA synchronous = FULL;"
                            "PRAGMA secure_delete = ON;"
                            "PRAGMA temp_store = MEMORY;"
                            "PRAGMA cache_size = -16384;" CONNECTION_USUAL_LOG_LIMIT;

const char *connection_problem(sqlite3 *db, struct arena *arena)
{
    const int code = sqlite3_errcode(db) & 0xFF;
    const int reason =
        code == SQLITE_IOERR || code == SQLITE_CANTOPEN ? sqlite3_system_errno(db) : 0;
    return reason ? arena_printf(arena, "%s (%s)", sqlite3_errmsg(db), strerror(reason))
                  : arena_printf(arena, "%s", sqlite3_errmsg(db));
}

sqlite3 *connection_open(const char *path, bool create, struct arena *arena, const char **problem)
{
    /* Statistics cost a mutex for each allocation. After the first call this does nothing. */
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);

    const int flags =
        SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (create ? SQLITE_OPEN_CREATE : 0);
    const char *not_a_uri = path[0] == '/' ? path : arena_printf(arena, "./%s", path);
    sqlite3 *db = NULL;
    if (sqlite3_open_v2(not_a_uri, &db, flags, vfs_name()) == SQLITE_OK &&
        sqlite3_busy_timeout(db, CONNECTION_PATIENCE_MS) == SQLITE_OK &&
        sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_QPSG, 1, NULL) == SQLITE_OK &&
        sqlite3_exec(db, setup, NULL, NULL, NULL) == SQLITE_OK)
        return db;
    *problem = connection_problem(db, arena);
    sqlite3_close(db);
    return NULL;
}

const char *connection_run(sqlite3 *db, const char *sql, struct arena *arena)
{
    return sqlite3_exec(db, sql, NULL, NULL, NULL) == SQLITE_OK ? NULL
                                                                : connection_problem(db, arena);
}

void connection_fail(struct store *store, const char *doing)
{
    struct arena arena = {0};
    driver_fail(store, connection_problem(connection_of(store)->db, &arena), doing);
    arena_free(&arena);
}
