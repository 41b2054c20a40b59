/* A consistent copy of a store that is in use. */
#ifndef RESTANTE_STORE_BACKUP_H
#define RESTANTE_STORE_BACKUP_H

#include "base/arena.h"

/* Copies one snapshot of the store at `path` into `target`, an empty file that the caller has
 * made, and syncs it. Writers are not held up. Returns NULL or the reason for a failure. */
const char *backup_write(const char *path, const char *target, struct arena *arena);

#endif
