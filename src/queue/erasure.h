/* Takes users' text out of the store, from every table of the engine that holds it. */
#ifndef RESTANTE_QUEUE_ERASURE_H
#define RESTANTE_QUEUE_ERASURE_H

#include "queue/item.h"

/* Of an item that has ended. Its row stays, with its error, its keys and its transcript. */
void erasure_of_contents(struct txn *txn, struct item *item);

/* The whole of a settled item that is not in the dead letters. */
void erasure_of_item(struct txn *txn, struct item *item);

#endif
