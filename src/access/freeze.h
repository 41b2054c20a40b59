/* The operator's switch that stops new work. It is stored, so it survives restarts. */
#ifndef RESTANTE_ACCESS_FREEZE_H
#define RESTANTE_ACCESS_FREEZE_H

#include "ledger/txn.h"

struct freeze {
    int64_t since; /* 0 while it is off */
    struct bytes reason;
};

struct freeze freeze_read(struct txn *txn);
void freeze_want(struct txn *txn);

/* Freezing again changes the reason and keeps the time. */
struct freeze freeze_set(struct txn *txn, bool frozen, struct bytes reason);

#endif
