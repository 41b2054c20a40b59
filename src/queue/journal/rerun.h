/* The one rule by which chunks and transcript items are kept or taken back. A handler that is run
 * again writes again all that it wrote before, except inside the steps that are recorded. So what a
 * step wrote is kept if it is recorded. What was written outside steps is kept if a recorded step,
 * or a suspension with no name, came after it. */
#ifndef RESTANTE_QUEUE_JOURNAL_RERUN_H
#define RESTANTE_QUEUE_JOURNAL_RERUN_H

#include "queue/journal/journal.h"

/* What is kept from outside steps, and that the next run is expected to write again. */
struct rerun_written {
    struct rerun_values {
        int64_t count;
        struct store_ids hashes; /* of the last of them, up to a bounded number */
    } chunks, items;
};

/* Takes back what is not kept. The caller saves the turn. */
struct rerun_written rerun_prepare(struct txn *txn, struct item *turn);

/* Takes back what a step has written, which will not be recorded. */
void rerun_withdraw(struct txn *txn, struct item *turn, const char *step);

#endif
