#include "queue/lease.h"

#include "base/bounds.h"
#include "base/clock.h"
#include "queue/dead_letter.h"
#include "queue/failure.h"
#include "queue/journal/transcript.h"
#include "queue/move.h"
#include "queue/overdue.h"

#define LONGEST_BACKOFF (60 * CLOCK_SECOND)

bool lease_stands(const struct item *item, int64_t nonce)
{
    return item->receipt == nonce && item_is_open(item) &&
           (!item->lane->serial || item->lane->held_by == item->id);
}

bool lease_has_finished(const struct item *item, int64_t nonce)
{
    return item->receipt == nonce && item->state == ITEM_DONE;
}

static enum result check(struct txn *txn, const struct item *item, int64_t nonce)
{
    if (lease_stands(item, nonce))
        return RESULT_OK;
    if (item->receipt == nonce && item->state == ITEM_CANCELLED)
        return txn_refuse(txn, RESULT_CANCELLED, "%s was cancelled; stop working on it",
                          item_id_text(item).text);
    return txn_refuse(txn, RESULT_LEASE_LOST,
                      "this receipt is void: %s has moved on, and is now %s; stop working on it",
                      item_id_text(item).text, item_state_name(item));
}

enum result lease_check(struct txn *txn, struct item *item, int64_t nonce)
{
    if (lease_stands(item, nonce))
        overdue_item_for_report(txn, item);
    return check(txn, item, nonce);
}

/* How a receipt is stored from when the item is finished for its holder until that holder's ack,
 * which is thus told from a repeat. A real one is above zero. */
static int64_t awaiting_ack(int64_t nonce)
{
    return -nonce;
}

void lease_finish_for_holder(struct txn *txn, struct item *item)
{
    item->receipt = awaiting_ack(item->receipt);
    item->error = (struct bytes){0};
    move_item(txn, item, MOVE_FINISH, 0);
}

static void ack_finished(struct txn *txn, struct item *item, int64_t nonce, struct bytes result)
{
    item->receipt = nonce;
    item_save(txn, item);
    if (!result.data)
        return;
    item_store_result(txn, item, result);
    *ARENA_PUSH(txn->arena, &txn->ended) = item->id;
}

enum result lease_ack(struct txn *txn, struct item *item, int64_t nonce, struct bytes result)
{
    if (lease_has_finished(item, awaiting_ack(nonce)))
        ack_finished(txn, item, nonce, result);
    if (lease_has_finished(item, nonce))
        return RESULT_OK;
    const enum result verdict = check(txn, item, nonce);
    if (verdict != RESULT_OK)
        return verdict;
    if (result.data)
        item_store_result(txn, item, result);
    item->error = (struct bytes){0};
    move_item(txn, item, MOVE_FINISH, 0);
    return RESULT_OK;
}

static void set_end(struct txn *txn, struct item *item, int64_t end)
{
    if (item->state == ITEM_LEASED)
        move_retime(txn, item, end);
    else
        move_item(txn, item, MOVE_LEASE, end);
}

enum result lease_extend(struct txn *txn, struct item *item, int64_t nonce, int64_t duration)
{
    const enum result verdict = lease_check(txn, item, nonce);
    if (verdict == RESULT_OK)
        set_end(txn, item, txn->now + duration);
    return verdict;
}

static int64_t renewed_end(const struct txn *txn, const struct item *turn, int64_t end)
{
    return end > txn->now + turn->lease_length ? end : txn->now + turn->lease_length;
}

/* A runner that streams would otherwise rewrite its turn, its lane and their indexes at each chunk.
 */
void lease_renew(struct txn *txn, struct item *turn)
{
    const bool is_leased = turn->state == ITEM_LEASED;
    const int64_t end = renewed_end(txn, turn, is_leased ? turn->due_at : 0);
    if (!is_leased ||
        end - turn->due_at >= clock_earlier(CLOCK_SECOND, 1 + turn->lease_length / 20))
        set_end(txn, turn, end);
}

int64_t lease_end(const struct item *turn)
{
    return turn->state == ITEM_CANCELLED ? turn->lane->held_until : turn->due_at;
}

enum result lease_accept_work(struct txn *txn, struct item *turn, int64_t nonce)
{
    const struct lane *lane = turn->lane;
    if (turn->state == ITEM_CANCELLED && turn->receipt == nonce && lane->held_by == turn->id &&
        lane->held_until > txn->now && turn->has_payload && transcript_is_open_to(turn)) {
        lease_renew_hold(txn, turn);
        return RESULT_OK;
    }
    /* Work that is done beats a lapse that nobody has noticed, as an ack does. */
    const enum result verdict =
        turn->state == ITEM_LEASED ? check(txn, turn, nonce) : lease_check(txn, turn, nonce);
    if (verdict == RESULT_OK)
        lease_renew(txn, turn);
    return verdict;
}

void lease_renew_hold(struct txn *txn, struct item *turn)
{
    struct lane *lane = turn->lane;
    if (lane->held_by != turn->id || lane->held_until <= txn->now)
        return;
    lane->held_until = renewed_end(txn, turn, lane->held_until);
    turn->timed_at = txn->now;
    turn->rewound = 0;
    item_save(txn, turn);
    lane_reschedule(txn, lane);
}

static int64_t due_after(const struct txn *txn, int64_t delay)
{
    return delay > 0 ? txn->now + delay : 0;
}

static void make_time_for(struct txn *txn, struct item *item, int64_t delay)
{
    if (item->kind == ITEM_TURN && due_after(txn, delay) >= item->expires_at)
        move_prolong(txn, item, txn->now + delay);
}

enum result lease_release(struct txn *txn, struct item *item, int64_t nonce, int64_t delay)
{
    const enum result verdict = lease_check(txn, item, nonce);
    if (verdict != RESULT_OK)
        return verdict;
    make_time_for(txn, item, delay);
    move_item(txn, item, MOVE_RELEASE, due_after(txn, delay));
    return RESULT_OK;
}

/* Doubles with each attempt. Up to a fifth is taken off, so that items that failed together do
 * not return together. */
static int64_t backoff(const struct txn *txn, int64_t attempts)
{
    int64_t delay = txn->settings->coordinator_retry_backoff;
    for (int64_t i = 1; i < attempts && delay > 0 && delay < LONGEST_BACKOFF; i++)
        delay *= 2;
    if (delay > LONGEST_BACKOFF)
        delay = LONGEST_BACKOFF;
    return delay - id_random() / 2 % (delay / 5 + 1);
}

enum result lease_fail(struct txn *txn, struct item *item, int64_t nonce,
                       const struct lease_failure *failure)
{
    const enum result verdict = check(txn, item, nonce);
    if (verdict != RESULT_OK)
        return verdict;
    /* One delivery costs one attempt, and a lapse has already charged it. */
    const int64_t attempts = item->attempts + (item->state == ITEM_LEASED);
    const int64_t delay = failure->delay >= 0 ? failure->delay : backoff(txn, attempts);
    item->error = bytes_cut(failure->error, BOUNDS_ERROR_BYTES);
    make_time_for(txn, item, failure->delay);
    move_item(txn, item, MOVE_FAIL, due_after(txn, delay));
    failure_record(txn, item);
    if (!failure->retry || (item->max_attempts > 0 && attempts >= item->max_attempts))
        dead_letter_bury(txn, item);
    return RESULT_OK;
}

void lease_let_go(struct txn *txn, const struct item *item)
{
    struct lane *lane = item->lane;
    if (lane->held_by != item->id || !lane->held_until)
        return;
    lane->held_until = 0;
    lane_reschedule(txn, lane);
    lane_wake(txn, lane);
}
