/* Children: submitting them, waiting for them, and what they and their ancestors do to each other.
 */
#include "promises/model/rules.h"
#include "promises/model/story.h"

bool children_descends_from(struct world *world, const struct world_item *turn, int64_t ancestor)
{
    while (turn && turn->parent != ancestor)
        turn = world_item(world, turn->parent);
    return turn != NULL;
}

static enum result submit(struct world *world, struct world_item *parent, int lane,
                          const struct steps_child_request *request,
                          const struct turns_submitted *reply)
{
    if (world->frozen)
        return RESULT_FROZEN;
    const struct world_item *ancestor = parent;
    do {
        if (ancestor->lane == lane)
            return RESULT_INVALID_REQUEST;
    } while ((ancestor = world_item(world, ancestor->parent)));
    struct conversation_turn turn = request->turn;
    turn.queue = turn.queue ? turn.queue : world_queue_names[parent->queue];
    turn.group = turn.group ? turn.group : world_group_names[parent->group];
    CALL_TRY(turns_rule_submit(world, lane, false, &turn, reply));
    world_item(world, world->last_id)->parent = parent->id;
    journal_add_step(parent, (struct world_step){.name = world_tag_of(request->name),
                                                 .type = STEP_CALL,
                                                 .child = world->last_id});
    return RESULT_OK;
}

enum result children_rule_submit(struct world *world, int lane,
                                 const struct steps_child_request *request,
                                 const struct turns_submitted *reply)
{
    if (leases_is_of_message(world, request->receipt))
        return RESULT_INVALID_REQUEST;
    struct world_item *parent;
    CALL_TRY(leases_holder_of(world, request->receipt, true, &parent));
    journal_renew(world, parent);
    const struct world_step *first = journal_step_named(parent, world_tag_of(request->name));
    if (!first)
        return submit(world, parent, lane, request, reply);
    if (first->type != STEP_CALL)
        return RESULT_INVALID_REQUEST;
    if (!world_item(world, first->child))
        return RESULT_NOT_FOUND;
    REQUIRE(world->observed != RESULT_OK || (reply->duplicate && reply->turn.id == first->child));
    return RESULT_OK;
}

enum result children_rule_list(struct world *world, int64_t id, const struct items_page *page)
{
    const struct world_item *parent = world_own_item(world, id);
    if (!parent || parent->kind != ITEM_TURN)
        return RESULT_NOT_FOUND;
    size_t count = 0;
    WORLD_EACH (world, child) {
        if (child->parent != id)
            continue;
        REQUIRE(count < page->count);
        AGREE(page->at[count++].item.id, child->id);
    }
    AGREE(page->count, count);
    return RESULT_OK;
}

/* NULL if the parent has been purged or erased, or has started afresh. */
static struct world_step *call_of(struct world *world, const struct world_item *child)
{
    struct world_item *parent = world_item(world, child->parent);
    for (int i = 0; parent && i < parent->journal.step_count; i++) {
        if (parent->journal.steps[i].child == child->id)
            return &parent->journal.steps[i];
    }
    return NULL;
}

static void record_end(struct world *world, const struct world_item *child)
{
    struct world_step *call = call_of(world, child);
    if (!call || call->has_ended || world_is_open(child->state))
        return;
    call->has_ended = true;
    call->child_state = child->state;
    call->result = child->result;
}

void children_record_ends(struct world *world)
{
    WORLD_EACH (world, child) {
        if (child->has_just_ended)
            record_end(world, child);
    }
}

bool children_are_all_of(struct world *world, const struct world_item *parent, struct name_list ids)
{
    for (size_t i = 0; i < ids.count; i++) {
        const struct world_item *child = world_item(world, id_parse(ID_TURN, ids.at[i]));
        if (!child || child->parent != parent->id)
            return false;
    }
    return true;
}

void children_await(struct world *world, const struct world_item *parent, struct name_list ids)
{
    for (size_t i = 0; i < ids.count; i++) {
        const struct world_item *child = world_item(world, id_parse(ID_TURN, ids.at[i]));
        struct world_step *call = call_of(world, child);
        if (call)
            call->awaited_in = parent->journal.step_count;
        record_end(world, child);
    }
}

/* Whether nothing has been added to its steps since it waited for that call. */
static bool was_last_awaited(const struct world_item *parent, const struct world_step *call)
{
    return call->awaited_in == parent->journal.step_count;
}

bool children_hold_up(const struct world_item *parent)
{
    for (int i = 0; parent->suspended && i < parent->journal.step_count; i++) {
        if (was_last_awaited(parent, &parent->journal.steps[i]) &&
            !parent->journal.steps[i].has_ended)
            return true;
    }
    return false;
}

bool children_outlast_expiry(struct world *world, struct world_item *parent)
{
    if (!children_hold_up(parent) || parent->deadline || parent->due_at != parent->expires_at ||
        parent->expires_at > world->now)
        return false;
    world_prolong(world, parent, world->now);
    parent->due_at = parent->expires_at;
    return true;
}

static void take_back_death(struct world *world, const struct world_item *parent,
                            struct world_step *call)
{
    if (!call->has_ended || call->child_state != ITEM_DEAD || !was_last_awaited(parent, call))
        return;
    call->has_ended = false;
    world->deaths_taken_back++;
}

void children_note_replay(struct world *world, struct world_item *turn)
{
    struct world_step *call = call_of(world, turn);
    if (call && world_item(world, turn->parent)->suspended)
        take_back_death(world, world_item(world, turn->parent), call);
    WORLD_EACH (world, child) {
        call = child->parent == turn->id && !child->erased ? call_of(world, child) : NULL;
        if (call)
            take_back_death(world, turn, call);
    }
}

void children_doom(struct world *world, const struct world_item *ancestor)
{
    WORLD_EACH (world, turn)
        turn->doomed |=
            world_is_open(turn->state) && children_descends_from(world, turn, ancestor->id);
}

bool children_is_abandoned(struct world *world, const struct world_item *turn)
{
    if (!world_is_open(turn->state))
        return false;
    const struct world_item *ancestor = world_item(world, turn->parent);
    while (ancestor && !(ancestor->has_just_ended && !ancestor->entry))
        ancestor = world_item(world, ancestor->parent);
    return ancestor || turn->doomed;
}

void children_settle(struct world *world)
{
    children_record_ends(world);
    WORLD_EACH (world, turn) {
        REQUIRE(!turn->parent || !children_is_abandoned(world, turn));
        if (turn->suspended &&
            turn->journal.steps[turn->journal.step_count - 1].type == STEP_CHILDREN)
            REQUIRE(children_hold_up(turn));
    }
    WORLD_EACH (world, turn)
        turn->has_just_ended = false;
}
