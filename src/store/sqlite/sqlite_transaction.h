/* The SQLite driver's transactions, and the write lock that processes take one at a time. */
#ifndef RESTANTE_STORE_SQLITE_SQLITE_TRANSACTION_H
#define RESTANTE_STORE_SQLITE_SQLITE_TRANSACTION_H

#include "store/sqlite/connection.h"

void sqlite_transaction_begin_read(struct store *store);
bool sqlite_transaction_try_write(struct store *store, const struct transaction_scope *scope);
void sqlite_transaction_leave_line(struct store *store);
void sqlite_transaction_begin_part(struct store *store);
void sqlite_transaction_end_part(struct store *store, bool keep);
void sqlite_transaction_end(struct store *store, bool synced);
int64_t sqlite_transaction_version(struct store *store);

#endif
