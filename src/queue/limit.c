#include "queue/limit.h"

#include <string.h>

#include "base/clock.h"
#include "ledger/event.h"
#include "queue/item.h"
#include "queue/turn_group.h"

#define MICROS(time) ((time)*1000)

static int64_t smaller(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

/* The rate is kept by the generic cell rate algorithm. Each start spends one `interval` of time to
 * come, and at most `credit` may be spent ahead of the clock. Both are in microseconds. */
struct pace {
    int64_t interval, credit;
};

static struct pace pace_of(const struct turn_queue *queue)
{
    const int64_t rate = queue->limits.starts_per_minute;
    const int64_t burst = rate < 60 ? 1 : rate / 60;
    /* The burst comes out of its minute's starts, so that no minute has more than the rate. */
    const int64_t spread = rate - burst + 1;
    const int64_t interval = (MICROS(CLOCK_MINUTE) + spread - 1) / spread;
    return (struct pace){interval, burst * interval};
}

/* No start spends more than a minute, so what is much further ahead was set by a wrong clock. */
static int64_t spent_ahead(const struct txn *txn, const struct turn_queue *queue)
{
    const int64_t ahead = queue->spent_until - MICROS(txn->now);
    return ahead < 0 || ahead > MICROS(2 * CLOCK_MINUTE) ? 0 : ahead;
}

static int64_t starts_left(const struct txn *txn, const struct turn_queue *queue)
{
    if (!queue->limits.starts_per_minute)
        return INT64_MAX;
    const struct pace pace = pace_of(queue);
    return (pace.credit - spent_ahead(txn, queue)) / pace.interval;
}

static int64_t next_start_by_rate(const struct txn *txn, const struct turn_queue *queue)
{
    if (starts_left(txn, queue) > 0)
        return 0;
    const struct pace pace = pace_of(queue);
    return (queue->spent_until + pace.interval - pace.credit + MICROS(1) - 1) / MICROS(1);
}

static int64_t places_left(const struct turn_queue *queue)
{
    return queue->limits.running ? queue->limits.running - queue->running : INT64_MAX;
}

static int64_t places_left_in(struct txn *txn, const struct turn_queue *queue, const char *group)
{
    const int64_t most = queue->limits.running_per_group;
    return most ? most - turn_group_find(txn, queue->workspace, queue->name, group).running
                : INT64_MAX;
}

int64_t limit_room(const struct txn *txn, const struct turn_queue *queue)
{
    if (turn_queue_paused_until(txn, queue))
        return 0;
    return smaller(places_left(queue), starts_left(txn, queue));
}

int64_t limit_room_of_ungrouped(struct txn *txn, const struct turn_queue *queue)
{
    return places_left_in(txn, queue, NULL);
}

int64_t limit_next_start(const struct txn *txn, const struct turn_queue *queue)
{
    const int64_t pause = turn_queue_paused_until(txn, queue);
    const int64_t rate = next_start_by_rate(txn, queue);
    return pause > rate ? pause : rate;
}

static struct limit_block first_block(const struct txn *txn, const struct turn_queue *queue,
                                      bool group_is_full)
{
    const int64_t paused_until = turn_queue_paused_until(txn, queue);
    if (paused_until)
        return (struct limit_block){LIMIT_PAUSED, paused_until};
    if (places_left(queue) <= 0)
        return (struct limit_block){.reason = LIMIT_QUEUE};
    if (group_is_full)
        return (struct limit_block){.reason = LIMIT_GROUP};
    const int64_t next_start = next_start_by_rate(txn, queue);
    return (struct limit_block){next_start ? LIMIT_RATE : LIMIT_NONE, next_start};
}

struct limit_block limit_on_group(struct txn *txn, const struct turn_queue *queue,
                                  const char *group)
{
    return first_block(txn, queue, places_left_in(txn, queue, group) <= 0);
}

static bool only_full_groups_wait(struct txn *txn, const struct turn_queue *queue)
{
    if (!queue->limits.running_per_group)
        return false;
    if (turn_group_front(txn, queue).group)
        return false;
    if (lane_list_ready_ungrouped(txn, queue->workspace, queue->name, 1).count > 0)
        return limit_room_of_ungrouped(txn, queue) <= 0;
    return turn_group_any_held_back(txn, queue);
}

struct limit_block limit_on_queue(struct txn *txn, const struct turn_queue *queue)
{
    return first_block(txn, queue, only_full_groups_wait(txn, queue));
}

void limit_count_starts(struct txn *txn, struct turn_queue *queue, int64_t starts)
{
    if (!queue->limits.starts_per_minute || starts == 0)
        return;
    queue->spent_until =
        MICROS(txn->now) + spent_ahead(txn, queue) + starts * pace_of(queue).interval;
    turn_queue_mark(txn, queue);
}

/* Turns with no group that began while nothing limited them count from now on. */
static void count_earlier_holds(struct txn *txn, const struct turn_queue *queue)
{
    const struct store_ids holders = lane_list_uncounted_holders(txn, queue->workspace);
    struct item turn;
    for (size_t i = 0; i < holders.count; i++) {
        if (item_get(txn, holders.at[i], &turn) && strcmp(turn.queue, queue->name) == 0)
            lane_count_hold(txn, turn.lane, turn.queue, turn.group);
    }
}

static int64_t changed_to(int64_t wanted, int64_t present)
{
    return wanted < 0 ? present : wanted;
}

void limit_set(struct txn *txn, int64_t workspace, const char *name,
               const struct turn_queue_limits *wanted)
{
    const struct turn_queue before = turn_queue_get(txn, workspace, name);
    const struct turn_queue_limits limits = {
        changed_to(wanted->running, before.limits.running),
        changed_to(wanted->running_per_group, before.limits.running_per_group),
        changed_to(wanted->starts_per_minute, before.limits.starts_per_minute),
    };
    if (memcmp(&limits, &before.limits, sizeof limits) == 0)
        return;
    struct turn_queue *queue = turn_queue_open(txn, workspace, name);
    queue->limits = limits;
    /* A higher rate does not wait out the long interval of the lower one. */
    queue->spent_until = limits.starts_per_minute
                             ? smaller(queue->spent_until, MICROS(txn->now) + pace_of(queue).credit)
                             : 0;
    turn_queue_mark(txn, queue);
    if (limits.running_per_group != before.limits.running_per_group)
        turn_group_judge_all(txn, queue);
    if (turn_queue_limits_running(queue) && !turn_queue_limits_running(&before))
        count_earlier_holds(txn, queue);
    event_append(
        txn,
        (struct event){.workspace = workspace, .type = EVENT_QUEUE_LIMITS_CHANGED, .queue = name});
}
