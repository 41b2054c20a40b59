/* What the holder of a receipt can do. `nonce` is the receipt's; a void one changes nothing. */
#ifndef RESTANTE_QUEUE_LEASE_H
#define RESTANTE_QUEUE_LEASE_H

#include "queue/item.h"

struct lease_failure {
    struct bytes error;
    bool retry;
    int64_t delay; /* below zero for the backoff */
};

/* Whether the receipt still stands for the item, under a running or a lapsed lease. */
bool lease_stands(const struct item *item, int64_t nonce);

/* Whether this receipt has already finished the item. */
bool lease_has_finished(const struct item *item, int64_t nonce);

/* Finishes an item without its receipt, as an answer does. Its holder can still ack it, once, with
 * all that an ack carries. */
void lease_finish_for_holder(struct txn *txn, struct item *item);

/* RESULT_OK if the receipt stands, once a lapse that nobody had noticed has cost its attempt. */
enum result lease_check(struct txn *txn, struct item *item, int64_t nonce);

/* For what has been done and paid for: as an ack, it is taken before a lapse is noticed, and also
 * from the holder of a cancelled turn while that holds its conversation. It renews the lease or the
 * hold. */
enum result lease_accept_work(struct txn *txn, struct item *turn, int64_t nonce);

/* When that lease or hold ends. */
int64_t lease_end(const struct item *turn);

/* By the length of its claim, and never to end sooner: a lease that has been checked, and the hold
 * that a cancelled turn has on its conversation. */
void lease_renew(struct txn *txn, struct item *turn);
void lease_renew_hold(struct txn *txn, struct item *turn);

enum result lease_ack(struct txn *txn, struct item *item, int64_t nonce, struct bytes result);
enum result lease_extend(struct txn *txn, struct item *item, int64_t nonce, int64_t duration);
enum result lease_release(struct txn *txn, struct item *item, int64_t nonce, int64_t delay);
enum result lease_fail(struct txn *txn, struct item *item, int64_t nonce,
                       const struct lease_failure *failure);

/* The holder has been told RESULT_CANCELLED, so its conversation need not wait for the lapse. */
void lease_let_go(struct txn *txn, const struct item *item);

#endif
