/* The stored card that makes a queue an A2A agent. */
#ifndef RESTANTE_TASK_CARD_H
#define RESTANTE_TASK_CARD_H

#include "ledger/txn.h"

struct card {
    struct bytes json; /* absent if the queue has none */
    int64_t updated_at;
};

struct card card_get(struct txn *txn, int64_t workspace, const char *queue);
bool card_exists(struct txn *txn, int64_t workspace, const char *queue);

void card_put(struct txn *txn, int64_t workspace, const char *queue, struct bytes json);
void card_delete(struct txn *txn, int64_t workspace, const char *queue);

#endif
