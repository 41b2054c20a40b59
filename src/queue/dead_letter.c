#include "queue/dead_letter.h"

#include <string.h>

#include "access/token.h"
#include "access/workspace.h"
#include "queue/dead_letter.sql.h"
#include "queue/erasure.h"
#include "queue/failure.h"
#include "queue/journal/child.h"
#include "queue/journal/rerun.h"
#include "queue/move.h"

enum {
    MOST_EVICTED_AT_ONCE =
        100, /* after the limit is lowered, the excess goes over several deaths */
    MOST_EXAMINED = 5000,
    MOST_WEIGHED = 2000, /* the latest entries, to learn whose are most */
};

static void count_entries(struct txn *txn, const struct item *item, int change)
{
    const bool is_turn = item->kind == ITEM_TURN;
    txn->changes.of[is_turn ? COUNTER_DEAD_TURN_ENTRIES : COUNTER_DEAD_MESSAGE_ENTRIES] += change;
    if (is_turn)
        workspace_count_dead_turns(txn, item->lane->workspace, change);
}

void dead_letter_forget(struct txn *txn, struct item *item)
{
    if (!item->dead_letter)
        return;
    store_run(txn->store, &sql_dead_letter_delete, ARGS(ARG_INT("id", item->dead_letter)));
    count_entries(txn, item, -1);
    item->dead_letter = 0;
}

static void erase(struct txn *txn, struct item *item, enum event_type why)
{
    dead_letter_forget(txn, item);
    if (item->kind == ITEM_TURN)
        item->settled_at = txn->now;
    move_note(txn, item, why);
    child_cancel_descendants(txn, item);
    erasure_of_contents(txn, item);
}

void dead_letter_discard(struct txn *txn, struct item *item)
{
    erase(txn, item, EVENT_ADMIN_DEAD_LETTER_DISCARDED);
}

/* An end user has many tokens, one after another, but one prefix. */
static const char *owner_of(struct txn *txn, const struct item *turn)
{
    struct token client;
    if (turn->client && token_get(txn, turn->client, &client) && client.conversation_prefix)
        return client.conversation_prefix;
    return turn->group ? turn->group : turn->lane->name;
}

static int64_t next_to_evict(struct txn *txn, int64_t workspace)
{
    const int64_t turn =
        store_number(txn->store, &sql_dead_letter_oldest_of_largest_owner,
                     ARGS(ARG_INT("workspace", workspace), ARG_INT("limit", MOST_WEIGHED)));
    return turn ? turn
                : store_number(txn->store, &sql_dead_letter_oldest_turn,
                               ARGS(ARG_INT("workspace", workspace)));
}

static void evict_excess(struct txn *txn, struct item *newest)
{
    const int64_t workspace = newest->lane->workspace;
    const int64_t most = txn->settings->coordinator_max_dead_letters;
    const int64_t excess = most < 0 ? 0 : workspace_get(txn, workspace).dead_turns - most;
    if (excess <= 0)
        return;
    struct item other;
    for (int64_t i = 0; i < excess && i < MOST_EVICTED_AT_ONCE &&
                        item_get(txn, next_to_evict(txn, workspace), &other);
         i++) {
        erase(txn, other.id == newest->id ? newest : &other, EVENT_ADMIN_DEAD_LETTER_EVICTED);
        txn->changes.of[COUNTER_EVICTED]++;
        if (txn_stride_is_full(txn))
            break;
    }
}

void dead_letter_bury(struct txn *txn, struct item *item)
{
    const bool is_turn = item->kind == ITEM_TURN;
    item->dead_letter = txn_next(txn, COUNTER_LAST_DEAD_LETTER);
    move_item(txn, item, MOVE_DIE, 0);
    failure_record(txn, item);
    store_run(txn->store, &sql_dead_letter_insert,
              ARGS(ARG_INT("id", item->dead_letter), ARG_INT("workspace", item->lane->workspace),
                   ARG_INT("is_turn", is_turn), ARG_INT("item", item->id),
                   ARG_TEXT("lane", item->lane->name),
                   ARG_TEXT("owner", is_turn ? owner_of(txn, item) : NULL),
                   ARG_INT("now", txn->now)));
    count_entries(txn, item, 1);
    if (!is_turn)
        return;
    /* Dead turns are bounded by number, not by age: the window starts when the entry goes. */
    item->settled_at = ITEM_KEPT_INDEFINITELY;
    item_save(txn, item);
    evict_excess(txn, item);
}

int64_t dead_letter_workspace(struct txn *txn, int64_t id)
{
    return store_number(txn->store, &sql_dead_letter_workspace, ARGS(ARG_INT("id", id)));
}

bool dead_letter_get(struct txn *txn, int64_t id, struct dead_letter *entry)
{
    if (!store_first(txn->store, &sql_dead_letter_get, ARGS(ARG_INT("id", id))))
        return false;
    entry->id = id;
    entry->at = store_int(txn->store, "at");
    if (item_get(txn, store_int(txn->store, "item_id"), &entry->item) &&
        entry->item.state == ITEM_DEAD)
        return true;
    store_damaged(txn->store, "%s has no dead item", id_format(ID_DEAD_LETTER, id).text);
    return false;
}

/* Of the store's present row. */
static bool matches(struct txn *txn, const struct dead_letter_filter *filter)
{
    struct store *row = txn->store;
    const int64_t id = store_int(row, "id");
    const enum dead_letter_source source =
        store_int(row, "is_turn") ? DEAD_LETTER_TURNS : DEAD_LETTER_MESSAGES;
    return id <= filter->through &&
           (filter->source == DEAD_LETTER_ALL || filter->source == source) &&
           (!filter->workspace || filter->workspace == store_int(row, "workspace_id")) &&
           (!filter->lane || strcmp(filter->lane, store_text(row, txn->arena, "lane")) == 0) &&
           store_int(row, "has_error");
}

struct store_ids dead_letter_scan(struct txn *txn, const struct dead_letter_filter *filter,
                                  int64_t *cursor, size_t limit)
{
    const struct store_arg error = ARG_BYTES("error", filter->error),
                           after = ARG_INT("after", *cursor);
    const bool has_ids = filter->ids.count > 0;
    struct store_ids found = {0};
    size_t examined = 0;
    STORE_EACH (txn->store,
                has_ids           ? &sql_dead_letter_scan_these
                : filter->by_item ? &sql_dead_letter_scan_by_item
                                  : &sql_dead_letter_scan,
                has_ids ? ARGS(error, after, ARG_IDS("ids", &filter->ids),
                               ARG_INT("by_item", filter->by_item))
                        : ARGS(error, after, ARG_INT("limit", MOST_EXAMINED + 1))) {
        if (found.count == limit || examined++ == MOST_EXAMINED)
            return found;
        *cursor = store_int(txn->store, filter->by_item ? "item_id" : "id");
        if (matches(txn, filter))
            *ARENA_PUSH(txn->arena, &found) = store_int(txn->store, "id");
    }
    *cursor = 0;
    return found;
}

void dead_letter_replay(struct txn *txn, struct item *item, bool fresh)
{
    const struct workspace workspace = workspace_get(txn, item->lane->workspace);
    dead_letter_forget(txn, item);
    if (fresh) {
        child_cancel_descendants(txn, item);
        journal_start_afresh(txn, item);
        journal_erase_kind(txn, item, ENTRY_ITEM);
    } else if (item->kind == ITEM_TURN && !item->has_journal) {
        journal_change(txn, item)->attempt = item->attempts; /* it has started, on no transcript */
    }
    child_note_replay(txn, item);
    rerun_prepare(txn, item);
    item->output = journal_of(txn, item)->chunks > 0 ? ITEM_HAS_OUTPUT : ITEM_NO_OUTPUT;
    item->attempts = item->lease_length = item->deadline = 0;
    item->error = (struct bytes){0};
    item->expires_at = move_expiry_in_line(txn, &workspace, item->lane);
    move_item(txn, item, MOVE_REPLAY, 0);
}
