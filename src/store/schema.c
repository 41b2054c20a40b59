#include "store/schema.h"

#include <string.h>

bool schema_read(struct store *store, struct arena *arena, struct schema *schema)
{
    *schema = (struct schema){0};
    struct statement *statement =
        statement_may_run(store) ? statement_prepare(store, store->driver->list_tables) : NULL;
    if (!statement)
        return false;
    for (bool row = statement_run(store, statement, NO_ARGS); row; row = statement_step(store)) {
        const bool is_view = statement_int(store, 1);
        const struct schema_name known = {statement_bytes(store, arena, 0),
                                          is_view ? UINT64_MAX : UINT64_C(1) << schema->count % 64};
        *ARENA_PUSH(arena, schema) = known;
    }
    schema->count *= store->state == TRANSACTION_SOUND;
    return schema->count > 0;
}

/* Keywords are in capitals, so the first word in lower case after a verb is what it writes to. */
struct statement_tables schema_tables_in(const struct schema *schema, const char *text)
{
    struct statement_tables tables = {0};
    for (bool is_target = false; *text;) {
        const struct bytes word = {text, strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789_")};
        for (size_t i = 0; i < schema->count; i++) {
            const uint64_t found = bytes_equal(schema->at[i].name, word) ? schema->at[i].tables : 0;
            tables.named |= found;
            tables.written |= is_target ? found : 0;
        }
        is_target =
            word.size == 0 && (is_target || strncmp(text, "INTO", 4) == 0 ||
                               strncmp(text, "UPDATE", 6) == 0 || strncmp(text, "DELETE", 6) == 0);
        text += word.size > 0 ? word.size : 1;
    }
    return tables;
}
