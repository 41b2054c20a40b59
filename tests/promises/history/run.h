/* One run: clients at work while faults strike, and then the judgement of what they saw. */
#ifndef RESTANTE_HISTORY_RUN_H
#define RESTANTE_HISTORY_RUN_H

#include "promises/history/history.h"
#include "support/stack.h"

/* clang-format off */
#define RUN_SETTINGS \
    /* Nothing may end but by an ack. */ \
    "mailbox.max-attempts=0", "coordinator.max-retries=1000000", \
    /* Senders meet these during an outage. */ \
    "mailbox.max-queued=20", "coordinator.max-queued=10", \
    /* Short enough to run out during a fault. */ \
    "mailbox.lease-seconds=1", \
    scratch_text("coordinator.lease-seconds=%g", clock_seconds(HISTORY_LEASE)), \
    "mailbox.presence-seconds=0.2", "store.busy-seconds=0.8", "bus.timeout-seconds=0.5", \
    "pool.drain-seconds=1", "view.durable-poll-seconds=0.1", "stream.heartbeat-seconds=0.3", \
    "stream.lifetime-seconds=5"
/* clang-format on */

/* Whatever causes the faults. */
struct run_foe {
    bool (*strike)(void *data); /* false if it cannot just now */
    bool (*heal)(void *data);   /* ends those whose time is up; true if none is left */
    void (*print)(void *data);
    void *data;
};

/* For one test of the program. SIGTERM ends the faults early. */
void run_record(const struct history_hosts *hosts, const struct run_foe *foe);

/* The whole of main(), whose one argument is the number of faults. Runs `recorder`, which calls
 * run_record(), and then each check as a test. */
int run_main(int count, char **arguments, long least_faults, struct CMUnitTest recorder);

#endif
