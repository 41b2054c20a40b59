/* A wait of any length, made of long polls, that outlasts restarts of the server. */
#ifndef RESTANTE_CLI_WAITING_H
#define RESTANTE_CLI_WAITING_H

#include "cli/remote.h"

#define WAITING_FOREVER BACKOFF_FOREVER

/* Short enough for the idle limits of common proxies. */
#define WAITING_LONGEST_POLL INT64_C(50000)

struct waiting {
    struct invocation *call;
    int64_t limit, started;
    struct backoff backoff;
};

struct waiting waiting_start(struct invocation *call, int64_t limit);

/* How long the next request should ask the server to wait. */
int64_t waiting_hold(const struct waiting *waiting);

/* One try. False, after a pause, if it has to be made again. Exits if the server refuses. */
bool waiting_try(struct waiting *waiting, const struct client_request *request,
                 struct client_reply *reply);

/* The same for a GET that takes waitSeconds. */
bool waiting_poll(struct waiting *waiting, const char *path, struct client_reply *reply);

bool waiting_continues(const struct waiting *waiting);

/* A descriptor that is readable after `limit`, which is above 0, for client_interrupt_on(). */
int waiting_open_timer(int64_t limit);

#endif
