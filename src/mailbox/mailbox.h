/* A mailbox is an address, its lane and its ceiling. It exists from its first use. */
#ifndef RESTANTE_MAILBOX_MAILBOX_H
#define RESTANTE_MAILBOX_MAILBOX_H

#include "queue/lane.h"

struct mailbox {
    struct lane *lane; /* its name is the address */
    int64_t max_queued;
    bool configured; /* the ceiling is its own */
    int64_t dropped;
};

bool mailbox_find(struct txn *txn, int64_t workspace, const char *address, struct mailbox *mailbox);
struct mailbox mailbox_open(struct txn *txn, int64_t workspace, const char *address);

/* As record_want(): for sending with `key`, which may be absent; and for receiving. */
void mailbox_want(struct txn *txn, int64_t workspace, const char *address, struct bytes key);
void mailbox_want_delivery(struct txn *txn, int64_t workspace, const char *address);

/* Whether it is below its ceiling, once lapses and expiry are allowed for. */
bool mailbox_has_room(struct txn *txn, const struct mailbox *mailbox);

/* From when a receive would get a message, or 0 if time alone will bring none. Writes nothing. */
int64_t mailbox_due_at(struct txn *txn, const struct lane *lane);

void mailbox_count_drop(struct txn *txn, int64_t workspace, const char *address);

/* Below zero for the setting. */
void mailbox_set_ceiling(struct txn *txn, int64_t workspace, const char *address,
                         int64_t max_queued);

/* Which of a lane's items to cancel, and how far that has got. */
struct mailbox_cancelling {
    unsigned states;
    int64_t through; /* the last item */
    int64_t as_of;   /* the last event: an item that has moved since then stays */
    int64_t cursor;
};

#define MAILBOX_ALL_UNFINISHED \
    ((struct mailbox_cancelling){1U << ITEM_QUEUED | 1U << ITEM_LEASED, INT64_MAX, INT64_MAX, 0})

/* Cancels some of them, and returns how many. Sets `txn->unfinished` if there may be more. */
int64_t mailbox_cancel(struct txn *txn, const struct lane *lane, struct mailbox_cancelling *which);

/* Addresses, in order. */
struct name_list mailbox_list(struct txn *txn, int64_t workspace, const char *prefix,
                              const char *after, int64_t limit);

/* Deletes it, unless it has a ceiling of its own or is a team or a session. */
bool mailbox_delete_if_plain(struct txn *txn, const struct lane *lane);

#endif
