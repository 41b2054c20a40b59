#include "client/subscription.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/json_scan.h"
#include "base/memory.h"
#include "client/transfer.h"

/* Three heartbeats. */
#define SILENCE (45 * CLOCK_SECOND)

struct subscription {
    struct client *client;
    struct client_request request;
    struct transfer *transfer;
    struct frames frames;
    struct backoff backoff;
    struct arena arena; /* the latest failure */
    bool ended;         /* this connection has no more to give */
    bool sent_away;     /* it said `reconnect` */
};

static void reconnect(struct subscription *subscription)
{
    const struct buffer *last_id = &subscription->frames.last_id;
    frames_restart(&subscription->frames);
    transfer_start(subscription->transfer, &subscription->request,
                   last_id->size > 0 ? last_id->data : NULL);
    subscription->ended = subscription->sent_away = false;
}

struct subscription *subscription_open(struct client *client, const char *path, int64_t patience)
{
    struct subscription *subscription = memory_new(sizeof *subscription);
    *subscription = (struct subscription){.client = client,
                                          .request = {.method = "GET", .path = path},
                                          .transfer = client_new_transfer(client),
                                          .backoff = {.patience = patience}};
    reconnect(subscription);
    return subscription;
}

void subscription_close(struct subscription *subscription)
{
    if (!subscription)
        return;
    transfer_close(subscription->transfer);
    frames_free(&subscription->frames);
    arena_free(&subscription->arena);
    free(subscription);
}

static bool take_event(struct subscription *subscription, struct frames_event *event)
{
    while (frames_next(&subscription->frames, event)) {
        struct json_scan_fault fault;
        if (strcmp(event->type, "reconnect") == 0)
            subscription->sent_away = true;
        else if (json_scan(event->data, &event->data, &fault))
            return true;
    }
    return false;
}

static void read_more(struct subscription *subscription)
{
    subscription->ended = !transfer_advance(subscription->transfer, SILENCE);
    if (transfer_is_stream(subscription->transfer)) {
        frames_feed(&subscription->frames, transfer_take(subscription->transfer));
        subscription->backoff.failures = 0;
    }
}

static bool await_reconnection(struct subscription *subscription, struct client_reply *failure)
{
    arena_free(&subscription->arena);
    /* An orderly end is no outage, so it uses up no patience. */
    if (subscription->sent_away) {
        *failure = (struct client_reply){.result = RESULT_UNAVAILABLE, .transient = true};
        const bool slept = client_pause(subscription->client,
                                        &(struct backoff){.patience = BACKOFF_FOREVER}, failure);
        failure->message = "interrupted";
        return slept;
    }
    *failure = transfer_reply(subscription->transfer, &subscription->arena);
    if (failure->result == RESULT_OK) {
        failure->result = RESULT_UNAVAILABLE;
        failure->transient = transfer_is_stream(subscription->transfer);
        failure->message = failure->transient ? "the stream ended" : "the reply is not a stream";
    }
    return client_renew_token(subscription->client, failure) ||
           client_pause(subscription->client, &subscription->backoff, failure);
}

bool subscription_next(struct subscription *subscription, struct frames_event *event,
                       struct client_reply *failure)
{
    while (!take_event(subscription, event)) {
        if (!subscription->ended)
            read_more(subscription);
        else if (await_reconnection(subscription, failure))
            reconnect(subscription);
        else
            return false;
    }
    return true;
}
