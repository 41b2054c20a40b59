#include "runtime/budget.h"

#include <stdlib.h>

#include "base/memory.h"

enum {
    TURNS_IN_A_PASS = 64,
    BYTES_IN_A_PASS = 1 << 20,
};

struct budget_share {
    struct list link;
    int64_t key;
    size_t held;
    struct list line;
};

static struct budget_share *share_at(struct list *node)
{
    return CONTAINER_OF(node, struct budget_share, link);
}

static struct budget_share *find(const struct budget *budget, int64_t key)
{
    LIST_EACH (node, &budget->shares) {
        if (share_at(node)->key == key)
            return share_at(node);
    }
    return NULL;
}

static struct budget_share *find_or_add(struct budget *budget, int64_t key)
{
    struct budget_share *share = find(budget, key);
    if (share)
        return share;
    share = memory_new(sizeof *share);
    share->key = key;
    list_init(&share->link);
    list_init(&share->line);
    list_append(&budget->shares, &share->link);
    return share;
}

void budget_init(struct budget *budget, size_t size,
                 void (*on_turn)(struct budget *budget, struct list *waiter))
{
    *budget = (struct budget){.size = size, .on_turn = on_turn};
    list_init(&budget->shares);
}

void budget_free(struct budget *budget)
{
    LIST_EACH (node, &budget->shares)
        free(share_at(node));
}

static bool has_room(const struct budget *budget, const struct budget_share *share)
{
    return (share ? share->held : 0) + budget->held < budget->size;
}

bool budget_has_room(const struct budget *budget, int64_t key)
{
    return has_room(budget, find(budget, key));
}

void budget_refund(struct budget *budget, struct budget_charge *charge)
{
    if (charge->bytes == 0)
        return;
    charge->share->held -= charge->bytes;
    budget->held -= charge->bytes;
    *charge = (struct budget_charge){0};
}

void budget_charge(struct budget *budget, struct budget_charge *charge, int64_t key, size_t bytes)
{
    budget_refund(budget, charge);
    *charge = (struct budget_charge){find_or_add(budget, key), bytes};
    charge->share->held += bytes;
    budget->held += bytes;
}

struct list *budget_line(struct budget *budget, int64_t key)
{
    return &find_or_add(budget, key)->line;
}

static bool can_run(const struct budget *budget, const struct budget_share *share)
{
    return !list_empty(&share->line) && has_room(budget, share);
}

static void run_share(struct budget *budget, struct budget_share *share)
{
    const size_t limit = share->held + BYTES_IN_A_PASS;
    for (int i = 0; i < TURNS_IN_A_PASS && share->held < limit && can_run(budget, share); i++) {
        struct list *waiter = share->line.next;
        list_remove(waiter);
        budget->on_turn(budget, waiter);
    }
}

/* The share that was served first the last time goes last. */
void budget_run(struct budget *budget)
{
    if (!list_empty(&budget->shares))
        list_append(&budget->shares, budget->shares.next);
    LIST_EACH (node, &budget->shares) {
        struct budget_share *share = share_at(node);
        run_share(budget, share);
        if (share->held == 0 && list_empty(&share->line)) {
            list_remove(node);
            free(share);
        }
    }
}

bool budget_can_run(const struct budget *budget)
{
    LIST_EACH (node, &budget->shares) {
        if (can_run(budget, share_at(node)))
            return true;
    }
    return false;
}
