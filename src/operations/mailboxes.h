/* Who can be written to, and how a mailbox stands. */
#ifndef RESTANTE_OPERATIONS_MAILBOXES_H
#define RESTANTE_OPERATIONS_MAILBOXES_H

#include "call/call.h"

struct mailboxes_request {
    const char *address;
};

struct mailboxes_query {
    struct call_page page;
    const char *prefix;
};

struct mailboxes_view {
    const char *address;
    bool live;
    bool own; /* the rest is shown only then */
    bool is_due;
    int64_t queued, delivering, max_queued, dropped;
    int64_t due_at, oldest_queued_at, last_received_at; /* or 0 */
    struct waiting waiting;
    int64_t as_of; /* for an admin: the last event */
};

struct mailboxes_page {
    struct mailboxes_view *at;
    size_t count;
    const char *next;
};

extern const struct operation mailboxes_get;  /* mailboxes_request -> mailboxes_view */
extern const struct operation mailboxes_list; /* mailboxes_query -> mailboxes_page */

/* One that has never been used is shown as empty. */
struct mailboxes_view mailboxes_view_of(struct call *call, int64_t workspace, const char *address);

void mailboxes_show(struct shape *out, const struct mailboxes_view *view);

#endif
