/* A statement, and its last result, in binary form. It may outlast any number of pipelines. */
#ifndef RESTANTE_STORE_POSTGRESQL_COMMAND_H
#define RESTANTE_STORE_POSTGRESQL_COMMAND_H

#include <libpq-fe.h>
#include <stdint.h>

struct pipeline_command {
    const char *name, *text;
    int count; /* of parameters, and so of the next three */
    Oid *types;
    const char **values;
    int *sizes;

    uint64_t prepared_in;
    PGresult *result;
};

#endif
