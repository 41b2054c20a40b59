/* A question's gate: open until it is answered, cancelled or expired, whatever becomes of the
 * message. A team's copies share their original's. The question is kept while its gate is open,
 * and for the retention window after. */
#ifndef RESTANTE_MAILBOX_GATE_H
#define RESTANTE_MAILBOX_GATE_H

#include "queue/item.h"

enum gate_state {
    GATE_OPEN,
    GATE_ANSWERED,
    GATE_CLOSED,
};

struct gate {
    int64_t question; /* 0 if it has been purged */
    int64_t workspace;
    enum gate_state state;
    int64_t expires_at;
    int64_t closed_at; /* 0 until it is stored as closed, which may be after it expires */
    bool cancelled;
    const char *answered_by;
    int64_t answerer; /* the token */
    struct bytes answer;
};

void gate_open(struct txn *txn, const struct item *question);
struct gate gate_of(struct txn *txn, const struct item *question);

/* Stores it as answered if it has an answer, and otherwise as closed. A turn that waits for it is
 * resumed. */
void gate_close(struct txn *txn, struct gate *gate);

/* Closes an open gate as cancelled, and cancels the question and its copies if they are unfinished.
 */
void gate_withdraw(struct txn *txn, struct gate *gate);

/* The gate then counts as cancelled. */
void gate_erase_answer(struct txn *txn, const struct item *question);

/* Puts off the purge of a question that has just ended, if its gate is open. */
void gate_hold(struct txn *txn, const struct gate *gate, struct item *question);

/* Gives a replayed question's gate its new expiry, unless it was answered or cancelled. */
void gate_renew(struct txn *txn, const struct item *question);

/* Questions: with open gates, oldest first; and with gates that have expired unnoticed. */
struct store_ids gate_list_open(struct txn *txn, int64_t workspace, int64_t after, int64_t limit);
struct store_ids gate_list_expired(struct txn *txn, int64_t workspace, int64_t *since,
                                   int64_t limit);

void gate_forget(struct txn *txn, const struct item *question);

#endif
