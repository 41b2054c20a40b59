/* Prepares statements once, binds them and steps through them. Only this folder includes it. */
#ifndef RESTANTE_STORE_STATEMENT_H
#define RESTANTE_STORE_STATEMENT_H

#include "base/buffer.h"
#include "store/driver.h"

struct statement {
    const struct store_sql *sql; /* NULL if it was made for a record */
    const char *name;
    const struct driver *driver;
    void *handle; /* the driver's */
    bool writes;
    struct statement_tables {
        uint64_t named, written;
    } tables; /* see schema.h; none until that is needed */
    int parameter_count, column_count;
};

/* Each gives NULL, and fails the transaction, if it cannot be prepared.
 * The store keeps those of the first. */
struct statement *statement_prepare(struct store *store, const struct store_sql *sql);
struct statement *statement_new(struct store *store, const char *name, const char *text);
void statement_free(struct statement *statement);

/* Makes an error the transaction's, unless it has one. */
void statement_fail(struct store *store, const char *problem, const char *doing);

/* Ends the rows of the last statement. False if the transaction can run no more. */
bool statement_may_run(struct store *store);

/* False if it is not sound, or is a read, which then needs the lock. */
bool statement_may_write(struct store *store);

bool statement_bind_all(struct statement *statement, const struct store_arg *args);

/* Run a statement that is bound, and go on with it. Each moves to a row, or returns false. */
bool statement_start(struct store *store, struct statement *statement);
bool statement_step(struct store *store);
void statement_end_rows(struct store *store);

/* Binds it by name, and starts it. */
bool statement_run(struct store *store, struct statement *statement, const struct store_arg *args);

/* A column of the present row. NULL is 0, or absent. */
int64_t statement_int(const struct store *store, int column);
struct bytes statement_bytes(const struct store *store, struct arena *arena, int column);

#endif
