/* Taking messages from a mailbox, by a receive or on a channel. */
#ifndef RESTANTE_SERVICE_RECEIVING_H
#define RESTANTE_SERVICE_RECEIVING_H

#include "queue/claim.h"
#include "service/call.h"

struct receiving_request {
    const char *address;
    struct claim_terms terms; /* a `lease` of 0 is the setting */
    struct name_list ack;
    bool takeover;
};

struct receiving_reply {
    struct claim claim;
    struct name_list lost;
};

/* A receiver has gone, perhaps without what was claimed for it. */
struct receiving_departure {
    int64_t workspace;
    const char *address; /* NULL for a runner of turns */
    struct {
        struct id_receipt *at;
        size_t count;
    } unwritten;
};

/* receiving_request -> receiving_reply. It waits if there is nothing; for a channel, always. */
extern const struct service receiving_receive;

/* receiving_request -> call_nothing: whether a channel may open, or stay. It never writes. */
extern const struct service receiving_check;

/* receiving_departure -> call_nothing: releases those items, and starts the presence clock. */
extern const struct service receiving_depart;

#endif
