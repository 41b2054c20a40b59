/* The store's format. Each numbered migration in migration.sql makes the next one, on either kind
 * of store. A function that gives a text gives NULL, or what is wrong. */
#ifndef RESTANTE_STORE_MIGRATION_H
#define RESTANTE_STORE_MIGRATION_H

#include "store/store.h"

int migration_current_format(void);

/* A driver's: runs the statements of one migration. */
typedef const char *migration_function(void *connection, const char *script, struct arena *arena);

/* Runs those that a store of format `found` lacks, inside the caller's transaction. The making of a
 * new store or of a private copy is no news to an operator, and so is not `logged`. */
const char *migration_run(int found, bool logged, migration_function *run, void *connection,
                          struct arena *arena);

/* Whether that is exactly this release's format. */
const char *migration_judge(int format, struct arena *arena);

/* For a write transaction, which has found that format: makes it TRANSACTION_OUTDATED unless that
 * is this release's. */
void migration_need_format(struct store *store, int64_t format);

#endif
