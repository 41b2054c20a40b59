/* Empties a workspace whose deletion has begun, and then deletes it.
 *
 * A stride needs no cursor, since it takes whatever is left. So any process can go on with it: the
 * sweep does if the request that began it is cut off. */
#ifndef RESTANTE_COORDINATOR_TEARDOWN_H
#define RESTANTE_COORDINATOR_TEARDOWN_H

#include "ledger/txn.h"

/* Returns whether there is more to do. */
bool teardown_stride(struct txn *txn, int64_t workspace);

#endif
