/* The driver's statements: their arguments and their rows, in PostgreSQL's binary forms. */
#ifndef RESTANTE_STORE_POSTGRESQL_QUERY_H
#define RESTANTE_STORE_POSTGRESQL_QUERY_H

#include "store/postgresql/dialect.h"
#include "store/postgresql/pipeline.h"
#include "store/statement.h"

/* A statement's `handle`. */
struct query {
    struct dialect_statement translated;
    struct pipeline_command command;
    int row; /* -1 until it has run */
    struct arena lasting;
    struct arena arguments; /* until it is sent */
};

/* For struct driver. */
bool query_prepare(struct store *store, struct statement *statement, const char *text);
void query_finalize(struct statement *statement);
int query_find_parameter(const struct statement *statement, const char *name);
bool query_bind(const struct statement *statement, int index, const struct store_arg *arg);
void query_reset(struct statement *statement);
const char *query_column_name(const struct statement *statement, int column);
struct driver_value query_value(const struct statement *statement, int column, bool as_number);

/* Each appends a value in its binary form. `size` is in bytes. */
void query_add_number(struct buffer *out, int64_t number, size_t size);
void query_add_text(struct buffer *out, struct bytes text);

/* Queues a statement that is bound. Unless `result` is given, its result goes to its command. */
void query_send(struct statement *statement, struct pipeline *pipeline, PGresult **result);

/* Once its result has come: moves to the next row, or returns false. */
bool query_next(struct statement *statement);

#endif
