#include "store/backup.h"

#include "store/connection.h"

/* All pages in one step, which is one read transaction. In several, a busy store would make the
 * copy start over without end. */
static const char *copy(sqlite3 *from, sqlite3 *to, struct arena *arena)
{
    sqlite3_backup *backup = sqlite3_backup_init(to, "main", from, "main");
    if (!backup)
        return connection_problem(to, arena);
    const int code = sqlite3_backup_step(backup, -1);
    if (sqlite3_backup_finish(backup) != SQLITE_OK)
        return connection_problem(to, arena);
    return code == SQLITE_DONE ? NULL : sqlite3_errstr(code);
}

const char *backup_write(const char *path, const char *target, struct arena *arena)
{
    const char *problem = NULL;
    struct store *store = store_open(path, arena, &problem);
    sqlite3 *to = store ? connection_open(target, false, arena, &problem) : NULL;
    if (to && (problem = copy(store->db, to, arena)))
        problem = arena_printf(arena, "cannot copy %s to %s: %s", path, target, problem);
    sqlite3_close(to);
    store_close(store);
    return problem;
}
