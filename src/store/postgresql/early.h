/* The results of reads that were sent before anybody needed them (store_expect()). */
#ifndef RESTANTE_STORE_POSTGRESQL_EARLY_H
#define RESTANTE_STORE_POSTGRESQL_EARLY_H

#include "base/buffer.h"
#include "store/postgresql/command.h"

struct early {
    const struct pipeline_command *command; /* NULL once it is void */
    struct buffer arguments;
    PGresult *result; /* NULL until it has come */
    struct early *next;
};

/* Both go by the command and the arguments that it has now. The second may give NULL. */
struct early *early_add(struct early **list, const struct pipeline_command *command);
struct early *early_find(struct early *list, const struct pipeline_command *command);

/* Whatever may change what a read gives calls this. */
void early_void_all(struct early *list);

/* Frees those that are void. No result may be still to come. */
void early_sweep(struct early **list);

#endif
