/* Bounds one kind of a worker's buffered bytes, and shares them out.
 *
 * A share may take more while it holds less than is free. So one alone gets half, each of several
 * gets less, and something is always left for a newcomer. What is refused waits in its share's
 * line. Sizes are not known beforehand, so a share can go over by one request or reply. */
#ifndef RESTANTE_RUNTIME_BUDGET_H
#define RESTANTE_RUNTIME_BUDGET_H

#include <stddef.h>
#include <stdint.h>

#include "base/list.h"

struct budget {
    size_t size, held;
    void (*on_turn)(struct budget *budget, struct list *waiter);
    struct list shares;
};

/* What one request holds. It starts zeroed. */
struct budget_charge {
    struct budget_share *share;
    size_t bytes;
};

void budget_init(struct budget *budget, size_t size,
                 void (*on_turn)(struct budget *budget, struct list *waiter));
void budget_free(struct budget *budget);

/* Every share has room, so there is no need to find out whose some work is. */
static inline bool budget_is_slack(const struct budget *budget)
{
    return budget->held < budget->size / 2;
}

bool budget_has_room(const struct budget *budget, int64_t key);

/* The first replaces what `charge` held. The second is harmless on one that holds nothing. */
void budget_charge(struct budget *budget, struct budget_charge *charge, int64_t key, size_t bytes);
void budget_refund(struct budget *budget, struct budget_charge *charge);

/* Where to wait for room. */
struct list *budget_line(struct budget *budget, int64_t key);

/* Gives a few waiters their turn, and no more, so that the loop stays quick. */
void budget_run(struct budget *budget);
bool budget_can_run(const struct budget *budget);

#endif
