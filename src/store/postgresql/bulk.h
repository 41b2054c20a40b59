/* A whole table at a time, in the binary form of COPY. Each function gives NULL, or why it failed.
 * The connection must block, and be out of its pipeline. */
#ifndef RESTANTE_STORE_POSTGRESQL_BULK_H
#define RESTANTE_STORE_POSTGRESQL_BULK_H

#include <libpq-fe.h>

#include "store/store.h"

/* The rows that have passed. Their order does not change it. */
struct bulk_tally {
    int64_t rows;
    uint64_t digest;
};

struct bulk {
    struct store *source; /* inside a read */
    PGconn *target;
    struct arena *arena;
    void (*on_row)(void *data);
    void *data;
};

/* A statement for the target. `value`, unless it is NULL, gets the first one, or "". */
const char *bulk_ask(const struct bulk *bulk, const char *text, const char **value);

/* The first two go through the source's rows, and the last through the target's. */
const char *bulk_survey(const struct bulk *bulk, const char *table, struct bulk_tally *tally);
const char *bulk_copy(const struct bulk *bulk, const char *table, struct bulk_tally *tally);
const char *bulk_read_back(const struct bulk *bulk, const char *table, struct bulk_tally *tally);

#endif
