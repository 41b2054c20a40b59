/* The statements in the .sql files under src/ that both stores run. */
#ifndef RESTANTE_PROOF_SQL_FILES_H
#define RESTANTE_PROOF_SQL_FILES_H

#include "base/arena.h"

struct planned {
    const char *name, *text;
    const char *plan; /* for the test to fill in: a line for each step */
};

struct planned_list {
    struct planned *at;
    size_t count;
};

struct planned_list sql_files_read(struct arena *arena);

#endif
