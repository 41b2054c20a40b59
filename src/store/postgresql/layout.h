/* The store's tables in PostgreSQL, which come from the same migrations as SQLite's. Each function
 * gives NULL, or why it failed. */
#ifndef RESTANTE_STORE_POSTGRESQL_LAYOUT_H
#define RESTANTE_STORE_POSTGRESQL_LAYOUT_H

#include "store/postgresql/pipeline.h"

/* The key of the advisory lock that every writer holds, shared unless it writes everywhere. Those
 * of the scopes follow it. layout.sql has it too. */
#define LAYOUT_INSTANCE_LOCK INT64_C(5908722711110090752)

enum {
    LAYOUT_BLOCK = 100 /* the increment of the sequence `numbers` */
};

/* Makes the store or brings it to this release's format, unless another host does so first. */
const char *layout_migrate(struct pipeline *pipeline, struct arena *arena);

/* Whether it has exactly this release's format. */
const char *layout_verify(struct pipeline *pipeline, struct arena *arena);

/* After a failover or a restore, moves the numbers past any that were given out and then lost. */
const char *layout_follow_history(struct pipeline *pipeline, struct arena *arena);

#endif
