/* Which tables a statement may touch, as a set of bits. */
#ifndef RESTANTE_STORE_SCHEMA_H
#define RESTANTE_STORE_SCHEMA_H

#include "store/statement.h"

struct schema {
    struct schema_name {
        struct bytes name;
        uint64_t tables;
    } * at;
    size_t count;
};

/* False, and it has none, if the transaction has failed. */
bool schema_read(struct store *store, struct arena *arena, struct schema *schema);

/* It goes by the words of the text, so it may give too many but never too few. A view counts for
 * every table. */
struct statement_tables schema_tables_in(const struct schema *schema, const char *text);

#endif
