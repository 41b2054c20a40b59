/* A named statement, and the arguments of one run of it. */
#ifndef RESTANTE_STORE_SQL_H
#define RESTANTE_STORE_SQL_H

#include <stdint.h>

#include "base/name.h"

/* Made from a .sql file by embed-sql.awk. */
struct store_sql {
    const char *name;
    const char *text;
};

struct store_ids {
    int64_t *at;
    size_t count;
};

struct store_arg {
    const char *name;
    enum {
        STORE_ARG_INT,
        STORE_ARG_NONZERO,
        STORE_ARG_TEXT,
        STORE_ARG_BYTES,
        STORE_ARG_IDS,
        STORE_ARG_NAMES,
    } type;
    union {
        int64_t number;
        const char *text;
        struct bytes bytes;
        const struct store_ids *ids;
        const struct name_list *names;
    };
};

/* Every parameter of a statement, by name. ARG_NONZERO binds 0 as NULL; ARG_TEXT and ARG_BYTES
 * bind an absent value as NULL. Users' text goes in as bytes. A list is for `IN (:name)`. */
/* clang-format off */
#define ARGS(...) ((const struct store_arg[]){__VA_ARGS__, {0}})
#define NO_ARGS ((const struct store_arg[]){{0}})
#define ARG_INT(name, value) {":" name, STORE_ARG_INT, {.number = (value)}}
#define ARG_NONZERO(name, value) {":" name, STORE_ARG_NONZERO, {.number = (value)}}
#define ARG_TEXT(name, value) {":" name, STORE_ARG_TEXT, {.text = (value)}}
#define ARG_BYTES(name, value) {":" name, STORE_ARG_BYTES, {.bytes = (value)}}
#define ARG_IDS(name, list) {":" name, STORE_ARG_IDS, {.ids = (list)}}
#define ARG_NAMES(name, list) {":" name, STORE_ARG_NAMES, {.names = (list)}}
/* clang-format on */

#endif
