/* What every stream and channel does: heartbeat, lifetime, the recheck of its right, word of the
 * bus, and `reconnect` at the end. */
#ifndef RESTANTE_API_STREAM_STREAM_H
#define RESTANTE_API_STREAM_STREAM_H

#include "api/request.h"
#include "http/sse.h"

struct stream {
    /* Set before stream_open(). */
    struct request *request;
    const struct operation *check; /* with no reply; it is run on a clock, and a refusal ends it */
    const void *check_input;
    void (*on_halt)(struct stream *stream); /* once: nothing more is to be added */
    struct tail_subscriber subscriber;      /* its `on_notice` is, or calls, stream_on_notice() */
    int64_t cursor;                         /* for heartbeats, or SSE_NO_ID */
    struct tail_log *log;                   /* that of its cursor, or NULL */

    bool behind; /* it has a backlog, and so cannot be told that it has recovered */
    bool told_degraded;
    bool open;
    ev_timer heartbeat, recheck, lifetime;
};

/* `job` is the first check, which has just been run. If that or the parking is refused, this
 * releases the job, ends the request and returns false. Otherwise the headers are in the outbox. */
bool stream_open(struct stream *stream, struct job *job);

/* Adds a frame, and frees `data`. */
void stream_send(struct stream *stream, int64_t id, const char *event, struct buffer *data);

/* Adds word of the bus if any is due, and starts writing. */
void stream_flush(struct stream *stream);

/* Ends the request with the reason that `result` gives. The stream may be freed on return. */
void stream_end_for(struct stream *stream, enum result result);

void stream_on_notice(struct tail_subscriber *subscriber, enum tail_notice notice);

/* Call from the request's `on_end`. */
void stream_halt(struct stream *stream);

#endif
