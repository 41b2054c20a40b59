/* Copies the log into the store's file, a bounded part at a time. */
#ifndef RESTANTE_STORE_SQLITE_CHECKPOINT_H
#define RESTANTE_STORE_SQLITE_CHECKPOINT_H

#include "store/sqlite/connection.h"

enum {
    /* A step copies no more, which bounds how long writers wait. No round writes as many. */
    CHECKPOINT_STEP_PAGES = 4500
};

/* Sets how long the log may grow, by the size of the store. */
void checkpoint_plan(struct connection *own);

/* Only while `own->db` holds the write lock: see connection.c. True if another step is due. */
bool checkpoint_step(struct connection *own);

#endif
