/* Whether a queue has runners. As for a mailbox's receiver, it is stored but not synced. */
#ifndef RESTANTE_COORDINATOR_RUNNERS_H
#define RESTANTE_COORDINATOR_RUNNERS_H

#include "queue/item.h"

/* A runner asks for turns now. One that waits calls this again within presence_renewal(). */
void runners_note_claim(struct txn *txn, int64_t workspace, const char *name);
bool runners_claimed_lately(struct txn *txn, int64_t workspace, const char *queue);

/* The running turn whose lease ends first. */
bool runners_find_lease(struct txn *txn, int64_t workspace, const char *queue, struct item *turn);

#endif
