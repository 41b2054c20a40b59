#include "queue/journal/transcript.h"

#include "base/bounds.h"
#include "queue/journal/transcript.sql.h"
#include "store/record.h"

enum {
    SUMMARIES_AT_A_TIME = 16
};

static bool has_others_after(struct txn *txn, const struct lane *lane, int64_t turn, int64_t after)
{
    return store_first(txn->store, &sql_transcript_has_others_after,
                       ARGS(ARG_INT("lane", lane->id), ARG_INT("turn", turn),
                            ARG_INT("after", after),
                            ARG_INT("forgotten", lane->forgotten_through)));
}

/* A replayed turn has not seen what later turns have added, so it cannot stand in for that. */
static bool has_seen_all(struct txn *txn, const struct item *turn)
{
    return !has_others_after(txn, turn->lane, turn->id, journal_of(txn, turn)->transcript_end);
}

enum result transcript_append(struct txn *txn, struct item *turn, const char *step,
                              struct bytes_list items, bool is_summary)
{
    if (items.count == 0)
        return RESULT_OK;
    size_t bytes = 0;
    for (size_t i = 0; i < items.count; i++)
        bytes += USAGE_SMALL_ROW + items.at[i].size + bytes_of(step).size;
    const enum result verdict = journal_check_room(txn, turn, bytes);
    if (verdict != RESULT_OK)
        return verdict;

    struct journal_entry entry = {.kind = ENTRY_ITEM,
                                  .step = step,
                                  .lane = turn->lane_id,
                                  .is_summary = is_summary && has_seen_all(txn, turn)};
    int64_t last = 0;
    for (size_t i = 0; i < items.count; i++) {
        entry.body = items.at[i];
        last = journal_append(txn, turn, entry);
    }
    struct journal *journal = journal_change(txn, turn);
    journal->bytes += (int64_t)bytes;
    journal->items_written += (int64_t)items.count;
    turn->lane->transcript_end = last;
    lane_mark(txn, turn->lane);
    return RESULT_OK;
}

/* The last item that the query may give. */
static int64_t end_of(struct txn *txn, const struct transcript_query *query)
{
    const struct item *turn = query->before;
    if (!turn)
        return INT64_MAX;
    const struct journal *journal = journal_of(txn, turn);
    return journal->attempt || turn->lease_length ? journal->transcript_end : INT64_MAX;
}

/* Of the store's present row. */
static bool is_shown(struct txn *txn, const struct lane *lane, const struct transcript_query *query)
{
    const int64_t turn = store_int(txn->store, "item_id");
    return turn > lane->forgotten_through && !(query->before && turn == query->before->id) &&
           name_covered(query->queues, store_text(txn->store, txn->arena, "queue"));
}

/* 0 if there is none. */
static int64_t latest_summary(struct txn *txn, const struct lane *lane,
                              const struct transcript_query *query, int64_t through)
{
    for (int seen = SUMMARIES_AT_A_TIME; seen == SUMMARIES_AT_A_TIME;) {
        seen = 0;
        STORE_EACH (txn->store, &sql_transcript_summaries,
                    ARGS(ARG_INT("lane", lane->id), ARG_INT("through", through),
                         ARG_INT("limit", SUMMARIES_AT_A_TIME))) {
            const int64_t id = store_int(txn->store, "id");
            if (is_shown(txn, lane, query))
                return id;
            through = id - 1;
            seen++;
        }
    }
    return 0;
}

struct transcript_page transcript_read(struct txn *txn, const struct lane *lane,
                                       const struct transcript_query *query)
{
    struct transcript_page page = {0};
    if (!lane->transcript_end)
        return page;
    int64_t last = end_of(txn, query);
    int64_t first = query->all ? 0 : latest_summary(txn, lane, query, last);
    if (query->after && query->newest_first && query->after <= last)
        last = query->after - 1;
    if (query->after && !query->newest_first && query->after >= first)
        first = query->after + 1;

    struct store *row = txn->store;
    int64_t seen = 0, previous = 0, bytes = 0;
    STORE_EACH (row, query->newest_first ? &sql_transcript_newest : &sql_transcript_oldest,
                ARGS(ARG_INT("lane", lane->id), ARG_INT("first", first), ARG_INT("last", last),
                     ARG_INT("limit", query->limit + 1))) {
        bytes += store_int(row, "bytes");
        if (seen++ == query->limit || bytes > BOUNDS_REPLY_PAYLOAD_BYTES) {
            page.next = previous;
            break;
        }
        previous = store_int(row, "id");
        if (is_shown(txn, lane, query))
            *ARENA_PUSH(txn->arena, &page) = (struct transcript_item){
                previous, store_int(row, "item_id"), store_int(row, "is_summary"),
                store_bytes(row, txn->arena, "body")};
    }
    return page;
}

bool transcript_keeps(struct txn *txn, const struct item *turn)
{
    return turn->lane->transcript_end && transcript_is_open_to(turn) &&
           has_others_after(txn, turn->lane, 0, 0);
}

static void end(struct txn *txn, struct lane *lane, int64_t since)
{
    if (lane->transcript_end)
        store_run(txn->store, &sql_transcript_release_turns,
                  ARGS(ARG_INT("lane", lane->id), ARG_INT("since", since),
                       ARG_INT("kept", ITEM_KEPT_INDEFINITELY)));
    lane->transcript_end = 0;
    record_change(txn->store, lane);
}

void transcript_end_if_empty(struct txn *txn, struct lane *lane)
{
    if (lane->transcript_end && !has_others_after(txn, lane, 0, 0))
        end(txn, lane, txn->now);
}

void transcript_forget(struct txn *txn, struct lane *lane, int64_t since)
{
    lane->forgotten_through = txn_last(txn, COUNTER_LAST_ITEM);
    end(txn, lane, since);
}
