/* A stream or a channel that reconnects by itself, and resumes after the last id that it saw. */
#ifndef RESTANTE_CLIENT_SUBSCRIPTION_H
#define RESTANTE_CLIENT_SUBSCRIPTION_H

#include "client/client.h"
#include "client/frames.h"

struct subscription;

/* `client` and `path` must outlive it, and the client stays free for requests. `patience` applies
 * to each outage. */
struct subscription *subscription_open(struct client *client, const char *path, int64_t patience);
void subscription_close(struct subscription *subscription);

/* Waits for an event whose data is JSON, ready for json_scan.h. The server's `reconnect` is acted
 * on and not returned. False if the server refuses or stays away, and `failure` then says why.
 * Both are valid until the next call. */
bool subscription_next(struct subscription *subscription, struct frames_event *event,
                       struct client_reply *failure);

#endif
