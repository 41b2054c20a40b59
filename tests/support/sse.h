/* Reads server-sent events as they come. */
#ifndef RESTANTE_SUPPORT_SSE_H
#define RESTANTE_SUPPORT_SSE_H

#include "support/http.h"

struct sse {
    struct http_call *call; /* for http_stall(), http_done() and http_abandon() */
    struct reply head;
    size_t consumed;
};

/* A field that the frame lacks is NULL, except `event`, which is "" in a heartbeat. */
struct sse_frame {
    const char *event, *id, *data;
};

/* Waits for the headers, and fails the test unless they open a stream. `headers` may be NULL. */
struct sse sse_open(struct caller caller, const char *path, const char *const *headers);

/* The same for a call that is under way, so that many can connect side by side. */
struct sse sse_adopt(struct http_call *call);

/* The next frame, heartbeats included. False if none comes in `patience`, or the stream ends. */
bool sse_poll(struct sse *stream, struct sse_frame *frame, int64_t patience);

/* The next frame that is no heartbeat. Fails the test if none comes. */
struct sse_frame sse_next(struct sse *stream);

/* Skips to the next frame of that event. Fails the test if none comes. */
struct sse_frame sse_await(struct sse *stream, const char *event);

#endif
