/* Statements and migrations are written once, as SQLite takes them. This respells them.
 * Keywords are in capitals. It knows no column's type, so a blob must not be the operand of a CAST.
 */
#ifndef RESTANTE_STORE_POSTGRESQL_DIALECT_H
#define RESTANTE_STORE_POSTGRESQL_DIALECT_H

#include "base/name.h"

struct dialect_statement {
    const char *text;
    struct name_list parameters; /* in order of number; one with no name has "" */
    bool writes, has_rows;
};

struct dialect_statement dialect_translate(struct arena *arena, const char *text);

/* The statements of a script, without its comments. */
struct name_list dialect_split(struct arena *arena, const char *script);

#endif
