#include "store/statement.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/log.h"
#include "base/memory.h"

static struct statement **slot_of(struct store *store, const struct store_sql *sql)
{
    const size_t first = (uintptr_t)sql / sizeof *sql;
    for (size_t i = 0; i < DRIVER_STATEMENT_SLOTS; i++) {
        struct statement **slot = &store->statements[(first + i) % DRIVER_STATEMENT_SLOTS];
        if (!*slot || (*slot)->sql == sql)
            return slot;
    }
    log_bug("there are more statements than DRIVER_STATEMENT_SLOTS");
}

struct statement *statement_new(struct store *store, const char *name, const char *text)
{
    struct statement *statement = memory_new(sizeof *statement);
    *statement = (struct statement){.name = name, .driver = store->driver};
    if (store->driver->prepare(store, statement, text))
        return statement;
    free(statement);
    return NULL;
}

void statement_free(struct statement *statement)
{
    if (statement)
        statement->driver->finalize(statement);
    free(statement);
}

struct statement *statement_prepare(struct store *store, const struct store_sql *sql)
{
    struct statement **slot = slot_of(store, sql);
    if (!*slot && (*slot = statement_new(store, sql->name, sql->text)))
        (*slot)->sql = sql;
    return *slot;
}

bool statement_bind_all(struct statement *statement, const struct store_arg *args)
{
    const struct driver *driver = statement->driver;
    int i = 0;
    for (; args[i].name && i < statement->parameter_count; i++) {
        if (!driver->bind(statement, driver->find_parameter(statement, args[i].name), &args[i]))
            return false;
    }
    if (args[i].name || i < statement->parameter_count)
        log_bug("%s takes %d arguments", statement->name, statement->parameter_count);
    return true;
}

void statement_fail(struct store *store, const char *problem, const char *doing)
{
    if (store->state != TRANSACTION_FAILED)
        snprintf(store->problem, sizeof store->problem, "%s, in %s", problem, doing);
    store->state = TRANSACTION_FAILED;
}

void statement_end_rows(struct store *store)
{
    if (store->current)
        store->driver->reset(store->current);
    store->current = NULL;
}

bool statement_may_run(struct store *store)
{
    statement_end_rows(store);
    return store->state == TRANSACTION_SOUND;
}

bool statement_step(struct store *store)
{
    if (store->state != TRANSACTION_SOUND)
        return false;
    if (!store->current)
        log_bug("a statement's rows were read after their end");
    if (store->driver->step(store, store->current))
        return true;
    statement_end_rows(store);
    return false;
}

bool statement_may_write(struct store *store)
{
    if (store->state == TRANSACTION_SOUND && !store->writing)
        store->state = TRANSACTION_NEEDS_LOCK;
    return store->state == TRANSACTION_SOUND;
}

bool statement_start(struct store *store, struct statement *statement)
{
    if (statement->writes && !statement_may_write(store))
        return false;
    store->current = statement;
    return statement_step(store);
}

bool statement_run(struct store *store, struct statement *statement, const struct store_arg *args)
{
    if (!statement_may_run(store))
        return false;
    if (statement_bind_all(statement, args))
        return statement_start(store, statement);
    statement_fail(store, "an argument cannot be bound", statement->name);
    return false;
}

int64_t statement_int(const struct store *store, int column)
{
    return store->driver->value(store->current, column, true).number;
}

struct bytes statement_bytes(const struct store *store, struct arena *arena, int column)
{
    const struct driver_value value = store->driver->value(store->current, column, false);
    return value.is_null ? (struct bytes){0} : arena_copy(arena, value.bytes);
}
