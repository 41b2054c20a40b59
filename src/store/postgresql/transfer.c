#include "store/transfer.h"

#include <inttypes.h>
#include <string.h>

#include "store/postgresql/bulk.h"
#include "store/postgresql/layout.h"
#include "store/postgresql/transfer.sql.h"
#include "store/statement.h"
#include "store/transaction.h"

struct work {
    struct transfer *transfer;
    struct arena *arena;
    struct bulk bulk;
    struct name_list tables;
    struct bulk_tally *tallies; /* of each, in the source */
    const char *origin;         /* names the source's rows, and is kept with their copy */
    const char *stage;          /* NULL while the total is unknown */
    int64_t done;
};

static void on_row(void *data)
{
    struct work *work = data;
    const struct transfer *transfer = work->transfer;
    if (work->stage)
        transfer->on_progress(transfer->data, work->stage, ++work->done, transfer->rows);
}

static const char *in_table(const struct work *work, size_t table, const char *problem)
{
    return arena_printf(work->arena, "in the table %s: %s", work->tables.at[table], problem);
}

static const char *survey(struct work *work)
{
    struct transfer *transfer = work->transfer;
    struct store *source = transfer->source;
    STORE_EACH (source, source->driver->list_tables, NO_ARGS) {
        if (!statement_int(source, 1))
            *ARENA_PUSH(work->arena, &work->tables) = statement_bytes(source, work->arena, 0).data;
    }
    if (transaction_state(source) != TRANSACTION_SOUND)
        return arena_printf(work->arena, "%s", transaction_problem(source));
    transfer->tables = (int64_t)work->tables.count;
    work->tallies = arena_new(work->arena, work->tables.count * sizeof *work->tallies);
    uint64_t digest = 0;
    for (size_t i = 0; i < work->tables.count; i++) {
        const char *problem = bulk_survey(&work->bulk, work->tables.at[i], &work->tallies[i]);
        if (problem)
            return in_table(work, i, problem);
        transfer->rows += work->tallies[i].rows;
        digest += work->tallies[i].digest;
    }
    work->origin = arena_printf(work->arena, "Migrated from SQLite: %" PRId64 " rows, %016" PRIx64,
                                transfer->rows, digest);
    return NULL;
}

/* A new store has a few rows of its own. */
static const char *replace_rows(const struct bulk *bulk, const char *table,
                                struct bulk_tally *tally)
{
    const char *problem =
        bulk_ask(bulk, arena_printf(bulk->arena, "DELETE FROM \"%s\"", table), NULL);
    return problem ? problem : bulk_copy(bulk, table, tally);
}

static const char *run_stage(struct work *work, const char *stage,
                             const char *(*pass)(const struct bulk *, const char *,
                                                 struct bulk_tally *))
{
    work->stage = stage;
    work->done = 0;
    for (size_t i = 0; i < work->tables.count; i++) {
        struct bulk_tally tally = {0};
        const char *problem = pass(&work->bulk, work->tables.at[i], &tally);
        if (!problem &&
            (tally.rows != work->tallies[i].rows || tally.digest != work->tallies[i].digest))
            problem = "the copy differs from the store";
        if (problem)
            return in_table(work, i, problem);
    }
    return NULL;
}

static const char *fill(struct work *work)
{
    const char *problem = run_stage(work, "copying", replace_rows);
    if (!problem)
        problem = run_stage(work, "verifying", bulk_read_back);
    if (!problem)
        problem = bulk_ask(&work->bulk,
                           arena_printf(work->arena, "%s COMMENT ON TABLE store_format IS '%s'",
                                        sql_transfer_resume_numbers.text, work->origin),
                           NULL);
    if (!problem)
        problem = work->transfer->find_objection(work->transfer->data);
    return problem ? problem : bulk_ask(&work->bulk, "COMMIT", NULL);
}

/* The lock keeps out every writer, and a second migration. */
static enum transfer_outcome fill_if_empty(struct work *work, const char **problem)
{
    const char *origin = "", *occupied = "";
    const char *begin = arena_printf(work->arena, "%s SELECT pg_advisory_xact_lock(%" PRId64 ")",
                                     sql_transfer_begin.text, LAYOUT_INSTANCE_LOCK);
    if ((*problem = bulk_ask(&work->bulk, begin, NULL)) ||
        (*problem = bulk_ask(&work->bulk, sql_transfer_read_origin.text, &origin)) ||
        (*problem = bulk_ask(&work->bulk, sql_transfer_is_occupied.text, &occupied)))
        return TRANSFER_FAILED;
    if (*occupied)
        return strcmp(origin, work->origin) == 0 ? TRANSFER_DONE_BEFORE : TRANSFER_OCCUPIED;
    return (*problem = fill(work)) ? TRANSFER_FAILED : TRANSFER_DONE;
}

enum transfer_outcome transfer_run(struct transfer *transfer, struct arena *arena)
{
    struct pipeline *pipeline = pipeline_open(transfer->url, 0, arena, &transfer->problem);
    if (!pipeline)
        return TRANSFER_FAILED;
    struct work work = {.transfer = transfer, .arena = arena};
    work.bulk = (struct bulk){transfer->source, pipeline->connection, arena, on_row, &work};
    enum transfer_outcome outcome = TRANSFER_FAILED;
    transaction_begin_read(transfer->source);
    if (!(transfer->problem = survey(&work)) &&
        !(transfer->problem = layout_migrate(pipeline, arena))) {
        PQexitPipelineMode(pipeline->connection); /* which has no COPY */
        PQsetnonblocking(pipeline->connection, false);
        outcome = fill_if_empty(&work, &transfer->problem);
    }
    transaction_end(transfer->source);
    pipeline_close(pipeline);
    return outcome;
}
