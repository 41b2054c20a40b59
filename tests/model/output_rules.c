/* A turn's output: writing it, following it, and how long it lasts. */
#include "base/clock.h"
#include "model/rules.h"
#include "model/story.h"

static int64_t renewed(const struct world *world, const struct world_item *turn, int64_t end)
{
    return end > world->now + turn->lease_length ? end : world->now + turn->lease_length;
}

void output_renew_hold(struct world *world, const char *receipt)
{
    const struct world_item *turn = world_item(world, id_parse_receipt(receipt).item);
    struct world_lane *lane = world_lane_of(world, turn);
    if (lane->last_leased == turn->id && lane->held_until > world->now)
        lane->held_until = renewed(world, turn, lane->held_until);
}

enum result output_rule_write(struct world *world, const struct streaming_write_request *request,
                              const struct streaming_written *reply)
{
    if (leases_is_of_message(world, request->receipt))
        return RESULT_INVALID_REQUEST;
    struct world_item *turn;
    CALL_TRY(leases_holder_of(world, request->receipt, true, &turn));
    const int kept = turn->suspension.kept_chunks, written = turn->chunks.count - kept;
    if (request->offset > written)
        return RESULT_OUTPUT_GAP;
    if (world->observed != RESULT_OK)
        return RESULT_OK;
    for (size_t i = request->offset < 0 ? 0 : (size_t)(written - request->offset);
         i < request->values.count; i++) {
        turn->chunks.at[turn->chunks.count++] = (int16_t)world_tag_of(request->values.at[i]);
        turn->output = ITEM_HAS_OUTPUT;
    }
    if (world_state(world, turn) != ITEM_LEASED)
        world_lease(world, turn, turn->lease_length);
    const int64_t end = renewed(world, turn, turn->due_at);
    if (end - turn->due_at >= clock_earlier(CLOCK_SECOND, 1 + turn->lease_length / 20))
        turn->due_at = end;
    AGREE(reply->count, turn->chunks.count - kept);
    AGREE(reply->lease_expires_at, turn->due_at);
    return RESULT_OK;
}

static void take_events(struct output_reader *reader, const struct output_page *page, size_t most)
{
    if (page->resets) {
        REQUIRE(page->keep < reader->chunks.count);
        reader->cursor.count = reader->chunks.count = (int)page->keep;
        most--;
    }
    for (size_t i = 0; i < page->count && i < most; i++) {
        REQUIRE(reader->chunks.count < WORLD_MOST_CHUNKS);
        reader->chunks.at[reader->chunks.count++] = (int16_t)world_tag_of(page->at[i].data);
        reader->cursor = page->at[i].cursor;
    }
}

enum result output_rule_read(struct world *world, struct output_reader *reader,
                             const struct streaming_page *page, size_t most)
{
    const struct world_item *turn = world_own_item(world, reader->turn);
    if (!turn || turn->kind != ITEM_TURN)
        return RESULT_NOT_FOUND;
    world_follow(world);
    AGREE(page->turn.item.state, world_state(world, turn));
    AGREE(page->turn.item.suspended, turn->suspended && turn->due_at > world->now);
    AGREE(page->turn.item.output, turn->output);
    if (turn->output == ITEM_OUTPUT_GONE) {
        REQUIRE(!page->output.resets && page->output.count == 0);
        return RESULT_OK;
    }
    take_events(reader, &page->output, most);
    if (page->output.resets + page->output.count <= most)
        AGREE(reader->chunks.count, turn->chunks.count);
    REQUIRE(reader->chunks.count <= turn->chunks.count);
    for (int i = 0; i < reader->chunks.count; i++)
        AGREE(reader->chunks.at[i], turn->chunks.at[i]);
    return RESULT_OK;
}

bool output_may_purge(const struct world *world, const struct world_item *turn)
{
    return !world->frozen && turn->output == ITEM_HAS_OUTPUT && !world_is_open(turn->state) &&
           turn->state != ITEM_DEAD && (turn->state != ITEM_DONE || turn->result) &&
           turn->ended_at + CLOCK_DAY <= world->now;
}

void output_drop(struct world_item *turn)
{
    turn->chunks.count = 0;
    if (turn->output == ITEM_HAS_OUTPUT)
        turn->output = ITEM_OUTPUT_GONE;
}
