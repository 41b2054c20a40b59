#include "coordinator/clearance.h"

#include <string.h>

#include "coordinator/clearance.sql.h"
#include "coordinator/conversation.h"
#include "coordinator/deletion.h"
#include "mailbox/gate.h"
#include "mailbox/mailbox.h"
#include "mailbox/presence.h"
#include "mailbox/purge.h"
#include "queue/erasure.h"
#include "queue/listing.h"
#include "queue/overdue.h"

enum {
    LANES_IN_A_STEP = 100,
    LOOKS_IN_A_STEP = 1000,
    ERASURES_IN_A_STEP = 100,
};

struct step {
    struct txn *txn;
    const struct clearance_filter *filter;
    struct clearance_cursor *cursor;
    int looks, erasures;
};

static bool is_full(const struct step *step)
{
    return step->looks >= LOOKS_IN_A_STEP || step->erasures >= ERASURES_IN_A_STEP ||
           txn_step_is_full(step->txn);
}

/* A question has not ended while it can be answered. */
static bool matches(const struct step *step, struct item *item)
{
    const struct clearance_filter *filter = step->filter;
    if ((filter->from && (!item->sender || strcmp(item->sender, filter->from) != 0)) ||
        (filter->token && item->token != filter->token))
        return false;
    if (filter->states == CLEARANCE_ANY)
        return true;
    overdue_item(step->txn, item);
    const bool has_ended = !item_is_open(item) && (item->kind != ITEM_QUESTION ||
                                                   gate_of(step->txn, item).state != GATE_OPEN);
    return has_ended == (filter->states == CLEARANCE_ENDED);
}

/* One whose holder is at work keeps its row, so that the holder is told that it was cancelled. */
static void erase(struct step *step, const struct item *found)
{
    struct txn *txn = step->txn;
    struct item item;
    if (!purge_cancel(txn, found->id, &item))
        return;
    if (item.kind == ITEM_TURN)
        deletion_erase_mail(txn, item.id, step->cursor->through);
    step->erasures++;
    step->cursor->erased += item.has_payload;
    const bool holds = item.lane->held_by == item.id && item.lane->held_until > txn->now;
    if (found->state != ITEM_LEASED && !holds) {
        purge_item(txn, &item);
        return;
    }
    item.error = (struct bytes){0};
    erasure_of_contents(txn, &item);
}

/* False if the step has no room for them all. */
static bool erase_copies(struct step *step, const struct item *original)
{
    struct txn *txn = step->txn;
    if (original->kind == ITEM_TURN || name_kind_of(original->lane->name) != NAME_TEAM ||
        step->filter->states != CLEARANCE_ANY)
        return true;
    const struct store_ids ids = store_ids(txn->store, txn->arena, &sql_clearance_copies,
                                           ARGS(ARG_INT("original", original->id)));
    size_t done = 0;
    for (struct item copy; done < ids.count && !is_full(step) && item_get(txn, ids.at[done], &copy);
         done++)
        erase(step, &copy);
    return done == ids.count;
}

/* False if the step has no room for the rest of it. */
static bool erase_in_lane(struct step *step, const struct lane *lane)
{
    struct clearance_cursor *cursor = step->cursor;
    struct listing items = {
        .states = LISTING_ALL_STATES, .after = cursor->item, .limit = LOOKS_IN_A_STEP};
    listing_add_lane(step->txn, &items, lane->id);
    for (size_t i = 0; i < items.ids.count && items.ids.at[i] <= cursor->through; i++) {
        struct item item;
        if (is_full(step))
            return false;
        if (item_get(step->txn, items.ids.at[i], &item) && matches(step, &item)) {
            if (!erase_copies(step, &item))
                return false;
            erase(step, &item);
        }
        step->looks++;
        cursor->item = items.ids.at[i];
    }
    return items.ids.count < items.limit || items.ids.at[items.ids.count - 1] > cursor->through;
}

static void delete_if_unused(struct txn *txn, struct lane *lane)
{
    struct listing rest = {.states = LISTING_ALL_STATES, .limit = 1};
    listing_add_lane(txn, &rest, lane->id);
    if (rest.ids.count > 0 || lane->has_memory)
        return;
    if (lane->serial)
        conversation_delete(txn, lane);
    else if (!presence_is_live(txn, lane))
        mailbox_delete_if_plain(txn, lane);
}

bool clearance_step(struct txn *txn, int64_t workspace, const struct clearance_filter *filter,
                    struct clearance_cursor *cursor)
{
    const struct name_range range = name_range(txn->arena, filter->prefix, NULL);
    const struct store_ids lanes =
        store_ids(txn->store, txn->arena,
                  filter->of_turns ? &sql_clearance_conversations : &sql_clearance_mailboxes,
                  ARGS(ARG_INT("workspace", workspace), ARG_INT("lane", cursor->lane),
                       ARG_TEXT("from", range.from), ARG_TEXT("to", range.to),
                       ARG_INT("limit", LANES_IN_A_STEP + 1)));
    struct step step = {txn, filter, cursor, 0, 0};
    for (size_t i = 0; i < lanes.count; i++) {
        if (cursor->lane != lanes.at[i])
            cursor->item = 0;
        cursor->lane = lanes.at[i];
        struct lane *lane = lane_get(txn, cursor->lane);
        const int erasures_before = step.erasures;
        if (i == LANES_IN_A_STEP || !erase_in_lane(&step, lane))
            return true;
        if (step.erasures > erasures_before || !(filter->from || filter->token))
            delete_if_unused(txn, lane);
    }
    return false;
}
