/* A conversation's transcript. Items are numbers that rise with time, so they give their own order.
 */
#include <limits.h>

#include "promises/model/rules.h"
#include "promises/model/story.h"

struct found {
    const struct world_item *turn;
    const struct world_write *item; /* NULL if there is none */
};

/* The first item after the value `after`, of any turn in the lane but `reader`. */
static struct found next_item(struct world *world, int lane, const struct world_item *reader,
                              int after)
{
    struct found next = {0};
    WORLD_EACH (world, turn) {
        for (int i = 0; i < turn->items.count; i++) {
            const struct world_write *item = &turn->items.at[i];
            if (turn->lane == lane && turn->space == world->space && turn != reader &&
                item->value > after && (!next.item || item->value < next.item->value))
                next = (struct found){turn, item};
        }
    }
    return next;
}

void transcripts_note_start(struct world *world, struct world_item *turn, bool has_transcript)
{
    if (!turn->journal.sees_before)
        turn->journal.sees_before = world->last_chunk + 1;
    const struct found first = next_item(world, turn->lane, turn, 0);
    REQUIRE(has_transcript || !first.item || first.item->value >= turn->journal.sees_before);
}

enum result transcripts_rule_append(struct world *world, const struct transcripts_request *request,
                                    const struct streaming_written *reply)
{
    if (request->summary && request->write.values.count != 1)
        return RESULT_INVALID_REQUEST;
    struct world_item *turn;
    CALL_TRY(journal_holder_of(world, request->write.receipt, &turn));
    const int count = turn->items.count;
    CALL_TRY(journal_write(turn, &turn->items, &request->write));
    if (world->observed != RESULT_OK)
        return RESULT_OK;
    if (turn->items.count > count) {
        world_lane_of(world, turn)->remembered_at = world->now;
        turn->items.at[count].is_summary =
            request->summary &&
            !next_item(world, turn->lane, turn, turn->journal.sees_before - 1).item;
    }
    AGREE(reply->count, turn->items.offset);
    AGREE(reply->lease_expires_at, journal_renew(world, turn));
    AGREE(reply->cancelled, turn->state == ITEM_CANCELLED);
    return RESULT_OK;
}

enum result transcripts_rule_read(struct world *world, int lane,
                                  const struct transcripts_query *query,
                                  const struct transcripts_reading *reading)
{
    const struct world_item *reader =
        query->before ? world_own_item(world, id_parse(ID_TURN, query->before)) : NULL;
    if (query->before && (!reader || reader->kind != ITEM_TURN))
        return RESULT_NOT_FOUND;
    if (reader && reader->lane != lane)
        return RESULT_INVALID_REQUEST;
    if (!reading || (reader && reader->erased))
        return RESULT_OK;
    const int end = reader && reader->journal.sees_before ? reader->journal.sees_before : INT_MAX;
    struct found right[TRANSCRIPTS_MOST_ITEMS];
    size_t count = 0;
    for (struct found next = next_item(world, lane, reader, 0); next.item && next.item->value < end;
         next = next_item(world, lane, reader, next.item->value)) {
        if (next.item->is_summary && !query->all)
            count = 0;
        REQUIRE(count < TRANSCRIPTS_MOST_ITEMS);
        right[count++] = next;
    }
    AGREE(reading->count, count);
    for (size_t i = 0; i < count; i++) {
        const struct found found = right[query->order == ITEMS_NEWEST_FIRST ? count - 1 - i : i];
        AGREE(reading->at[i].value, found.item->value);
        AGREE(reading->at[i].turn, found.turn->id);
        AGREE(reading->at[i].is_summary, found.item->is_summary);
    }
    return RESULT_OK;
}

bool transcripts_keep(struct world *world, const struct world_item *turn)
{
    if (turn->kind != ITEM_TURN || turn->id <= world_lane_of(world, turn)->forgotten_through)
        return false;
    WORLD_EACH (world, other) {
        if (other->items.count > 0 && other->lane == turn->lane && other->space == turn->space)
            return true;
    }
    return false;
}

void transcripts_drop_items(const struct world *world, struct world_item *turn)
{
    if (turn->may_be_kept)
        turn->released_at = world->now;
    turn->may_be_kept = false;
    turn->items.count = 0;
}
