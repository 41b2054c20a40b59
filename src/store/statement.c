/* Prepares statements once, binds them and reads their rows. */
#include <stdlib.h>

#include "base/log.h"
#include "base/memory.h"
#include "store/connection.h"

struct prepared {
    const struct store_sql *sql;
    sqlite3_stmt *handle;
    bool writes;
    int parameter_count;
    struct { /* where the argument in each position went last time */
        const char *name;
        int index;
    } parameters[];
};

static struct prepared **slot_of(struct store *store, const struct store_sql *sql)
{
    const size_t first = (uintptr_t)sql / sizeof *sql;
    for (size_t i = 0; i < CONNECTION_STATEMENT_SLOTS; i++) {
        struct prepared **slot = &store->statements[(first + i) % CONNECTION_STATEMENT_SLOTS];
        if (!*slot || (*slot)->sql == sql)
            return slot;
    }
    log_bug("there are more statements than CONNECTION_STATEMENT_SLOTS");
}

static struct prepared *prepare(struct store *store, const struct store_sql *sql)
{
    struct prepared **slot = slot_of(store, sql);
    if (*slot)
        return *slot;
    sqlite3_stmt *handle;
    if (sqlite3_prepare_v3(store->db, sql->text, -1, SQLITE_PREPARE_PERSISTENT, &handle, NULL) !=
        SQLITE_OK)
        return NULL;
    const int count = sqlite3_bind_parameter_count(handle);
    struct prepared *made = memory_new(sizeof *made + (size_t)count * sizeof made->parameters[0]);
    made->sql = sql;
    made->handle = handle;
    made->writes = !sqlite3_stmt_readonly(handle);
    made->parameter_count = count;
    return *slot = made;
}

void connection_finalize_all(struct store *store)
{
    for (size_t i = 0; i < CONNECTION_STATEMENT_SLOTS; i++) {
        if (store->statements[i])
            sqlite3_finalize(store->statements[i]->handle);
        free(store->statements[i]);
    }
}

static int bind_one(sqlite3_stmt *handle, int index, const struct store_arg *arg)
{
    if (arg->type == STORE_ARG_TEXT)
        return sqlite3_bind_text(handle, index, arg->text, -1, SQLITE_STATIC);
    if (arg->type == STORE_ARG_BYTES)
        return sqlite3_bind_blob64(handle, index, arg->bytes.data, arg->bytes.size, SQLITE_STATIC);
    if (arg->type == STORE_ARG_NONZERO && arg->number == 0)
        return sqlite3_bind_null(handle, index);
    return sqlite3_bind_int64(handle, index, arg->number);
}

static bool bind_all(struct prepared *statement, const struct store_arg *args)
{
    int i = 0;
    for (; args[i].name && i < statement->parameter_count; i++) {
        if (statement->parameters[i].name != args[i].name) {
            statement->parameters[i].name = args[i].name;
            statement->parameters[i].index =
                sqlite3_bind_parameter_index(statement->handle, args[i].name);
        }
        if (bind_one(statement->handle, statement->parameters[i].index, &args[i]) != SQLITE_OK)
            return false;
    }
    if (args[i].name || i < statement->parameter_count)
        log_bug("%s takes %d arguments", statement->sql->name, statement->parameter_count);
    return true;
}

void connection_end_rows(struct store *store)
{
    sqlite3_reset(store->current);
    store->current = NULL;
}

int connection_control(struct store *store, const struct store_sql *sql)
{
    connection_end_rows(store);
    const struct prepared *statement = prepare(store, sql);
    if (!statement)
        return sqlite3_errcode(store->db);
    const int code = sqlite3_step(statement->handle);
    sqlite3_reset(statement->handle);
    return code == SQLITE_DONE ? SQLITE_OK : code;
}

bool store_next(struct store *store)
{
    if (store->state != TRANSACTION_SOUND)
        return false;
    if (!store->current)
        log_bug("store_next() after the rows of %s had ended", store->current_name);
    store->column = 0;
    const int code = sqlite3_step(store->current);
    if (code == SQLITE_ROW)
        return true;
    if (code != SQLITE_DONE)
        connection_fail(store, store->current_name);
    connection_end_rows(store);
    return false;
}

bool store_first(struct store *store, const struct store_sql *sql, const struct store_arg *args)
{
    connection_end_rows(store);
    if (store->state != TRANSACTION_SOUND)
        return false;
    struct prepared *statement = prepare(store, sql);
    if (!statement || !bind_all(statement, args)) {
        connection_fail(store, sql->name);
        return false;
    }
    if (statement->writes && !store->writing) {
        store->state = TRANSACTION_NEEDS_TURN;
        return false;
    }
    store->current = statement->handle;
    store->current_name = sql->name;
    return store_next(store);
}

int64_t store_run(struct store *store, const struct store_sql *sql, const struct store_arg *args)
{
    store_first(store, sql, args);
    return store->state == TRANSACTION_SOUND ? sqlite3_changes64(store->db) : 0;
}

int64_t store_int(struct store *store)
{
    return sqlite3_column_int64(store->current, store->column++);
}

struct bytes store_bytes(struct store *store, struct arena *arena)
{
    const int column = store->column++;
    if (sqlite3_column_type(store->current, column) == SQLITE_NULL)
        return (struct bytes){0};
    const char *data = sqlite3_column_blob(store->current, column);
    const size_t size = (size_t)sqlite3_column_bytes(store->current, column);
    return arena_copy(arena, (struct bytes){data, size});
}

const char *store_text(struct store *store, struct arena *arena)
{
    return store_bytes(store, arena).data;
}

int64_t store_number(struct store *store, const struct store_sql *sql, const struct store_arg *args)
{
    return store_first(store, sql, args) ? store_int(store) : 0;
}

struct store_ids store_ids(struct store *store, struct arena *arena, const struct store_sql *sql,
                           const struct store_arg *args)
{
    struct store_ids ids = {0};
    STORE_EACH (store, sql, args)
        *ARENA_PUSH(arena, &ids) = store_int(store);
    return ids;
}

struct name_list store_names(struct store *store, struct arena *arena, const struct store_sql *sql,
                             const struct store_arg *args)
{
    struct name_list names = {0};
    STORE_EACH (store, sql, args)
        *ARENA_PUSH(arena, &names) = store_text(store, arena);
    return names;
}
