/* Copies the log into the store's file, a bounded part at a time. */
#ifndef RESTANTE_STORE_SQLITE_CHECKPOINT_H
#define RESTANTE_STORE_SQLITE_CHECKPOINT_H

#include "store/sqlite/connection.h"

enum {
    /* A longer log copies each busy mailbox's pages less often, and stalls writers for longer. */
    CHECKPOINT_PAGES = 3500,
    /* More than that, so that the steps gain on any writer. */
    CHECKPOINT_STEP_PAGES = 4500,
};

/* Only while `own->db` holds the write lock: see connection.c. True if another step is due. */
bool checkpoint_step(struct connection *own);

#endif
