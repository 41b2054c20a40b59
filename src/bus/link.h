/* One process's end of the bus. It reconnects by itself, and knows whether the hub answers. */
#ifndef RESTANTE_BUS_LINK_H
#define RESTANTE_BUS_LINK_H

#include <ev.h>
#include <stdbool.h>

#include "base/settings.h"

struct link {
    /* Set before link_start(). */
    void (*on_hint)(struct link *link);
    void (*on_change)(struct link *link);

    bool up;

    struct ev_loop *loop;
    const struct settings *settings;
    ev_io readable; /* active while it is connected */
    ev_timer pulse;
    int unanswered_pings;
};

void link_start(struct link *link, struct ev_loop *loop, const struct settings *settings);
void link_stop(struct link *link);

/* Tells the other processes that the event log grew. */
void link_hint(struct link *link);

#endif
