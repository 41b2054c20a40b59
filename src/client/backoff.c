#include "client/backoff.h"

#include "base/id.h"

static int64_t between(int64_t least, int64_t most)
{
    return least + (id_random() >> 1) % (most - least + 1);
}

int64_t backoff_next(struct backoff *backoff, int64_t now, int64_t retry_after)
{
    if (backoff->failures++ == 0)
        backoff->first_failure = now;
    const int64_t left = backoff->patience - (now - backoff->first_failure);
    if (left < BACKOFF_SHORTEST || left < retry_after)
        return BACKOFF_GIVE_UP;

    int64_t most = BACKOFF_SHORTEST;
    for (int64_t i = 0; i < backoff->failures && most < BACKOFF_LONGEST; i++)
        most = 2 * most < BACKOFF_LONGEST ? 2 * most : BACKOFF_LONGEST;
    int64_t pause = between(most / 2, most);
    /* Clients that were all told the same time must not all come back at once. */
    if (pause < retry_after)
        pause = between(retry_after, retry_after + BACKOFF_SHORTEST);
    return pause < left ? pause : left;
}
