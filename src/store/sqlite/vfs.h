/* What stands between SQLite and the store's files: SQLite's default VFS, except that it joins a
 * commit's writes to the log and scrubs the pages that go to the main file (scrub.h). */
#ifndef RESTANTE_STORE_SQLITE_VFS_H
#define RESTANTE_STORE_SQLITE_VFS_H

#include <sqlite3.h>
#include <stdbool.h>
#include <stdint.h>

/* Registers it the first time, over the VFS that is the default then. */
const char *vfs_name(void);

/* Runs the COMMIT of a write, and gives its code. In WAL mode it is synced only if `synced`. */
int vfs_commit(sqlite3_stmt *statement, bool synced);

/* Only a checkpoint's pages are scrubbed unasked. This has it done for all that `to` writes, which
 * must be a copy of a store of `bytes`. */
void vfs_scrub_copy(sqlite3 *to, int64_t bytes);

#endif
