#include "store/postgresql/bulk.h"

#include <sodium.h>
#include <string.h>

#include "store/postgresql/query.h"

/* A signature, no flags and no extension; and in place of a row's number of columns, -1. */
static const struct bytes header = {"PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0", 19};
static const struct bytes trailer = {"\377\377", 2};

static void count_row(const struct bulk *bulk, struct bytes row, struct bulk_tally *tally)
{
    static const unsigned char key[crypto_shorthash_KEYBYTES] = {0};
    uint64_t hash;
    crypto_shorthash((unsigned char *)&hash, (const unsigned char *)row.data, row.size, key);
    tally->digest += hash;
    tally->rows++;
    bulk->on_row(bulk->data);
}

/* Frees the result. The detail of an error may quote a row, so it is left out. */
static const char *judge(const struct bulk *bulk, PGresult *result)
{
    const char *message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    if (!message && PQresultStatus(result) == PGRES_FATAL_ERROR)
        message = PQerrorMessage(bulk->target);
    if (message)
        message = arena_printf(bulk->arena, "%.*s", (int)strcspn(message, "\n"), message);
    PQclear(result);
    return message;
}

const char *bulk_ask(const struct bulk *bulk, const char *text, const char **value)
{
    PGresult *result = PQexec(bulk->target, text);
    if (value)
        *value = arena_printf(bulk->arena, "%s", PQntuples(result) ? PQgetvalue(result, 0, 0) : "");
    return judge(bulk, result);
}

static const char *finish_copy(const struct bulk *bulk)
{
    const char *problem = judge(bulk, PQgetResult(bulk->target));
    if (!problem)
        PQclear(PQgetResult(bulk->target));
    return problem;
}

static void add_value(struct buffer *row, const struct statement *query, int column)
{
    const enum driver_type type = query->driver->type(query, column);
    const struct driver_value found = query->driver->value(query, column, type == DRIVER_NUMBER);
    struct buffer value = {0};
    if (type == DRIVER_NUMBER)
        query_add_number(&value, found.number, sizeof(int64_t));
    else if (!found.is_null)
        (type == DRIVER_TEXT ? query_add_text : buffer_add)(&value, found.bytes);
    query_add_number(row, found.is_null ? -1 : (int64_t)value.size, sizeof(int32_t));
    buffer_add(row, buffer_bytes(&value));
    buffer_free(&value);
}

static bool put(const struct bulk *bulk, struct bytes data)
{
    return PQputCopyData(bulk->target, data.data, (int)data.size) == 1;
}

static struct statement *select_all(const struct bulk *bulk, const char *table)
{
    return statement_new(bulk->source, table,
                         arena_printf(bulk->arena, "SELECT * FROM \"%s\"", table));
}

static const char *problem_of_source(const struct bulk *bulk)
{
    const struct store *source = bulk->source;
    return source->state == TRANSACTION_SOUND ? NULL
                                              : arena_printf(bulk->arena, "%s", source->problem);
}

/* A row that cannot be sent ends it, and the end of the COPY then says why. */
static const char *read_rows(const struct bulk *bulk, const char *table, bool sends,
                             struct bulk_tally *tally)
{
    struct statement *query = select_all(bulk, table);
    struct buffer row = {0};
    for (bool more = query && statement_run(bulk->source, query, NO_ARGS); more;
         more = statement_step(bulk->source)) {
        row.size = 0;
        query_add_number(&row, query->column_count, sizeof(int16_t));
        for (int column = 0; column < query->column_count; column++)
            add_value(&row, query, column);
        count_row(bulk, buffer_bytes(&row), tally);
        if (sends && !put(bulk, buffer_bytes(&row)))
            break;
    }
    buffer_free(&row);
    statement_end_rows(bulk->source);
    statement_free(query);
    return problem_of_source(bulk);
}

/* By the source's columns, so that their order in the target does not matter. */
static const char *begin_copy(const struct bulk *bulk, const char *table, const char *way)
{
    struct statement *query = select_all(bulk, table);
    if (!query)
        return problem_of_source(bulk);
    struct buffer text = {0};
    buffer_printf(&text, "COPY \"%s\" ", table);
    for (int column = 0; column < query->column_count; column++)
        buffer_printf(&text, "%s\"%s\"", column ? ", " : "(",
                      query->driver->column_name(query, column));
    buffer_printf(&text, ") %s (FORMAT binary)", way);
    const char *problem = bulk_ask(bulk, text.data, NULL);
    buffer_free(&text);
    statement_free(query);
    return problem;
}

const char *bulk_survey(const struct bulk *bulk, const char *table, struct bulk_tally *tally)
{
    return read_rows(bulk, table, false, tally);
}

const char *bulk_copy(const struct bulk *bulk, const char *table, struct bulk_tally *tally)
{
    const char *problem = begin_copy(bulk, table, "FROM STDIN");
    if (problem || (put(bulk, header) && (problem = read_rows(bulk, table, true, tally))))
        return problem;
    put(bulk, trailer);
    if (PQputCopyEnd(bulk->target, NULL) != 1)
        return judge(bulk, NULL);
    return finish_copy(bulk);
}

/* Each row comes by itself, but for the header before the first. */
const char *bulk_read_back(const struct bulk *bulk, const char *table, struct bulk_tally *tally)
{
    const char *problem = begin_copy(bulk, table, "TO STDOUT");
    if (problem)
        return problem;
    char *data;
    int size;
    for (size_t skipped = header.size; (size = PQgetCopyData(bulk->target, &data, false)) > 0;
         skipped = 0) {
        if ((size_t)size > skipped + trailer.size)
            count_row(bulk, (struct bytes){data + skipped, (size_t)size - skipped}, tally);
        PQfreemem(data);
    }
    return size == -1 ? finish_copy(bulk) : judge(bulk, NULL);
}
