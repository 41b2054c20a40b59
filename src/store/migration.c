#include "store/migration.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "store/driver.h"
#include "store/migration.sql.h"

static const struct {
    const struct store_sql *sql;
    const char *change; /* for the operator; it follows "which" */
} migrations[] = {
    {&sql_migration_1, "makes the tables"},
    {&sql_migration_2, "adds what turns need for output, suspensions, memory and groups"},
    {&sql_migration_3,
     "moves output and suspensions into the journal, and counts names towards quotas"},
};

enum {
    CURRENT_FORMAT = COUNT_OF(migrations)
};

int migration_current_format(void)
{
    return CURRENT_FORMAT;
}

const char *migration_run(int found, bool logged, migration_function *run, void *connection,
                          struct arena *arena)
{
    for (int format = found + 1; format <= CURRENT_FORMAT; format++) {
        const int64_t start = clock_steady();
        if (logged)
            log_info("migrating the store to format %d, which %s", format,
                     migrations[format - 1].change);
        const char *problem = run(connection, migrations[format - 1].sql->text, arena);
        if (problem)
            return arena_printf(arena, "%s, in the migration to format %d", problem, format);
        if (logged)
            log_info("the migration to format %d took %.3f s", format,
                     clock_seconds(clock_steady() - start));
    }
    return NULL;
}

const char *migration_judge(int format, struct arena *arena)
{
    if (format < CURRENT_FORMAT)
        return "it is empty or from an older release; start restanted on it once";
    if (format == CURRENT_FORMAT)
        return NULL;
    return arena_printf(arena,
                        "a newer release wrote it (format %d; this one reads up to %d). Upgrade "
                        "Restante, or restore a backup",
                        format, CURRENT_FORMAT);
}

void migration_need_format(struct store *store, int64_t format)
{
    if (store->state != TRANSACTION_SOUND || format == CURRENT_FORMAT)
        return;
    snprintf(store->problem, sizeof store->problem,
             "another release has moved it to format %" PRId64 ", and this process writes format "
             "%d only; restart Restante with that release",
             format, CURRENT_FORMAT);
    store->state = TRANSACTION_OUTDATED;
}
