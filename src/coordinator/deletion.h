/* Deleting a conversation: its turns are cancelled, and all of users' text that came of them is
 * erased. The turns' rows stay, and with them their keys and a running one's hold. */
#ifndef RESTANTE_COORDINATOR_DELETION_H
#define RESTANTE_COORDINATOR_DELETION_H

#include "queue/item.h"

/* Every queue that it has a turn or a memory on. */
struct name_list deletion_queues(struct txn *txn, const struct lane *lane);

/* Cancels its turns, erases its memory and ends its transcript. */
void deletion_begin(struct txn *txn, struct lane *lane);

/* For one that has been idle too long: erases its memory and ends its transcript. */
void deletion_expire(struct txn *txn, struct lane *lane);

/* Erases some of its turns after `*cursor` and up to `through`, with their descendants, and moves
 * the cursor past them. Returns whether there may be more. */
bool deletion_stride(struct txn *txn, const struct lane *lane, int64_t *cursor, int64_t through);

/* Erases a turn's descendants as a deletion does. False if the stride has no room for them all. */
bool deletion_of_descendants(struct txn *txn, const struct item *turn, int64_t through);

/* Call before a turn is purged, since a deletion finds these only through it. Erases the text of
 * the questions that it asked and of the outcomes that were mailed for it, but for a notice after
 * the item `through`. A conversation that was made for it or for a child of its, and has no other
 * turn, remembers nothing more. */
void deletion_precede_purge(struct txn *txn, const struct item *turn, int64_t through);

#endif
