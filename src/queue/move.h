/* The one place where an item changes state, and with it the depths, the counters and the log. */
#ifndef RESTANTE_QUEUE_MOVE_H
#define RESTANTE_QUEUE_MOVE_H

#include "access/workspace.h"
#include "ledger/event.h"
#include "queue/item.h"

enum move {
    MOVE_LEASE,
    MOVE_FINISH,
    MOVE_FAN_OUT, /* a team's message is done once it has been copied */
    MOVE_RELEASE,
    MOVE_FAIL,
    MOVE_LAPSE,
    MOVE_EXPIRE,
    MOVE_CANCEL,
    MOVE_DIE,
    MOVE_REPLAY,
    MOVE_SUSPEND,
    MOVE_RESUME,
};

/* Puts a new item at the end of its lane, and fills in its id. */
void move_enter(struct txn *txn, struct item *item, struct bytes payload);

/* Moves the item and saves it. `due_at` is when the new lease lapses or the delay ends, or 0.
 * An item that ends with a replyTo, a gate, a parent or children, or stops being suspended, is
 * added to `txn->ended`.
 */
void move_item(struct txn *txn, struct item *item, enum move move, int64_t due_at);

/* Changes an open item's due time and nothing else. */
void move_retime(struct txn *txn, struct item *item, int64_t due_at);

/* Ends its lease or delay that much earlier than was first set. See rewind.h. */
void move_rewind(struct txn *txn, struct item *item, int64_t rewound);

/* Waiting uses up no turn's time: this one gets a whole retention window from then, and those
 * behind it one more, as far as their deadlines allow. */
void move_prolong(struct txn *txn, struct item *turn, int64_t from);

/* When an item that gets in line now expires, unless it has a deadline. */
int64_t move_expiry_in_line(struct txn *txn, const struct workspace *workspace,
                            const struct lane *lane);

/* Adds an event to the item's history without moving it, and saves it. */
void move_note(struct txn *txn, struct item *item, enum event_type type);

#endif
