/* Parses server-sent events from bytes that arrive in any pieces. A zeroed parser is ready. */
#ifndef RESTANTE_CLIENT_FRAMES_H
#define RESTANTE_CLIENT_FRAMES_H

#include "base/buffer.h"

struct frames {
    struct buffer input;
    size_t consumed;
    bool after_cr;                /* so a line feed that comes next ends no line */
    struct buffer type, data, id; /* of the frame being read */
    struct buffer last_id;        /* of the last whole frame that had one, event or not */
};

struct frames_event {
    const char *type;
    struct bytes data; /* its lines, joined by line feeds */
};

void frames_feed(struct frames *frames, struct bytes more);

/* False if it needs more input. The event is valid until the next call. */
bool frames_next(struct frames *frames, struct frames_event *event);

/* Drops a frame that was cut short, and keeps `last_id`. For a new connection. */
void frames_restart(struct frames *frames);

void frames_free(struct frames *frames);

#endif
