/* A drain is one pass that moves a mailbox's due messages on. Each is counted and timed. */
#ifndef RESTANTE_MAILBOX_DRAIN_H
#define RESTANTE_MAILBOX_DRAIN_H

#include "queue/claim.h"

/* For a receiver: drains its teams and claims. If that gives nothing, and always for a channel,
 * `*next_due` is when time alone might bring more, or 0. */
struct claim drain_to_receiver(struct txn *txn, struct lane *lane, const struct claim_terms *terms,
                               int64_t *next_due);

/* With no receiver at hand: lapses and delays, and a team's fan-out. */
void drain_unattended(struct txn *txn, struct lane *lane);

#endif
