/* Sending messages: one, or a batch that is stored whole or not at all. */
#ifndef RESTANTE_SERVICE_SENDING_H
#define RESTANTE_SERVICE_SENDING_H

#include "mailbox/mail.h"
#include "service/call.h"

struct sending_batch {
    struct mail *at;
    size_t count;
};

struct sending_sent {
    int64_t id;
    const char *to;
    enum item_state state;
    int64_t created_at, expires_at;
    bool duplicate;
};

struct sending_all_sent {
    struct sending_sent *at;
    size_t count;
};

extern const struct service sending_one;  /* mail -> sending_sent */
extern const struct service sending_many; /* sending_batch -> sending_all_sent */

/* For an ack that also sends. A refusal sets `call->index`. */
enum result sending_send_all(struct call *call, const struct sending_batch *batch,
                             struct sending_all_sent *sent);

#endif
