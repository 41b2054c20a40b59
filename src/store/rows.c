#include "store/rows.h"

#include "base/buffer.h"

enum {
    /* For an update of several rows SQLite builds temporary tables, which fewer do not repay. */
    FEWEST_JOINT_UPDATES = 12
};

#define EACH_COLUMN(column, table) \
    for (const struct record_column *(column) = (table)->columns; (column)->name; (column)++)

static void add_names(struct buffer *sql, const struct record_table *table)
{
    EACH_COLUMN (column, table)
        buffer_printf(sql, "%s%s", column == table->columns ? "" : ", ", column->name);
}

/* Without arrays it is a join, since for IN SQLite would first build a table of the list. */
static void add_select(struct buffer *sql, const struct record_table *table, bool many,
                       bool has_arrays)
{
    const char *last = !many ? "?1" : has_arrays ? "ANY (?1)" : "wanted";
    buffer_add_text(sql, "SELECT ");
    add_names(sql, table);
    buffer_printf(sql, " FROM %s%s WHERE %s = %s",
                  many && !has_arrays ? "(SELECT value AS wanted FROM json_each(?1)) CROSS JOIN "
                                      : "",
                  table->name, table->columns[0].name, rows_are_named(table) ? "?2" : last);
    if (rows_are_named(table))
        buffer_printf(sql, " AND %s = %s", table->columns[1].name, last);
    EACH_COLUMN (column, table) {
        if (many && column->type == RECORD_BYTES)
            buffer_printf(sql, " AND coalesce(length(%s), 0) < %d", column->name, ROWS_LARGE);
    }
}

static void add_values(struct buffer *sql, const struct record_table *table, unsigned write,
                       size_t count)
{
    buffer_add_text(sql, "VALUES ");
    for (size_t i = 0; i < count; i++) {
        buffer_add_text(sql, i > 0 ? ", (" : "(");
        EACH_COLUMN (column, table) {
            if (rows_writes_column(table, column, write))
                buffer_add_text(sql, column == table->columns ? "?" : ", ?");
        }
        buffer_add_text(sql, ")");
    }
}

/* Any failure ends the transaction, so OR FAIL spares SQLite a journal to undo the statement by. */
static void add_insert(struct buffer *sql, const struct record_table *table, size_t count)
{
    buffer_printf(sql, "INSERT OR FAIL INTO %s (", table->name);
    add_names(sql, table);
    buffer_add_text(sql, ") ");
    add_values(sql, table, ROWS_INSERT, count);
}

static void add_update(struct buffer *sql, const struct record_table *table, unsigned write,
                       size_t count)
{
    const char *value = count > 1 ? "changed.column" : "?";
    const int keys = rows_are_named(table) ? 2 : 1;
    int number = 0;
    buffer_printf(sql, "UPDATE OR FAIL %s SET ", table->name);
    EACH_COLUMN (column, table) {
        if (rows_writes_column(table, column, write) && ++number > keys)
            buffer_printf(sql, "%s%s = %s%d", number > keys + 1 ? ", " : "", column->name, value,
                          number);
    }
    if (count > 1) {
        buffer_add_text(sql, " FROM (");
        add_values(sql, table, write, count);
        buffer_add_text(sql, ") AS changed");
    }
    for (int i = 0; i < keys; i++)
        buffer_printf(sql, " %s %s = %s%d", i > 0 ? "AND" : "WHERE", table->columns[i].name, value,
                      i + 1);
}

/* Takes over `sql`. */
static struct statement *prepare(struct store *store, const struct rows *rows, struct buffer *sql)
{
    struct statement *statement = statement_new(store, rows->table->name, sql->data);
    buffer_free(sql);
    return statement;
}

static bool check_bound(struct store *store, const struct rows *rows, bool bound)
{
    if (!bound)
        driver_fail(store, "an argument cannot be bound", rows->table->name);
    return bound;
}

/* `last` is the key, or in a named table the name. NULL if the transaction has failed. */
static struct statement *bind_select(struct store *store, struct rows *rows, bool many, int64_t key,
                                     struct store_arg last)
{
    if (!statement_may_run(store))
        return NULL;
    struct statement **statement = many ? &rows->get_many : &rows->get;
    if (!*statement) {
        struct buffer sql = {0};
        add_select(&sql, rows->table, many, store->driver->has_arrays);
        *statement = prepare(store, rows, &sql);
    }
    const bool named = rows_are_named(rows->table);
    const bool bound =
        *statement && statement_bind(*statement, 1, &last) &&
        (!named || statement_bind(*statement, 2, &(struct store_arg){.number = key}));
    return check_bound(store, rows, bound) ? *statement : NULL;
}

bool rows_get(struct store *store, struct rows *rows, int64_t key, const char *name)
{
    struct statement *statement =
        bind_select(store, rows, false, key,
                    name ? (struct store_arg){.type = STORE_ARG_TEXT, .text = name}
                         : (struct store_arg){.number = key});
    return statement && statement_start(store, statement);
}

bool rows_get_many(struct store *store, struct rows *rows, int64_t key, struct store_arg list)
{
    struct statement *statement = bind_select(store, rows, true, key, list);
    return statement && statement_start(store, statement);
}

void rows_expect_many(struct store *store, struct rows *rows, int64_t key, struct store_arg list)
{
    struct statement *statement =
        store->driver->expect ? bind_select(store, rows, true, key, list) : NULL;
    if (statement)
        store->driver->expect(store, statement);
}

void rows_read(const struct store *store, const struct rows *rows, struct arena *arena,
               void *record)
{
    int index = 0;
    EACH_COLUMN (column, rows->table) {
        const struct driver_value value =
            store->driver->value(store->current, index++, column->type < RECORD_TEXT);
        const bool is_unset = value.is_null && (column->options & RECORD_UNSET);
        column_set(column, arena, record, is_unset ? -1 : value.number, value.bytes);
    }
}

static struct statement *statement_to_write(struct store *store, struct rows *rows, unsigned write,
                                            int size)
{
    struct statement **statement = &rows->writes[write][size];
    if (*statement)
        return *statement;
    struct buffer sql = {0};
    if (write == ROWS_INSERT)
        add_insert(&sql, rows->table, (size_t)1 << size);
    else
        add_update(&sql, rows->table, write, (size_t)1 << size);
    return *statement = prepare(store, rows, &sql);
}

/* If `count` is less than the statement takes, the last record is repeated. */
static void write_some(struct store *store, struct rows *rows, unsigned write,
                       const void *const *records, size_t count, int size)
{
    struct statement *statement = statement_to_write(store, rows, write, size);
    struct arena arena = {0};
    bool bound = statement;
    int index = 0;
    for (size_t i = 0; bound && i < (size_t)1 << size; i++) {
        EACH_COLUMN (column, rows->table) {
            if (!rows_writes_column(rows->table, column, write))
                continue;
            const struct store_arg value =
                column_value(column, &arena, records[i < count ? i : count - 1]);
            bound &= statement_bind(statement, ++index, &value);
        }
    }
    if (check_bound(store, rows, bound))
        statement_start(store, statement);
    arena_free(&arena);
}

/* The largest statement that they fill; or for updates, which can be repeated, one that holds them.
 */
static int size_for(size_t count, bool may_repeat)
{
    int size = 0;
    while (size < ROWS_SIZES - 1 &&
           (may_repeat ? (size_t)1 << size < count : (size_t)2 << size <= count))
        size++;
    return size;
}

void rows_write(struct store *store, struct rows *rows, unsigned write, const void *const *records,
                size_t count)
{
    const bool one_by_one = write != ROWS_INSERT && count < FEWEST_JOINT_UPDATES;
    for (size_t done = 0; done < count && statement_may_run(store);) {
        const int size = one_by_one ? 0 : size_for(count - done, write != ROWS_INSERT);
        write_some(store, rows, write, records + done, count - done, size);
        done += (size_t)1 << size;
    }
}

void rows_free(struct rows *rows)
{
    statement_free(rows->get);
    statement_free(rows->get_many);
    for (int write = 0; write <= ROWS_INSERT; write++) {
        for (int size = 0; size < ROWS_SIZES; size++)
            statement_free(rows->writes[write][size]);
    }
}
