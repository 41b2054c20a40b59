/* A turn that waits for a person or a time, and holds no runner. It is queued, is due at its
 * timeout or else at its expiry, and stays first in its conversation until it ends. */
#ifndef RESTANTE_QUEUE_SUSPENSION_H
#define RESTANTE_QUEUE_SUSPENSION_H

#include "access/token.h"
#include "queue/item.h"

/* Stored as numbers. */
enum suspension_reason {
    SUSPENSION_NOT_RESUMED,
    SUSPENSION_ANSWERED,
    SUSPENSION_RESUMED,
    SUSPENSION_TIMEOUT,
    SUSPENSION_UNANSWERED,
};

/* A turn's latest. migration.sql explains the columns. */
struct suspension {
    int64_t turn;
    int64_t receipt;
    int64_t kept_chunks;
    bool kept_is_cut;
    bool for_client;
    int64_t timeout_at; /* 0 if it lasts until the turn expires */
    struct bytes checkpoint, prompt;
    struct name_list choices;
    int64_t question;
    enum suspension_reason reason;
    struct bytes payload;
    const char *resumed_by;
    int64_t resumer_role; /* an enum token_role, or below zero if nobody did it */
    int64_t resumer;
};

/* Zeroed if it has had none since it was submitted, or replayed afresh. */
struct suspension suspension_of(struct txn *txn, const struct item *turn);

/* Gives a turn the time for a suspension of that length, or with 0 of no set length, and tells when
 * that ends at the latest. RESULT_INVALID_REQUEST if it would outlast the turn's deadline. */
enum result suspension_make_time(struct txn *txn, struct item *turn, int64_t duration,
                                 int64_t *due_at);

/* Ends the turn's lease. `suspension` gives the checkpoint, or none to keep the last, and the
 * prompt, the choices, the question and `for_client`. The rest of it is filled in. */
void suspension_begin(struct txn *txn, struct item *turn, struct suspension *suspension,
                      int64_t due_at);

struct suspension_ending {
    enum suspension_reason reason;
    struct bytes payload;
    const char *from;       /* the address that answered */
    const struct token *by; /* NULL if nobody did it */
};

/* Makes a suspended turn ready. */
void suspension_end(struct txn *txn, struct item *turn, struct suspension_ending ending);

/* The idempotency keys of its resumes, which last as long as the turn. Those of clients are apart.
 */
bool suspension_has_key(struct txn *txn, const struct item *turn, const struct token *by,
                        struct bytes key);
void suspension_add_key(struct txn *txn, const struct item *turn, const struct token *by,
                        struct bytes key);
void suspension_forget_keys(struct txn *txn, const struct item *turn);

void suspension_erase(struct txn *txn, const struct item *turn);

#endif
