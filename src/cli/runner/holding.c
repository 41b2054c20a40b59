#include "cli/runner/holding.h"

#include <time.h>

#include "client/pluck.h"

/* The reply to the claim that voided a receipt may be this far behind the word of that. */
enum {
    OFFER_WAIT_NANOS = 500000000,
    NANOS_A_SECOND = 1000000000,
};

struct holding_offer {
    struct bytes item;
    bool is_decided, is_taken;
};

static bool agree_on(struct bytes a, struct bytes b, const char *name)
{
    return bytes_equal(json_scan_find(a, name), json_scan_find(b, name));
}

/* A lapse charges an attempt, and a release or a suspension does not. A turn with recorded steps
 * goes on from those, in a new run. */
static bool is_same_work(struct bytes held, struct bytes claimed)
{
    return agree_on(held, claimed, "id") && agree_on(held, claimed, "resumed") &&
           agree_on(held, claimed, "checkpoint") && !json_scan_find(claimed, "steps").data &&
           pluck_int(claimed, "attempt") > pluck_int(held, "attempt");
}

static void decide(struct holdings *all, struct holding *holding, bool is_taken)
{
    if (!holding->offer)
        return;
    holding->offer->is_decided = true;
    holding->offer->is_taken = is_taken;
    holding->offer = NULL;
    pthread_cond_broadcast(&all->changed);
}

void holding_begin(struct holdings *all, struct holding *holding, struct bytes item)
{
    pthread_mutex_lock(&all->lock);
    *holding = (struct holding){all->first, item, NULL};
    all->first = holding;
    pthread_mutex_unlock(&all->lock);
}

void holding_end(struct holdings *all, struct holding *holding)
{
    pthread_mutex_lock(&all->lock);
    decide(all, holding, false);
    struct holding **link = &all->first;
    while (*link && *link != holding)
        link = &(*link)->next;
    if (*link)
        *link = holding->next;
    pthread_mutex_unlock(&all->lock);
}

bool holding_offer(struct holdings *all, struct bytes item)
{
    struct holding_offer offer = {.item = item};
    pthread_mutex_lock(&all->lock);
    struct holding *holder = all->first;
    while (holder && !is_same_work(holder->item, item))
        holder = holder->next;
    if (holder) {
        decide(all, holder, true); /* an earlier offer has lapsed too, so it is not to be run */
        holder->offer = &offer;
        pthread_cond_broadcast(&all->changed);
        while (!offer.is_decided)
            pthread_cond_wait(&all->changed, &all->lock);
    }
    pthread_mutex_unlock(&all->lock);
    return offer.is_taken;
}

const char *holding_accept(struct holdings *all, struct holding *holding, struct arena *arena)
{
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_nsec += OFFER_WAIT_NANOS;
    until.tv_sec += until.tv_nsec / NANOS_A_SECOND;
    until.tv_nsec %= NANOS_A_SECOND;
    pthread_mutex_lock(&all->lock);
    while (!holding->offer &&
           pthread_cond_clockwait(&all->changed, &all->lock, CLOCK_MONOTONIC, &until) == 0)
        continue;
    const char *receipt =
        holding->offer ? pluck_text(arena, holding->offer->item, "receipt") : NULL;
    decide(all, holding, true);
    pthread_mutex_unlock(&all->lock);
    return receipt;
}
