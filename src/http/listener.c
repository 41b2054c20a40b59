#include "http/listener.h"

#include <errno.h>
#include <fcgiapp.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>

#include "base/log.h"
#include "base/memory.h"
#include "base/unix_socket.h"

static const double pause_seconds = 0.1;

/* One at a time, so that the other workers get their share of a burst. */
static void on_connection(struct ev_loop *loop, ev_io *watcher, int events)
{
    (void)events;
    struct listener *listener = CONTAINER_OF(watcher, struct listener, accepting);
    const int fd = accept4(watcher->fd, NULL, NULL, SOCK_CLOEXEC);
    if (fd >= 0) {
        exchange_open(&listener->exchanges, fd, false);
    } else if (errno != EAGAIN && errno != EINTR && errno != ECONNABORTED) {
        log_warning("cannot accept a connection: %s", strerror(errno));
        ev_io_stop(loop, watcher);
        ev_timer_set(&listener->pause, pause_seconds, 0);
        ev_timer_start(loop, &listener->pause);
    }
}

static void on_pause_over(struct ev_loop *loop, ev_timer *watcher, int events)
{
    (void)events;
    ev_io_start(loop, &CONTAINER_OF(watcher, struct listener, pause)->accepting);
}

static bool take_one(struct listener *listener, const ev_io *inbox)
{
    const int fd = unix_socket_receive_fd(inbox->fd);
    if (fd >= 0)
        exchange_open(&listener->exchanges, fd, true);
    else if (errno != EAGAIN)
        log_warning("cannot take a connection from another worker: %s", strerror(errno));
    return fd >= 0;
}

static void on_inbox(struct ev_loop *loop, ev_io *watcher, int events)
{
    (void)loop, (void)events;
    while (take_one(watcher->data, watcher))
        continue;
}

void listener_take_from(struct listener *listener, size_t inbox, bool takes)
{
    if (takes && !listener->exchanges.shutting_down)
        ev_io_start(listener->exchanges.loop, &listener->inboxes[inbox]);
    else
        ev_io_stop(listener->exchanges.loop, &listener->inboxes[inbox]);
}

void listener_start(struct listener *listener, struct ev_loop *loop, int fd,
                    const int inboxes[LISTENER_INBOXES])
{
    /* libfcgi installs its own handler for a signal that has none. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGUSR1, SIG_IGN);
    if (FCGX_Init() != 0)
        log_bug("libfcgi cannot start");
    listener->exchanges.loop = loop;
    listener->exchanges.gets_go_to = listener->exchanges.others_go_to = EXCHANGE_STAY;
    list_init(&listener->exchanges.open);
    for (size_t i = 0; i < LISTENER_INBOXES; i++) {
        ev_io_init(&listener->inboxes[i], on_inbox, inboxes[i], EV_READ);
        listener->inboxes[i].data = listener;
    }
    ev_io_init(&listener->accepting, on_connection, fd, EV_READ);
    ev_init(&listener->pause, on_pause_over);
    ev_io_start(loop, &listener->accepting);
}

void listener_shut_down(struct listener *listener)
{
    ev_io_stop(listener->exchanges.loop, &listener->accepting);
    ev_timer_stop(listener->exchanges.loop, &listener->pause);
    exchange_retire_all(&listener->exchanges);
    for (size_t i = 0; i < LISTENER_INBOXES; i++) { /* the workers that they are for may be gone */
        listener_take_from(listener, i, false);
        on_inbox(listener->exchanges.loop, &listener->inboxes[i], EV_READ);
    }
}

void listener_stop(struct listener *listener)
{
    exchange_abort_all(&listener->exchanges);
}
