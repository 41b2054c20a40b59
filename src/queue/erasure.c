#include "queue/erasure.h"

#include "queue/failure.h"
#include "queue/journal/output.h"

void erasure_of_contents(struct txn *txn, struct item *item)
{
    failure_erase(txn, item);
    output_erase(txn, item);
    journal_erase_contents(txn, item);
    item_erase(txn, item);
}

void erasure_of_item(struct txn *txn, struct item *item)
{
    failure_erase(txn, item);
    output_erase(txn, item);
    journal_erase(txn, item);
    if (item->watched)
        *ARENA_PUSH(txn->arena, &txn->moved) = item->id;
    item_delete(txn, item);
}
