#include "service/sweep.h"

#include "access/freeze.h"
#include "base/memory.h"
#include "coordinator/conversation.h"
#include "ledger/event.h"
#include "mailbox/drain.h"
#include "mailbox/fanout.h"
#include "mailbox/gate.h"
#include "mailbox/mailbox.h"
#include "mailbox/outcome.h"
#include "mailbox/session.h"
#include "queue/dead_letter.h"
#include "queue/overdue.h"
#include "queue/turn_queue.h"

enum {
    ROWS_IN_A_STEP = 100,
    PURGES_IN_A_STEP = 25, /* each changes pages of its own, and senders wait for them all */
    EVENTS_IN_A_STEP = 500,
};

struct step {
    struct txn *txn;
    int64_t workspace;
    int64_t before; /* what ended by then is purged */
    int64_t *cursor;
};

/* Each stage does one step, and returns whether it has more to do. */

static bool expire_items(const struct step *step)
{
    overdue_expire_all(step->txn);
    return step->txn->unfinished;
}

static bool expire_gates(const struct step *step)
{
    const struct store_ids ids = gate_list_expired(step->txn, ROWS_IN_A_STEP);
    struct item question;
    size_t i = 0;
    for (; i < ids.count && item_get(step->txn, ids.at[i], &question); i++)
        outcome_notice_expired_gate(step->txn, &question);
    return i == ROWS_IN_A_STEP;
}

static bool drain_lanes(const struct step *step)
{
    struct txn *txn = step->txn;
    const struct store_ids ids =
        lane_list_active(txn, step->workspace, *step->cursor, ROWS_IN_A_STEP);
    const int64_t first_event = txn->changes.of[COUNTER_LAST_EVENT];
    for (size_t i = 0; i < ids.count; i++) {
        struct lane *lane = lane_get(txn, ids.at[i]);
        if (!lane->serial && lane->queued > 0)
            drain_unattended(txn, lane);
        else
            overdue_lane(txn, lane);
        if (txn->unfinished)
            return true;
        lane_set_aside(txn, lane, txn->now - txn->settings->mailbox_presence);
        *step->cursor = lane->id;
        if (txn->changes.of[COUNTER_LAST_EVENT] - first_event >= EVENTS_IN_A_STEP)
            return true;
    }
    return ids.count == ROWS_IN_A_STEP;
}

static bool purge_items(const struct step *step)
{
    struct txn *txn = step->txn;
    const struct store_ids ids =
        item_list_settled(txn, step->workspace, step->before, PURGES_IN_A_STEP);
    struct item item;
    for (size_t i = 0; i < ids.count && item_get(txn, ids.at[i], &item); i++) {
        dead_letter_forget(txn, &item);
        gate_forget(txn, &item);
        fanout_forget(txn, &item);
        item_delete(txn, &item);
        txn->changes.of[COUNTER_PURGED]++;
    }
    return ids.count == PURGES_IN_A_STEP;
}

static bool purge_events(const struct step *step)
{
    int64_t newest;
    const int64_t count =
        event_purge(step->txn, step->workspace, step->before, EVENTS_IN_A_STEP, &newest);
    if (count > 0)
        workspace_note_purge(step->txn, step->workspace, newest);
    return count == EVENTS_IN_A_STEP;
}

static bool purge_records(const struct step *step)
{
    return session_purge(step->txn, step->workspace, step->before, ROWS_IN_A_STEP) +
               token_purge(step->txn, step->workspace, step->before, ROWS_IN_A_STEP) +
               turn_queue_purge(step->txn, step->workspace, step->before, ROWS_IN_A_STEP) >=
           ROWS_IN_A_STEP;
}

static bool purge_lanes(const struct step *step)
{
    struct txn *txn = step->txn;
    const struct store_ids ids =
        lane_list_unused(txn, step->workspace, step->before, *step->cursor, ROWS_IN_A_STEP);
    for (size_t i = 0; i < ids.count; i++) {
        const struct lane *lane = lane_get(txn, ids.at[i]);
        if (lane->serial)
            conversation_delete(txn, lane);
        else
            mailbox_delete_if_plain(txn, lane);
        *step->cursor = lane->id;
    }
    return ids.count == ROWS_IN_A_STEP;
}

static bool record_end(const struct step *step)
{
    struct txn *txn = step->txn;
    /* Written here, which takes the turn. Left to the job's counters, a read would keep the
     * difference for later, and two sweeps could both add theirs. */
    struct counter_set change = {0};
    change.of[COUNTER_LAST_SWEEP_AT] = txn->now - counter_read(txn->store, COUNTER_LAST_SWEEP_AT);
    counter_write(txn->store, &change);
    return false;
}

static const struct stage {
    bool (*run)(const struct step *step);
    bool in_each_workspace;
    bool purges;
} stages[] = {
    {expire_items, false, false}, {expire_gates, false, false}, {drain_lanes, true, false},
    {purge_items, true, true},    {purge_events, true, true},   {purge_records, true, true},
    {purge_lanes, true, true},    {record_end, false, false},
};

static enum result run_step(struct call *call, const struct call_nothing *request,
                            struct call_nothing *reply)
{
    (void)request;
    (void)reply;
    struct txn *txn = call->txn;
    struct call_progress *progress = &call->progress;
    const struct stage *stage = &stages[progress->stage];
    if (!progress->workspace)
        progress->workspace = WORKSPACE_DEFAULT;
    const struct workspace workspace = workspace_get(txn, progress->workspace);
    const struct step step = {txn, workspace.id, txn->now - workspace_window(&workspace),
                              &progress->cursor};

    const bool held = stage->purges && freeze_read(txn).since;
    if (held || !stage->run(&step)) {
        progress->cursor = 0;
        progress->workspace = stage->in_each_workspace ? workspace_after(txn, workspace.id) : 0;
        progress->stage += !progress->workspace;
    }
    call->again = progress->stage < (int)COUNT_OF(stages);
    return RESULT_OK;
}
SERVICE(sweep_step, run_step, call_nothing, call_nothing, CALL_OPEN, 0);
