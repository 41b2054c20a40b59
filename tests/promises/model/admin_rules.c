/* Dead letters, emptying a mailbox, and the sweep. */
#include <string.h>

#include "promises/model/rules.h"
#include "promises/model/story.h"

static struct world_item *with_entry(struct world *world, int64_t entry)
{
    WORLD_EACH (world, item) {
        if (entry && item->entry == entry)
            return item;
    }
    return NULL;
}

bool admin_matches(const struct dead_letters_query *query, const struct world_item *item)
{
    const enum dead_letter_source source =
        item->kind == ITEM_TURN ? DEAD_LETTER_TURNS : DEAD_LETTER_MESSAGES;
    return item->entry && (query->source == source || query->source == DEAD_LETTER_ALL) &&
           (!query->workspace || strcmp(query->workspace, world_space_names[item->space]) == 0) &&
           (!query->conversation || strcmp(query->conversation, world_lane_names[item->lane]) == 0);
}

struct world_item *admin_next_entry(struct world *world, const struct dead_letters_query *query,
                                    int64_t after)
{
    struct world_item *next = NULL;
    WORLD_EACH (world, item) {
        if (admin_matches(query, item) && item->entry > after &&
            (!next || item->entry < next->entry))
            next = item;
    }
    return next;
}

enum result admin_rule_replay(struct world *world, int64_t entry, bool fresh)
{
    struct world_item *item = with_entry(world, entry);
    if (!item)
        return RESULT_NOT_FOUND;
    if (fresh)
        children_doom(world, item);
    world_expect(world, item->kind == ITEM_TURN ? EVENT_TURN_REPLAYED : EVENT_MESSAGE_REPLAYED,
                 item->id);
    world_requeue(world, item, 0);
    item->entry = item->attempts = item->lease_length = item->deadline = 0;
    item->expires_at = world_expiry_in_line(world, item->space, item->lane);
    item->has_error = false;
    if (fresh) {
        item->suspension = (struct world_suspension){0};
        item->journal = (struct world_journal){0};
        item->items.count = 0;
    }
    children_note_replay(world, item);
    journal_take_back(item, NULL);
    item->output = item->journal.chunks.count > 0 ? ITEM_HAS_OUTPUT : ITEM_NO_OUTPUT;
    struct world_gate *gate = questions_gate(world, item);
    if (gate && !gate->answer && !gate->cancelled && !item->cause)
        *gate = (struct world_gate){.expires_at = item->expires_at};
    return RESULT_OK;
}

void admin_erase(struct world *world, struct world_item *item)
{
    if (item->kind == ITEM_TURN && item->entry)
        item->ended_at = world->now;
    item->entry = item->result = 0;
    item->erased = true;
    item->suspension = (struct world_suspension){0};
    output_drop(item);
    item->journal = (struct world_journal){0};
    item->usage = item->total_usage = 0;
    children_doom(world, item);
}

enum result admin_rule_discard(struct world *world, int64_t entry)
{
    struct world_item *item = with_entry(world, entry);
    if (!item)
        return RESULT_NOT_FOUND;
    world_expect(world, EVENT_ADMIN_DEAD_LETTER_DISCARDED, item->id);
    admin_erase(world, item);
    return RESULT_OK;
}

enum result admin_rule_empty(struct world *world, int lane, int64_t cancelled)
{
    int64_t count = 0;
    world_follow(world);
    WORLD_EACH (world, item) {
        if (item->lane == lane && item->space == world->space && item->state == ITEM_QUEUED) {
            world_cancel_with_notice(world, item);
            count++;
        }
    }
    AGREE(cancelled, count);
    AGREE(0, world_count(world, world->space, lane, ITEM_QUEUED));
    return RESULT_OK;
}

static bool is_past_window(const struct world *world, int space, int64_t since)
{
    return since + world->spaces[space].window <= world->now;
}

/* Dead turns are bounded by number and not by age. An answer is kept for a whole window. */
bool admin_may_purge(struct world *world, const struct world_item *item)
{
    return !world->frozen && !world_is_open(item->state) &&
           !(item->kind == ITEM_TURN && item->entry) &&
           is_past_window(world, item->space, item->ended_at) &&
           (item->origin || is_past_window(world, item->space, item->gate.expires_at)) &&
           !transcripts_keep(world, item);
}

static bool must_purge(struct world *world, const struct world_item *item)
{
    const struct world_gate *gate = questions_gate(world, item);
    return admin_may_purge(world, item) && !item->may_be_kept &&
           is_past_window(world, item->space, item->released_at) &&
           (item->kind != ITEM_QUESTION ||
            (gate && gate->closed_at && is_past_window(world, item->space, gate->closed_at)));
}

void admin_check_swept(struct world *world)
{
    WORLD_EACH (world, item) {
        AGREE(item->state, world_state(world, item));
        REQUIRE(!questions_expiry_is_untold(world, item));
        REQUIRE(!must_purge(world, item) && !output_may_purge(world, item));
        REQUIRE(!item->suspended || item->due_at > world->now);
        if (!item->gate.closed_at && item->gate.expires_at <= world->now)
            item->gate.closed_at = world->now;
    }
    for (int space = 0; space < WORLD_SPACES; space++) {
        const int64_t ended_at = world->spaces[space].session_ended_at;
        REQUIRE(!ended_at || world->frozen || !is_past_window(world, space, ended_at));
        for (int team = WORLD_FIRST_TEAM; team < WORLD_FIRST_CONVERSATION; team++)
            teams_drain(world, space, team);
    }
}
