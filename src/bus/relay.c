#include "bus/relay.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/child.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/unix_socket.h"
#include "bus/wire.h"
#include "store/notices.h"

enum {
    PAUSE_MICROS = 100000
};

struct relay {
    struct hub *hub;
    const char *url;
    int fd; /* to the hub */
    pthread_t thread;
    atomic_bool stopping;
    bool is_down;
};

static enum notices_wish on_readable(void *data)
{
    const struct wire_input input = wire_read(((struct relay *)data)->fd);
    return input.closed ? NOTICES_END : input.hint ? NOTICES_SEND : NOTICES_NOTHING;
}

static void on_notice(void *data)
{
    wire_send(((struct relay *)data)->fd, WIRE_HINT);
}

static void on_listening(void *data)
{
    struct relay *relay = data;
    if (relay->is_down)
        log_info("the relay to the other hosts is up");
    relay->is_down = false;
    hub_mute(relay->hub, false);
    on_notice(relay); /* for those that it has missed */
}

static void *run(void *data)
{
    struct relay *relay = data;
    const struct notices_party party = {relay->fd, on_readable, on_listening, on_notice, relay};
    while (!atomic_load(&relay->stopping)) {
        struct arena arena = {0};
        const char *problem = notices_exchange(relay->url, &party, &arena);
        if (problem && !relay->is_down)
            log_warning("the relay to the other hosts is down: %s", problem);
        relay->is_down = true;
        hub_mute(relay->hub, true);
        if (problem)
            usleep(PAUSE_MICROS);
        arena_free(&arena);
    }
    return NULL;
}

struct relay *relay_start(struct hub *hub, const struct settings *settings)
{
    if (!hub || !*settings->store_url)
        return NULL;
    struct relay *relay = memory_new(sizeof *relay);
    relay->hub = hub;
    relay->url = settings->store_url;
    relay->fd = unix_socket_connect(settings->bus_socket);
    if (relay->fd < 0)
        log_bug("cannot start the relay: %s", strerror(errno));
    relay->thread = child_start_thread(run, relay);
    return relay;
}

void relay_stop(struct relay *relay)
{
    if (!relay)
        return;
    atomic_store(&relay->stopping, true);
    shutdown(relay->fd, SHUT_RDWR);
    pthread_join(relay->thread, NULL);
    close(relay->fd);
    free(relay);
}
