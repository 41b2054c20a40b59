/* Where a store is: the path of an SQLite file, or the URL of a PostgreSQL database. */
#ifndef RESTANTE_STORE_LOCATION_H
#define RESTANTE_STORE_LOCATION_H

#include "store/store.h"

/* For messages. It has no password. */
const char *location_describe(const char *location, struct arena *arena);
bool location_has_password(const char *location);

/* Makes the store if there is none, or brings it to this release's format, atomically. NULL, or why
 * not. What is not a store, or is a newer one, stays untouched. */
const char *location_prepare(const char *location, struct arena *arena);

/* NULL, with the reason, unless it is a store of this release's format. A daemon gives how long it
 * bears with a silent server, and its store connects again by itself. A tool gives 0. */
struct store *location_open(const char *location, int64_t patience, struct arena *arena,
                            const char **problem);

#endif
