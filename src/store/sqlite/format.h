/* Tells a store from any other file, and migrates it. Each function gives NULL, or what is wrong.
 */
#ifndef RESTANTE_STORE_SQLITE_FORMAT_H
#define RESTANTE_STORE_SQLITE_FORMAT_H

#include <sqlite3.h>

#include "base/arena.h"

/* 0 for a blank file. One that is another program's, or a newer release's, is refused untouched. */
const char *format_read(sqlite3 *db, int *format, struct arena *arena);

/* Each brings it to this release's format, atomically. The second is for a private copy. */
const char *format_prepare(sqlite3 *db, struct arena *arena);
const char *format_upgrade_copy(sqlite3 *db, struct arena *arena);

#endif
