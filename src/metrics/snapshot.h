/* What the store has to say for a scrape, read in one transaction. */
#ifndef RESTANTE_METRICS_SNAPSHOT_H
#define RESTANTE_METRICS_SNAPSHOT_H

#include "service/call.h"

struct snapshot {
    struct counter_set counters;
    bool frozen;
    int64_t oldest_queued_age;
};

/* call_nothing -> snapshot: for the host itself, and for an admin elsewhere */
extern const struct service snapshot_take, snapshot_take_as_admin;

#endif
