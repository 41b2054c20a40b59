#include "coordinator/deletion.h"

#include "coordinator/deletion.sql.h"
#include "mailbox/gate.h"
#include "mailbox/mailbox.h"
#include "mailbox/outcome.h"
#include "queue/dead_letter.h"
#include "queue/erasure.h"
#include "queue/lane_memory.h"
#include "queue/listing.h"
#include "queue/move.h"

enum {
    TURNS_IN_A_STEP = 25 /* each changes pages of its own, and senders wait for them all */
};

struct name_list deletion_queues(struct txn *txn, const struct lane *lane)
{
    return store_names(txn->store, txn->arena, &sql_deletion_queues,
                       ARGS(ARG_INT("lane", lane->id)));
}

void deletion_begin(struct txn *txn, struct lane *lane)
{
    /* All at once, or one of them could run and set the memory again. */
    while (!lane_is_empty(lane) && mailbox_cancel(txn, lane, &MAILBOX_ALL_UNFINISHED) > 0)
        continue;
    lane_memory_erase(txn, lane);
    lane_mark(txn, lane);
    event_append(txn, (struct event){.workspace = lane->workspace,
                                     .type = EVENT_CONVERSATION_DELETED,
                                     .lane = lane->name,
                                     .queue = lane->queue});
}

/* What its cancellation mails is erased after it. */
static void erase(struct txn *txn, int64_t id)
{
    struct item item;
    if (item_get(txn, id, &item) && item_is_open(&item))
        move_item(txn, &item, MOVE_CANCEL, 0);
    outcome_settle(txn);
    if (!item_get(txn, id, &item))
        return;
    dead_letter_forget(txn, &item);
    if (item.settled_at == ITEM_KEPT_INDEFINITELY)
        item.settled_at = txn->now;
    if (item.kind != ITEM_TURN)
        item.receipt = 0; /* a late ack could still bring a result */
    item.error = (struct bytes){0};
    gate_erase_answer(txn, &item);
    erasure_of_contents(txn, &item);
}

/* The notice that a turn was cancelled has no one's text in it, and someone is waiting for it. */
static bool tells_of_deletion(struct txn *txn, int64_t id, int64_t turn, int64_t through)
{
    struct item mail;
    return id > through && item_get(txn, id, &mail) && mail.kind == ITEM_NOTICE &&
           id_parse(ID_TURN, mail.in_reply_to) == turn;
}

void deletion_erase_mail(struct txn *txn, int64_t turn, int64_t through)
{
    const struct store_ids mail = item_list_caused(txn, turn);
    for (size_t i = 0; i < mail.count; i++) {
        if (!tells_of_deletion(txn, mail.at[i], turn, through))
            erase(txn, mail.at[i]);
    }
}

bool deletion_step(struct txn *txn, const struct lane *lane, int64_t *cursor, int64_t through)
{
    struct listing turns = {
        .states = LISTING_ALL_STATES, .after = *cursor, .limit = TURNS_IN_A_STEP};
    listing_add_lane(txn, &turns, lane->id);
    size_t done = 0;
    for (; done < turns.ids.count && turns.ids.at[done] <= through; done++) {
        *cursor = turns.ids.at[done];
        erase(txn, *cursor);
        deletion_erase_mail(txn, *cursor, through);
        if (txn_step_is_full(txn))
            return true;
    }
    return done == TURNS_IN_A_STEP;
}
