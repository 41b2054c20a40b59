#include "client/client.h"

#include <curl/curl.h>
#include <poll.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/memory.h"
#include "client/transfer.h"

/* How long past its hold a request may go unanswered. A busy store answers 503 well within it. */
#define SILENCE (20 * CLOCK_SECOND)

struct client {
    struct client_config config;
    struct transfer *transfer;
    int interrupt;
};

struct client *client_open(const struct client_config *config)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
    struct client *client = memory_new(sizeof *client);
    client->config = *config;
    client->interrupt = -1;
    client->transfer = client_new_transfer(client);
    return client;
}

void client_close(struct client *client)
{
    if (!client)
        return;
    transfer_close(client->transfer);
    free(client);
    curl_global_cleanup();
}

struct transfer *client_new_transfer(const struct client *client)
{
    struct transfer *transfer = transfer_open(&client->config);
    transfer_interrupt_on(transfer, client->interrupt);
    return transfer;
}

void client_interrupt_on(struct client *client, int fd)
{
    client->interrupt = fd;
    transfer_interrupt_on(client->transfer, fd);
}

struct client_reply client_try(struct client *client, struct arena *arena,
                               const struct client_request *request)
{
    transfer_start(client->transfer, request, NULL);
    while (transfer_advance(client->transfer, request->hold + SILENCE))
        continue;
    struct client_reply reply = transfer_reply(client->transfer, arena);
    if (request->once && reply.uncertain)
        reply.transient = false;
    return reply;
}

bool client_pause(struct client *client, struct backoff *backoff, const struct client_reply *reply)
{
    if (!reply->transient)
        return false;
    const int64_t now = clock_steady();
    const int64_t pause = backoff_next(backoff, now, reply->retry_after);
    if (pause == BACKOFF_GIVE_UP)
        return false;
    if (client->config.retrying && reply->message)
        client->config.retrying(reply->message, pause);
    struct pollfd interrupt = {.fd = client->interrupt, .events = POLLIN};
    for (int64_t left = pause; left > 0; left = now + pause - clock_steady()) {
        if (poll(&interrupt, 1, (int)left) > 0)
            return false;
    }
    return true;
}

struct client_reply client_call(struct client *client, struct arena *arena,
                                const struct client_request *request, int64_t patience)
{
    struct backoff backoff = {.patience = patience};
    for (bool uncertain = false;;) {
        struct client_reply reply = client_try(client, arena, request);
        uncertain = reply.uncertain = reply.uncertain || uncertain;
        if (!client_pause(client, &backoff, &reply))
            return reply;
    }
}

const char *client_escape(struct arena *arena, const char *text)
{
    char *escaped = memory_checked(curl_easy_escape(NULL, text, 0));
    const char *copy = arena_copy(arena, bytes_of(escaped)).data;
    curl_free(escaped);
    return copy;
}
