/* A queue's limits and pauses, and the turns that its groups take. */
#include "base/clock.h"
#include "promises/model/rules.h"
#include "promises/model/story.h"

enum {
    ANY_GROUP = -1
};

static struct world_queue *queue_of(struct world *world, int queue)
{
    return &world->spaces[world->space].queues[queue];
}

/* When the turn stops counting as running, or 0 if it does not count. */
static int64_t runs_until(struct world *world, const struct world_item *turn, int queue)
{
    if (turn->kind != ITEM_TURN || turn->space != world->space || turn->queue != queue)
        return 0;
    const struct world_lane *lane = world_lane_of(world, turn);
    const bool holds = turn->state == ITEM_CANCELLED && lane->last_leased == turn->id;
    const int64_t end = turn->state == ITEM_LEASED ? turn->due_at : holds ? lane->held_until : 0;
    return end > world->now ? end : 0;
}

static int64_t running(struct world *world, int queue, int group)
{
    int64_t count = 0;
    WORLD_EACH (world, turn)
        count += runs_until(world, turn, queue) && (group == ANY_GROUP || turn->group == group);
    return count;
}

int64_t limits_closed_until(struct world *world, int queue)
{
    const struct world_queue *state = queue_of(world, queue);
    const int64_t until =
        state->paused_until > state->next_start ? state->paused_until : state->next_start;
    return until > world->now ? until : 0;
}

bool limits_let_start(struct world *world, const struct world_item *turn)
{
    const struct world_queue *state = queue_of(world, turn->queue);
    const struct turn_queue_limits *most = &state->limits;
    return !state->paused && !limits_closed_until(world, turn->queue) &&
           (!most->running || running(world, turn->queue, ANY_GROUP) < most->running) &&
           (!most->running_per_group ||
            running(world, turn->queue, turn->group) < most->running_per_group);
}

/* The rates here are at most one a second, so they have no burst. */
static int64_t after_a_start(const struct world *world, const struct world_queue *state)
{
    const int64_t rate = state->limits.starts_per_minute;
    return rate ? world->now + CLOCK_MINUTE / rate : 0;
}

void limits_note_start(struct world *world, int queue)
{
    queue_of(world, queue)->next_start = after_a_start(world, queue_of(world, queue));
}

void limits_check_wake(struct world *world, int queue, int64_t wake_at)
{
    const struct turn_queue_limits *most = &queue_of(world, queue)->limits;
    WORLD_EACH (world, turn) {
        const int64_t end = runs_until(world, turn, queue);
        if (end && (most->running || most->running_per_group))
            REQUIRE(wake_at > world->now && wake_at <= end);
    }
}

static void change(int64_t *limit, int64_t wanted)
{
    *limit = wanted < 0 ? *limit : wanted;
}

enum result limits_rule_put(struct world *world, const struct queues_request *request,
                            const struct queues_view *view)
{
    const int queue = world_queue_named(request->queue);
    struct world_queue *state = queue_of(world, queue);
    change(&state->limits.running, request->limits.running);
    change(&state->limits.running_per_group, request->limits.running_per_group);
    change(&state->limits.starts_per_minute, request->limits.starts_per_minute);
    if (state->next_start > after_a_start(world, state))
        state->next_start = after_a_start(world, state);
    if (request->paused >= 0)
        state->paused = request->paused;
    if (request->paused == 0)
        state->paused_until = 0;
    AGREE(view->queue.paused, state->paused);
    AGREE(view->paused_until, state->paused_until > world->now ? state->paused_until : 0);
    AGREE(view->queue.limits.running, state->limits.running);
    AGREE(view->queue.limits.running_per_group, state->limits.running_per_group);
    AGREE(view->queue.limits.starts_per_minute, state->limits.starts_per_minute);
    return RESULT_OK;
}

enum result limits_rule_show(struct world *world, int queue, const struct queues_view *view)
{
    const struct turn_queue_limits *most = &queue_of(world, queue)->limits;
    world_follow(world);
    if (most->running || most->running_per_group)
        AGREE(view->queue.running, running(world, queue, ANY_GROUP));
    return RESULT_OK;
}

enum result limits_rule_pause(struct world *world, const struct world_item *item, int64_t duration)
{
    if (duration == 0)
        return RESULT_OK;
    if (item->kind != ITEM_TURN)
        return RESULT_INVALID_REQUEST;
    struct world_queue *state = queue_of(world, item->queue);
    if (state->paused_until < world->now + duration) {
        state->paused_until = world->now + duration;
        world->totals.of[COUNTER_QUEUE_PAUSES]++;
    }
    return RESULT_OK;
}

void limits_note_served(struct world *world, const struct world_item *served)
{
    WORLD_EACH (world, turn) {
        if (turn->space == served->space && turn->queue == served->queue &&
            turn->group == served->group)
            turn->passed_by = 0;
    }
}
