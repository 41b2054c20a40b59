/* Sending messages: one, or a list that is stored whole or not at all. */
#ifndef RESTANTE_OPERATIONS_SENDING_H
#define RESTANTE_OPERATIONS_SENDING_H

#include "call/call.h"
#include "mailbox/mail.h"
#include "mailbox/presence.h"

struct sending_list {
    struct mail *at;
    size_t count;
};

struct sending_sent {
    int64_t id;
    const char *to;
    enum item_state state;
    int64_t created_at, expires_at;
    bool duplicate;
    int64_t thread;
    enum presence recipient;
};

struct sending_all_sent {
    struct sending_sent *at;
    size_t count;
};

extern const struct operation sending_one;  /* mail -> sending_sent */
extern const struct operation sending_many; /* sending_list -> sending_all_sent */

/* For the lease verbs that also send. A refusal of a list has an index. */
enum result sending_send(struct call *call, const struct mail *request, struct sending_sent *sent);
void sending_want_all(struct txn *txn, int64_t workspace, const void *list);
enum result sending_send_all(struct call *call, const struct sending_list *list,
                             struct sending_all_sent *sent);

extern const struct field_element sending_message;
void sending_show_sent(struct shape *out, const struct sending_sent *sent);

#endif
