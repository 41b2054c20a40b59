/* What follows when an item ends or wakes: mail to its replyTo, the closing of its question, and
 * what it means for its parent and its children. */
#ifndef RESTANTE_MAILBOX_OUTCOME_H
#define RESTANTE_MAILBOX_OUTCOME_H

#include "queue/item.h"

/* Deals with `txn->ended`. Call it before a job ends. */
void outcome_settle(struct txn *txn);

/* Tells the replyTo of `about`, if it has one, that it has ended in that state. */
void outcome_notice(struct txn *txn, const struct item *about, enum item_state state);

/* Closes the question's gate, and tells its replyTo, if the gate has expired unnoticed. */
void outcome_notice_expired_gate(struct txn *txn, const struct item *question);

#endif
