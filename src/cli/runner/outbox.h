/* What a run has yet to tell the server, in order: so a step's record follows all that it wrote. */
#ifndef RESTANTE_CLI_RUNNER_OUTBOX_H
#define RESTANTE_CLI_RUNNER_OUTBOX_H

#include <stdint.h>

#include "base/buffer.h"
#include "client/request.h"

enum outbox_kind {
    OUTBOX_TEXT,
    OUTBOX_ITEM,
    OUTBOX_STEP, /* a record, or a withdrawal */
    OUTBOX_CHILD,
};

/* The server's word on an entry, for whoever waits for it. */
struct outbox_fate {
    bool is_known;
    enum result result;
    const char *message; /* of a refusal */
    const char *id;      /* of a child */
};

/* A zeroed outbox is empty. It keeps what it has sent, which a new lease needs again. */
struct outbox {
    struct {
        struct outbox_entry *at;
        size_t count;
    } entries;
    size_t next;           /* the first entry that the server is not known to have */
    size_t taken;          /* bytes of that entry's text that are stored, or in `request` */
    int64_t chunks, items; /* the offsets of the next ones */
    /* A request that may have arrived. It is repeated as it is, so that its offset stays true. */
    struct buffer request;
    int64_t request_chunks;
    bool is_muted;       /* text is passed over */
    const char *refusal; /* why the first record or item that was refused was; may be NULL */
    struct arena arena;
};

struct outbox_request {
    enum outbox_kind kind;
    const char *verb, *expects;
    struct bytes body;
};

/* UTF-8. `step` may be NULL, and must outlive the outbox. */
void outbox_add_text(struct outbox *outbox, const char *step, struct bytes text);

/* `body` is the request's JSON, but for an item's offset and step. The fate lasts as the outbox. */
const struct outbox_fate *outbox_add(struct outbox *outbox, enum outbox_kind kind, const char *step,
                                     struct bytes body);

bool outbox_has_more(struct outbox *outbox);

/* Whether more than text is to be sent. */
bool outbox_is_urgent(const struct outbox *outbox);

/* Only if it has more. It is the same until outbox_settle(). */
struct outbox_request outbox_next(struct outbox *outbox);

/* The server has taken that request, or refused it for good. A refusal of text mutes the outbox. */
void outbox_settle(struct outbox *outbox, const struct client_reply *reply);

/* For a new lease, with which the server has kept nothing. */
void outbox_rewind(struct outbox *outbox);

void outbox_free(struct outbox *outbox);

#endif
