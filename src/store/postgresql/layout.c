#include "store/postgresql/layout.h"

#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "store/migration.h"
#include "store/postgresql/dialect.h"
#include "store/postgresql/layout.sql.h"

static const char begin[] = "BEGIN ISOLATION LEVEL READ COMMITTED";

static bool says_yes(struct pipeline *pipeline, const struct store_sql *question)
{
    const char *answer = pipeline_ask(pipeline, question->text);
    return answer && *answer;
}

/* 0 if there is no store. */
static int read_format(struct pipeline *pipeline)
{
    const char *format = says_yes(pipeline, &sql_layout_exists)
                             ? pipeline_ask(pipeline, sql_layout_format.text)
                             : NULL;
    return format ? (int)strtol(format, NULL, 10) : 0;
}

static const char *problem_of(const struct pipeline *pipeline, struct arena *arena)
{
    return pipeline->failed ? arena_printf(arena, "%s", pipeline->problem) : NULL;
}

static void run_script(struct pipeline *pipeline, const struct store_sql *script,
                       struct arena *arena)
{
    const struct name_list statements = dialect_split(arena, script->text);
    for (size_t i = 0; i < statements.count; i++)
        pipeline_ask(pipeline, statements.at[i]);
}

/* An index of SQLite's ends with its table's integer key, and statements rely on that order. */
static const char *with_key(struct pipeline *pipeline, const char *index, struct arena *arena)
{
    const char *table = strstr(index, " ON ") + strlen(" ON ");
    const char *key = pipeline_ask(
        pipeline,
        arena_printf(arena,
                     "SELECT attname FROM pg_index JOIN pg_attribute ON attrelid = "
                     "indrelid AND attnum = indkey[0] WHERE indisprimary AND indnatts = 1 "
                     "AND indrelid = '%.*s'::regclass",
                     (int)strcspn(table, " "), table));
    const char *end = strchr(table, ')');
    return key && *key ? arena_printf(arena, "%.*s, %s%s", (int)(end - index), index, key, end)
                       : index;
}

/* A plan is kept, and is often made while an index is nearly empty, when reading all of it looks as
 * cheap as a search. With this, only a statement that names its first column can use it. */
static const char *only_for_searches(const char *index, struct arena *arena)
{
    const char *column = strchr(index, '(') + 1;
    return arena_printf(arena, "%s %s %.*s IS NOT NULL", index,
                        strstr(index, "WHERE") ? "AND" : "WHERE", (int)strcspn(column, ",)"),
                        column);
}

static const char *run_migration(void *pipeline, const char *script, struct arena *arena)
{
    static const char index[] = "CREATE INDEX";

    const struct name_list statements = dialect_split(arena, script);
    for (size_t i = 0; i < statements.count; i++) {
        const char *text = dialect_translate(arena, statements.at[i]).text;
        pipeline_ask(pipeline, strncmp(text, index, strlen(index)) == 0
                                   ? only_for_searches(with_key(pipeline, text, arena), arena)
                                   : text);
    }
    pipeline_ask(pipeline, "UPDATE store_format SET format = format + 1");
    return problem_of(pipeline, arena);
}

const char *layout_migrate(struct pipeline *pipeline, struct arena *arena)
{
    if (read_format(pipeline) < migration_current_format()) {
        pipeline_ask(pipeline, begin);
        pipeline_ask(pipeline, sql_layout_lock.text);
        const int found = read_format(pipeline);
        if (found == 0)
            run_script(pipeline, &sql_layout_foundation, arena);
        const char *problem = migration_run(found, found > 0, run_migration, pipeline, arena);
        if (problem)
            return problem;
        if (found < migration_current_format())
            run_script(pipeline, &sql_layout_tuning, arena);
        pipeline_ask(pipeline, "COMMIT");
    }
    return layout_verify(pipeline, arena);
}

const char *layout_verify(struct pipeline *pipeline, struct arena *arena)
{
    const int format = read_format(pipeline);
    return pipeline->failed ? problem_of(pipeline, arena) : migration_judge(format, arena);
}

const char *layout_follow_history(struct pipeline *pipeline, struct arena *arena)
{
    if (!says_yes(pipeline, &sql_layout_history_has_changed))
        return problem_of(pipeline, arena);
    pipeline_ask(pipeline, begin);
    pipeline_ask(pipeline, "SET LOCAL lock_timeout = '2s'");
    pipeline_ask(pipeline, sql_layout_lock.text);
    const bool jumps = says_yes(pipeline, &sql_layout_history_has_changed);
    if (jumps)
        run_script(pipeline, &sql_layout_jump, arena);
    if (pipeline_ask(pipeline, "COMMIT") && jumps)
        log_info("the database has failed over or been restored, so ids jump ahead");
    return problem_of(pipeline, arena);
}
