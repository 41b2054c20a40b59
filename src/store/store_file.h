/* What only a store that is a file has. For any other, what these measure or find is nothing. */
#ifndef RESTANTE_STORE_STORE_FILE_H
#define RESTANTE_STORE_STORE_FILE_H

#include "store/store.h"

struct store_sizes {
    int64_t file_bytes, wal_bytes;
};

struct store_sizes store_file_sizes(const struct store *store);

/* What is wrong with the file's structure: nothing, if it is sound. It reads every page. */
struct name_list store_file_check_integrity(struct store *store, struct arena *arena);

/* The rest is for a file only.
 *
 * The log keeps earlier versions of pages, and with them what has been deleted. This has the next
 * write transaction try to leave nothing in the log but itself, which a reader can prevent. Once
 * one has succeeded, store_file_log_wiped() gives `mark`, a number above 0. */
void store_file_wipe_log(struct store *store, int64_t mark);
int64_t store_file_log_wiped(const struct store *store);

/* Writes every live row again, in one transaction, which holds the write lock and goes through the
 * log like any other. The file shrinks at the next whole checkpoint. Call it outside a transaction.
 * Gives NULL, or why it failed. */
const char *store_file_vacuum(struct store *store, struct arena *arena);

#endif
