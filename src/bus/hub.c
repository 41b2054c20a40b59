#include "bus/hub.h"

#include <ev.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/child.h"
#include "base/list.h"
#include "base/memory.h"
#include "base/unix_socket.h"
#include "bus/wire.h"

struct hub {
    struct ev_loop *loop;
    pthread_t thread;
    ev_io listening;
    ev_async stop;
    struct list peers;
    atomic_bool is_muted;
};

struct peer {
    struct list link;
    ev_io readable;
};

static void drop(struct hub *hub, struct peer *peer)
{
    ev_io_stop(hub->loop, &peer->readable);
    close(peer->readable.fd);
    list_remove(&peer->link);
    free(peer);
}

static void on_readable(struct ev_loop *loop, ev_io *watcher, int events)
{
    (void)events;
    struct hub *hub = ev_userdata(loop);
    struct peer *sender = CONTAINER_OF(watcher, struct peer, readable);
    const struct wire_input input = wire_read(watcher->fd);
    const bool passes = !atomic_load(&hub->is_muted);
    if (passes && input.ping)
        wire_send(watcher->fd, WIRE_PING);
    LIST_EACH (node, &hub->peers) {
        const struct peer *peer = CONTAINER_OF(node, struct peer, link);
        if (passes && input.hint && peer != sender)
            wire_send(peer->readable.fd, WIRE_HINT);
    }
    if (input.closed)
        drop(hub, sender);
}

static void on_connection(struct ev_loop *loop, ev_io *watcher, int events)
{
    (void)events;
    struct hub *hub = ev_userdata(loop);
    const int fd = accept4(watcher->fd, NULL, NULL, SOCK_CLOEXEC);
    if (fd < 0)
        return;
    struct peer *peer = memory_new(sizeof *peer);
    list_init(&peer->link);
    list_append(&hub->peers, &peer->link);
    ev_io_init(&peer->readable, on_readable, fd, EV_READ);
    ev_io_start(loop, &peer->readable);
}

static void on_stop(struct ev_loop *loop, ev_async *watcher, int events)
{
    (void)watcher;
    (void)events;
    ev_break(loop, EVBREAK_ALL);
}

static void *run(void *data)
{
    const struct hub *hub = data;
    ev_run(hub->loop, 0);
    return NULL;
}

struct hub *hub_start(const char *path)
{
    const int fd = unix_socket_listen(path);
    if (fd < 0)
        return NULL;
    struct hub *hub = memory_new(sizeof *hub);
    list_init(&hub->peers);
    hub->loop = memory_checked(ev_loop_new(EVFLAG_NOENV | EVFLAG_NOSIGMASK));
    ev_set_userdata(hub->loop, hub);
    ev_io_init(&hub->listening, on_connection, fd, EV_READ);
    ev_io_start(hub->loop, &hub->listening);
    ev_async_init(&hub->stop, on_stop);
    ev_async_start(hub->loop, &hub->stop);
    hub->thread = child_start_thread(run, hub);
    return hub;
}

void hub_mute(struct hub *hub, bool muted)
{
    atomic_store(&hub->is_muted, muted);
}

void hub_stop(struct hub *hub)
{
    if (!hub)
        return;
    ev_async_send(hub->loop, &hub->stop);
    pthread_join(hub->thread, NULL);
    LIST_EACH (node, &hub->peers)
        drop(hub, CONTAINER_OF(node, struct peer, link));
    ev_loop_destroy(hub->loop);
    close(hub->listening.fd);
    free(hub);
}
