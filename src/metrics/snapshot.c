#include "metrics/snapshot.h"

#include "access/freeze.h"
#include "metrics/snapshot.sql.h"

static enum result take(struct call *call, const struct call_nothing *request,
                        struct snapshot *snapshot)
{
    (void)request;
    struct txn *txn = call->txn;
    snapshot->counters = counter_read_all(txn->store);
    snapshot->frozen = freeze_read(txn).since != 0;
    const int64_t oldest = store_number(txn->store, &sql_snapshot_oldest_queued_at, NO_ARGS);
    snapshot->oldest_queued_age = oldest && oldest < txn->now ? txn->now - oldest : 0;
    return RESULT_OK;
}
SERVICE(snapshot_take, take, call_nothing, snapshot, CALL_OPEN, 0);
SERVICE(snapshot_take_as_admin, take, call_nothing, snapshot, CALL_ADMIN, 0);
