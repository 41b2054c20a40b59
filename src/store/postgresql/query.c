#include "store/postgresql/query.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

/* From pg_type, where they never change. */
enum {
    TYPE_BYTEA = 17,
    TYPE_BIGINT = 20,
    TYPE_TEXT = 25,
    TYPE_TEXT_ARRAY = 1009,
    TYPE_BIGINT_ARRAY = 1016,
    TYPE_NUMERIC = 1700,
};

bool query_prepare(struct store *store, struct statement *statement, const char *text)
{
    (void)store;
    struct query *query = memory_new(sizeof *query);
    struct arena *arena = &query->lasting;
    query->translated = dialect_translate(arena, text);
    const size_t count = query->translated.parameters.count;
    query->command = (struct pipeline_command){
        .name = statement->name,
        .text = query->translated.text,
        .count = (int)count,
        .types = arena_new(arena, count * sizeof(Oid)),
        .values = arena_new(arena, count * sizeof(const char *)),
        .sizes = arena_new(arena, count * sizeof(int)),
    };
    query->row = -1;
    statement->handle = query;
    statement->writes = query->translated.writes;
    statement->parameter_count = (int)count;
    return true;
}

void query_finalize(struct statement *statement)
{
    struct query *query = statement->handle;
    PQclear(query->command.result);
    arena_free(&query->lasting);
    arena_free(&query->arguments);
    free(query);
}

int query_find_parameter(const struct statement *statement, const char *name)
{
    const struct name_list *names = &((struct query *)statement->handle)->translated.parameters;
    for (size_t i = 0; i < names->count; i++) {
        if (strcmp(names->at[i], name) == 0)
            return (int)i + 1;
    }
    return 0;
}

void query_add_number(struct buffer *out, int64_t number, size_t size)
{
    char digits[sizeof number];
    for (size_t i = 0; i < size; i++)
        digits[i] = (char)((uint64_t)number >> 8 * (size - 1 - i));
    buffer_add(out, (struct bytes){digits, size});
}

/* A byte that is not UTF-8 would fail every job of the transaction, so it becomes U+FFFD. */
void query_add_text(struct buffer *out, struct bytes text)
{
    for (size_t size; !bytes_are_utf8(text); text.data += size, text.size -= size) {
        size = bytes_utf8_length(text);
        buffer_add(out, size > 0 ? (struct bytes){text.data, size} : bytes_of("\xEF\xBF\xBD"));
        size += size == 0;
    }
    buffer_add(out, text);
}

static void add_array_head(struct buffer *out, Oid element, size_t count)
{
    const int64_t head[] = {1, 0, element, (int64_t)count, 1}; /* one dimension, and no NULL */
    for (size_t i = 0; i < COUNT_OF(head); i++)
        query_add_number(out, head[i], sizeof(int32_t));
}

/* Returns the type. */
static Oid encode(struct buffer *out, const struct store_arg *arg)
{
    if (arg->type == STORE_ARG_TEXT) {
        query_add_text(out, bytes_of(arg->text ? arg->text : ""));
        return TYPE_TEXT;
    }
    if (arg->type == STORE_ARG_IDS) {
        add_array_head(out, TYPE_BIGINT, arg->ids->count);
        for (size_t i = 0; i < arg->ids->count; i++) {
            query_add_number(out, sizeof(int64_t), sizeof(int32_t));
            query_add_number(out, arg->ids->at[i], sizeof(int64_t));
        }
        return TYPE_BIGINT_ARRAY;
    }
    if (arg->type == STORE_ARG_NAMES) {
        add_array_head(out, TYPE_TEXT, arg->names->count);
        for (size_t i = 0; i < arg->names->count; i++) {
            query_add_number(out, (int64_t)strlen(arg->names->at[i]), sizeof(int32_t));
            buffer_add_text(out, arg->names->at[i]);
        }
        return TYPE_TEXT_ARRAY;
    }
    query_add_number(out, arg->number, sizeof(int64_t));
    return TYPE_BIGINT;
}

bool query_bind(const struct statement *statement, int index, const struct store_arg *arg)
{
    struct query *query = statement->handle;
    if (index-- == 0)
        return false;
    struct bytes value = {0};
    if (arg->type == STORE_ARG_BYTES) {
        query->command.types[index] = TYPE_BYTEA;
        value = arg->bytes;
    } else {
        struct buffer encoded = {0};
        query->command.types[index] = encode(&encoded, arg);
        if (arg->type == STORE_ARG_TEXT ? arg->text != NULL
                                        : arg->type != STORE_ARG_NONZERO || arg->number != 0)
            value = arena_copy(&query->arguments, buffer_bytes(&encoded));
        buffer_free(&encoded);
    }
    query->command.values[index] = value.data;
    query->command.sizes[index] = (int)value.size;
    return true;
}

void query_send(struct statement *statement, struct pipeline *pipeline, PGresult **result)
{
    struct query *query = statement->handle;
    pipeline_send(pipeline, &query->command, result ? result : &query->command.result);
    arena_free(&query->arguments);
    query->row = -1;
}

bool query_next(struct statement *statement)
{
    struct query *query = statement->handle;
    statement->column_count = PQnfields(query->command.result);
    return ++query->row < PQntuples(query->command.result);
}

void query_reset(struct statement *statement)
{
    struct query *query = statement->handle;
    PQclear(query->command.result);
    query->command.result = NULL;
    query->row = -1;
}

const char *query_column_name(const struct statement *statement, int column)
{
    return PQfname(((struct query *)statement->handle)->command.result, column);
}

static int64_t integer_at(const char *data, size_t size)
{
    uint64_t number = *data & 0x80 ? UINT64_MAX : 0;
    for (size_t i = 0; i < size; i++)
        number = number << 8 | (uint8_t)data[i];
    return (int64_t)number;
}

/* What sum() gives: a count, a weight, a sign and a scale, and then digits in base 10,000. */
static int64_t numeric_at(const char *data)
{
    const int64_t count = integer_at(data, 2), weight = integer_at(data + 2, 2);
    int64_t number = 0;
    for (int64_t i = 0; i <= weight; i++)
        number = number * 10000 + (i < count ? integer_at(data + 8 + 2 * i, 2) : 0);
    return integer_at(data + 4, 2) ? -number : number;
}

struct driver_value query_value(const struct statement *statement, int column, bool as_number)
{
    const struct query *query = statement->handle;
    const PGresult *result = query->command.result;
    if (PQgetisnull(result, query->row, column))
        return (struct driver_value){.is_null = true};
    const struct bytes bytes = {PQgetvalue(result, query->row, column),
                                (size_t)PQgetlength(result, query->row, column)};
    if (!as_number)
        return (struct driver_value){.bytes = bytes};
    return (struct driver_value){.number = PQftype(result, column) == TYPE_NUMERIC
                                               ? numeric_at(bytes.data)
                                               : integer_at(bytes.data, bytes.size)};
}
