#include "bus/link.h"

#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/unix_socket.h"
#include "bus/wire.h"

enum {
    /* Counting pings, and not time, means that a stall of this process is not blamed on the hub. */
    PINGS_IN_A_TIMEOUT = 2
};

static void set_up(struct link *link, bool up)
{
    if (link->up == up)
        return;
    link->up = up;
    link->on_change(link);
}

static void disconnect(struct link *link)
{
    if (!ev_is_active(&link->readable))
        return;
    ev_io_stop(link->loop, &link->readable);
    close(link->readable.fd);
}

static void on_readable(struct ev_loop *loop, ev_io *watcher, int events)
{
    (void)loop;
    (void)events;
    struct link *link = CONTAINER_OF(watcher, struct link, readable);
    const struct wire_input input = wire_read(watcher->fd);
    if (input.closed) {
        disconnect(link);
        set_up(link, false);
    } else if (input.ping || input.hint) {
        link->unanswered_pings = 0;
        set_up(link, true);
    }
    if (input.hint)
        link->on_hint(link);
}

static bool connect_to_hub(struct link *link)
{
    const int fd = unix_socket_connect(link->settings->bus_socket);
    if (fd < 0)
        return false;
    ev_io_set(&link->readable, fd, EV_READ);
    ev_io_start(link->loop, &link->readable);
    link->unanswered_pings = 0;
    return true;
}

static void on_pulse(struct ev_loop *loop, ev_timer *watcher, int events)
{
    (void)events;
    struct link *link = CONTAINER_OF(watcher, struct link, pulse);
    ev_timer_again(loop, watcher); /* from now, so that missed pulses do not come in a burst */
    if (ev_is_active(&link->readable) && link->unanswered_pings >= PINGS_IN_A_TIMEOUT)
        on_readable(loop, &link->readable, EV_READ);
    if (!ev_is_active(&link->readable) && !connect_to_hub(link))
        return;
    if (link->unanswered_pings >= PINGS_IN_A_TIMEOUT)
        set_up(link, false);
    else
        link->unanswered_pings++;
    wire_send(link->readable.fd, WIRE_PING);
}

void link_start(struct link *link, struct ev_loop *loop, const struct settings *settings)
{
    link->loop = loop;
    link->settings = settings;
    ev_init(&link->readable, on_readable);
    ev_timer_init(&link->pulse, on_pulse, 0,
                  clock_seconds(settings->bus_timeout) / PINGS_IN_A_TIMEOUT);
    ev_timer_start(loop, &link->pulse);
    link->up = connect_to_hub(link);
}

void link_stop(struct link *link)
{
    disconnect(link);
    ev_timer_stop(link->loop, &link->pulse);
}

void link_hint(struct link *link)
{
    if (ev_is_active(&link->readable))
        wire_send(link->readable.fd, WIRE_HINT);
}
