/* Three hosts on a primary and its standby, and what befalls whole machines and their network. */
#ifndef RESTANTE_HISTORY_OUTAGES_H
#define RESTANTE_HISTORY_OUTAGES_H

#include "promises/history/faults.h"
#include "promises/history/history.h"
#include "promises/history/replicas.h"

enum outages_kind {
    OUTAGES_HOST_KILLED,
    OUTAGES_HOST_FROZEN,
    OUTAGES_HOST_CUT,
    OUTAGES_HOST_SILENCED,
    OUTAGES_CLOCK_SKEWED,
    OUTAGES_PROCESS_STRUCK, /* by one of faults.h */
    OUTAGES_STANDBY_STALLED,
    OUTAGES_FAILOVER,
    OUTAGES_KINDS
};

struct outages {
    struct history_hosts hosts;
    struct replicas *replicas;
    struct outages_host {
        struct cable *cables[REPLICAS_COUNT]; /* to each server */
        struct faults faults;
        enum outages_kind kind;
        int64_t until; /* 0 while it is well */
    } states[HISTORY_MOST_HOSTS];
    int64_t standby_stalled_until;
    size_t total, of_kind[OUTAGES_KINDS];
};

/* Starts that many hosts. They end with the test, and outages_end() ends the rest. */
void outages_begin(struct outages *outages, struct replicas *replicas, size_t hosts);
void outages_end(struct outages *outages);

/* These three take a struct outages, and make a struct run_foe. Every kind strikes once before any
 * repeats, and one may begin while others last. */
bool outages_strike(void *data);
bool outages_heal(void *data);
void outages_print(void *data);

#endif
