/* Reading and deleting a conversation. */
#include "promises/model/rules.h"
#include "promises/model/story.h"

static bool is_in(const struct world *world, const struct world_item *turn, int lane)
{
    return turn->lane == lane && turn->space == world->space;
}

enum result conversations_rule_show(struct world *world, int lane, int queue,
                                    const struct conversations_view *view)
{
    const struct world_lane *conversation = world_lane(world, lane);
    if (!conversation->exists)
        return RESULT_NOT_FOUND;
    world_follow(world);
    const struct world_item *head = turns_head(world, lane);
    AGREE(view->head.item.id, head ? head->id : 0);
    AGREE(world_tag_of(view->memory), conversation->memory[queue]);
    return RESULT_OK;
}

bool conversations_may_cancel(struct world *world, const struct world_item *message)
{
    const struct world_item *turn = world_item(world, message->cause);
    return world_is_open(message->state) &&
           (message->doomed || (world->is_sweep && turn && admin_may_purge(world, turn)));
}

void conversations_erase_mail(struct world *world, int64_t turn, int64_t through)
{
    WORLD_EACH (world, message) {
        if (message->cause != turn || message->id > through)
            continue;
        REQUIRE(!world_is_open(message->state));
        admin_erase(world, message);
        message->receipt = 0;
        message->gate.cancelled |= message->gate.answer != 0;
        message->gate.answer = 0;
    }
}

/* Whether the turn, or an ancestor of it, is one of the conversation's up to `through`. */
static bool is_deleted(struct world *world, const struct world_item *turn, int lane,
                       int64_t through)
{
    while (turn && !(is_in(world, turn, lane) && turn->id <= through))
        turn = world_item(world, turn->parent);
    return turn != NULL;
}

enum result conversations_rule_delete(struct world *world, int lane, int64_t through)
{
    WORLD_EACH (world, item) {
        item->doomed |= is_deleted(
            world, world_item(world, item->cause ? item->cause : item->parent), lane, through);
        if (is_in(world, item, lane) && world_is_open(item->state))
            world_cancel_with_notice(world, item);
    }
    const int64_t last_id = world->last_id; /* the notices that come after it are kept */
    if (world->observed == RESULT_OK)
        mail_settle(world);
    WORLD_EACH (world, turn) {
        if (is_in(world, turn, lane))
            transcripts_drop_items(world, turn);
        if (!is_deleted(world, turn, lane, through))
            continue;
        transcripts_drop_items(world, turn);
        admin_erase(world, turn);
        conversations_erase_mail(world, turn->id, last_id);
    }
    world_lane(world, lane)->forgotten_through = last_id;
    for (int queue = 0; queue < WORLD_QUEUES; queue++)
        world_lane(world, lane)->memory[queue] = 0;
    return RESULT_OK;
}
