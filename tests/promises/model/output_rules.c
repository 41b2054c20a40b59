/* A turn's output: writing it, following it, and how long it lasts. */
#include "base/clock.h"
#include "promises/model/rules.h"
#include "promises/model/story.h"

enum result output_rule_write(struct world *world, const struct streaming_write_request *request,
                              const struct streaming_written *reply)
{
    if (leases_is_of_message(world, request->receipt))
        return RESULT_INVALID_REQUEST;
    struct world_item *turn;
    CALL_TRY(leases_holder_of(world, request->receipt, true, &turn));
    CALL_TRY(journal_write(turn, &turn->journal.chunks, request));
    if (world->observed != RESULT_OK)
        return RESULT_OK;
    if (turn->journal.chunks.count > 0)
        turn->output = ITEM_HAS_OUTPUT;
    AGREE(reply->count, turn->journal.chunks.offset);
    AGREE(reply->lease_expires_at, journal_renew(world, turn));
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
        AGREE(reader->chunks.count, turn->journal.chunks.count);
    REQUIRE(reader->chunks.count <= turn->journal.chunks.count);
    for (int i = 0; i < reader->chunks.count; i++)
        AGREE(reader->chunks.at[i], turn->journal.chunks.at[i].value);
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
    turn->journal.chunks.count = 0;
    if (turn->output == ITEM_HAS_OUTPUT)
        turn->output = ITEM_OUTPUT_GONE;
}
