#include "task/card.h"

#include "task/card.sql.h"

struct card card_get(struct txn *txn, int64_t workspace, const char *queue)
{
    if (!store_first(txn->store, &sql_card_get,
                     ARGS(ARG_INT("workspace", workspace), ARG_TEXT("queue", queue))))
        return (struct card){0};
    const struct bytes json = store_bytes(txn->store, txn->arena, "body");
    return (struct card){json, store_int(txn->store, "updated_at")};
}

bool card_exists(struct txn *txn, int64_t workspace, const char *queue)
{
    return store_number(txn->store, &sql_card_exists,
                        ARGS(ARG_INT("workspace", workspace), ARG_TEXT("queue", queue)));
}

void card_put(struct txn *txn, int64_t workspace, const char *queue, struct bytes json)
{
    card_delete(txn, workspace, queue);
    store_run(txn->store, &sql_card_insert,
              ARGS(ARG_INT("workspace", workspace), ARG_TEXT("queue", queue),
                   ARG_BYTES("body", json), ARG_INT("now", txn->now)));
    txn_charge(txn, workspace, USAGE_SMALL_ROW + (int64_t)json.size);
}

void card_delete(struct txn *txn, int64_t workspace, const char *queue)
{
    if (txn_delete(txn, workspace, USAGE_SMALL_ROW, &sql_card_delete,
                   ARGS(ARG_INT("workspace", workspace), ARG_TEXT("queue", queue))) > 0)
        txn_note_erasure(txn);
}
