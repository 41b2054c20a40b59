/* The driver for several hosts. location.h is what the rest of the program calls. */
#ifndef RESTANTE_STORE_POSTGRESQL_POSTGRESQL_H
#define RESTANTE_STORE_POSTGRESQL_POSTGRESQL_H

#include "store/store.h"

/* Each gives the bare reason for a failure. */
const char *postgresql_prepare(const char *url, struct arena *arena);
struct store *postgresql_open(const char *url, int64_t patience, struct arena *arena,
                              const char **problem);

/* How often the store has waited for the server on its present connection. */
int64_t postgresql_round_trips(const struct store *store);

#endif
