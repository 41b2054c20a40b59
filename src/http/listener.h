/* Accepts nginx's FastCGI connections, and those that other workers pass on, and hands each
 * request on them to a handler. */
#ifndef RESTANTE_HTTP_LISTENER_H
#define RESTANTE_HTTP_LISTENER_H

#include <ev.h>

#include "http/exchange.h"

enum {
    LISTENER_INBOXES = 2
};

struct listener {
    struct exchange_set exchanges; /* set its `on_request` and `worker` before listener_start() */
    ev_io accepting, inboxes[LISTENER_INBOXES];
    ev_timer pause;
};

void listener_start(struct listener *listener, struct ev_loop *loop, int fd,
                    const int inboxes[LISTENER_INBOXES]);

/* Starts or stops taking the connections that are passed to one of those inboxes. */
void listener_take_from(struct listener *listener, size_t inbox, bool takes);

/* Empties the inboxes, accepts no more, and closes each connection as soon as it has no request. */
void listener_shut_down(struct listener *listener);

static inline bool listener_has_shut_down(const struct listener *listener)
{
    return listener->exchanges.shutting_down && list_empty(&listener->exchanges.open);
}

/* Cuts off whatever is left. */
void listener_stop(struct listener *listener);

#endif
