/* What operators, the sweeper and the clock do. */
#include "operations/admin.h"
#include "promises/model/draw.h"
#include "promises/model/operations.h"
#include "promises/model/rules.h"
#include "promises/model/story.h"
#include "upkeep/sweep.h"

/* The API leaves open when a parent that waits is given more time, so this has it done at once. */
static void look_at_parents(struct run *run)
{
    WORLD_EACH (&run->world, parent) {
        if (!children_outlast_expiry(&run->world, parent))
            continue;
        run->reach->parents_past_expiry++;
        run->world.space = parent->space;
        const struct id_text id = id_format(ID_TURN, parent->id);
        struct items_view view;
        struct world *world =
            run_job(run, &turns_get, &(struct turns_get_request){id.text, -1}, &view);
        run_judge(run, leases_rule_show(world, parent->id, true, &view));
        run_commit(run);
    }
}

static void pass_time(struct run *run, int64_t duration)
{
    run_commit(run);
    run->world.now = run->rig.now += duration;
    look_at_parents(run);
    turns_note_readiness(&run->world);
}

static void tick(struct run *run)
{
    pass_time(run, draw_time("by", 100, dice_chance(80) ? 2 : 8));
}

static void step_sweep(struct run *run)
{
    run->rig.call = run->sweep;
    run_job(run, &sweep_stride, &(struct call_nothing){0}, &(struct call_nothing){0});
    run_judge(run, RESULT_OK);
    run->sweep = run->rig.call;
    run->rig.call.again = false;
}

static void sweep(struct run *run)
{
    const int64_t cancelled = run->world.totals.of[COUNTER_CANCELLED];
    run->sweep.again = false;
    do {
        step_sweep(run);
        if (!run->rig.txn.writing)
            run_commit(run);
    } while (run->sweep.again);
    /* A turn's purge cancels its mail. What waited behind that in a team is for the next sweep. */
    if (run->world.totals.of[COUNTER_CANCELLED] == cancelled)
        admin_check_swept(&run->world);
}

/* Across a retention window, or exactly to its end. No sweep lasts that long. */
static void leap(struct run *run)
{
    const int days = draw_flag("month", 40) ? 30 : 1;
    pass_time(run, days * CLOCK_DAY - draw_time("less", 30, 4));
    run->sweep.again = false;
    if (dice_chance(60))
        sweep(run);
}

static struct admin_request here(const struct run *run)
{
    return (struct admin_request){.workspace = world_space_names[run->world.space]};
}

static void set_retention(struct run *run)
{
    struct admin_request request = here(run);
    request.retention_days = draw_number("days", 3);
    request.max_bytes = -1;
    request.conversation_days = draw_number("conversation-days+1", 4) - 1;
    struct world *world = run_job(run, &admin_put_workspace, &request, &(struct workspace){0});
    struct world_space *space = &world->spaces[world->space];
    if (request.retention_days || request.conversation_days < 0)
        space->window = (request.retention_days ? request.retention_days : 30) * CLOCK_DAY;
    if (request.conversation_days >= 0)
        space->conversation_window = request.conversation_days * CLOCK_DAY;
    run_judge(run, RESULT_OK);
}

static void set_ceiling(struct run *run)
{
    const int lane = draw_lane("at", 0, WORLD_FIRST_CONVERSATION);
    struct admin_request request = here(run);
    request.address = world_lane_names[lane];
    request.max_queued = draw_number("ceiling+1", 10) - 1;
    struct world *world = run_job(run, &admin_set_ceiling, &request, &(struct mailboxes_view){0});
    world_lane(world, lane)->ceiling = request.max_queued < 0 ? WORLD_CEILING : request.max_queued;
    run_judge(run, RESULT_OK);
}

static void empty_mailbox(struct run *run)
{
    const int lane = draw_lane("at", 0, WORLD_FIRST_CONVERSATION);
    struct admin_request request = here(run);
    request.address = world_lane_names[lane];
    struct admin_count cancelled;
    struct world *world = run_job(run, &admin_empty_mailbox, &request, &cancelled);
    run_judge(run, admin_rule_empty(world, lane, cancelled.count));
}

static void pause_queue(struct run *run)
{
    struct queues_request request = {.workspace = here(run).workspace, .limits = {-1, -1, -1}};
    request.queue = world_queue_names[draw_flag("slow", 40)];
    request.paused = draw_flag("paused", 20);
    struct queues_view view;
    struct world *world = run_job(run, &queues_put_as_admin, &request, &view);
    run_judge(run, limits_rule_put(world, &request, &view));
}

static void set_freeze(struct run *run)
{
    const struct admin_request request = {.frozen = draw_flag("frozen", 6)};
    run_job(run, &admin_set_freeze, &request, &(struct freeze){0})->frozen = request.frozen;
    run_judge(run, RESULT_OK);
}

static void act_on_entry(struct run *run)
{
    const bool replays = draw_flag("replay", 75), fresh = draw_flag("fresh", 30);
    const int64_t entry = run->world.last_entry - draw_number("from-newest", 4);
    const struct id_text id = id_format(ID_DEAD_LETTER, entry);
    struct world *world =
        run_job(run, replays ? &dead_letters_replay : &dead_letters_discard,
                &(struct dead_letters_request){id.text, fresh}, &(struct dead_letters_view){0});
    run_judge(run,
              replays ? admin_rule_replay(world, entry, fresh) : admin_rule_discard(world, entry));
}

static struct dead_letters_query draw_filter(const struct run *run)
{
    struct dead_letters_query query = {.source = (enum dead_letter_source)draw_number("source", 3)};
    if (draw_flag("here", 50))
        query.workspace = here(run).workspace;
    if (dice_chance(30))
        query.conversation = world_lane_names[draw_lane("of", 0, WORLD_LANES)];
    return query;
}

static void act_on_entries(struct run *run)
{
    const bool replays = draw_flag("replay", 70);
    struct dead_letters_query query = draw_filter(run);
    query.fresh = draw_flag("fresh", 30);
    struct admin_count done;
    struct world *world =
        run_job(run, replays ? &dead_letters_replay_all : &dead_letters_discard_all, &query, &done);
    int64_t count = 0;
    WORLD_EACH (world, item) {
        if (!admin_matches(&query, item))
            continue;
        count++;
        if (replays)
            admin_rule_replay(world, item->entry, query.fresh);
        else
            admin_rule_discard(world, item->entry);
    }
    AGREE(done.count, count);
    run_judge(run, RESULT_OK);
}

static void list_entries(struct run *run)
{
    const struct dead_letters_query query = draw_filter(run);
    struct dead_letters_part part;
    struct world *world = run_job(run, &dead_letters_list, &query, &part);
    size_t count = 0;
    for (const struct world_item *item = admin_next_entry(world, &query, 0); item;
         item = admin_next_entry(world, &query, item->entry)) {
        REQUIRE(count < part.count);
        AGREE(part.at[count++].entry.item.id, item->id);
    }
    AGREE(part.count, count);
    run_judge(run, RESULT_OK);
}

static void get_status(struct run *run)
{
    run_commit(run); /* counters are written when a transaction ends */
    struct admin_status status;
    struct world *world = run_job(run, &admin_get_status, &(struct call_nothing){0}, &status);
    int64_t depths[WORLD_QUEUES] = {0};
    for (size_t i = 0; i < status.queues.count; i++)
        depths[world_queue_named(status.queues.at[i].name)] = status.queues.at[i].depth;
    WORLD_EACH (world, item)
        depths[item->queue] -= item->kind == ITEM_TURN && world_is_open(item->state);
    REQUIRE(depths[0] == 0 && depths[1] == 0);
    const int64_t *totals = world->totals.of;
    AGREE(status.processed, totals[COUNTER_TURNS_COMPLETED] + totals[COUNTER_TURNS_DEAD]);
    run_judge(run, RESULT_OK);
}

const struct action operations_of_operators[] = {
    {"tick", 16, tick},
    {"leap", 1, leap},
    {"sweep", 1, sweep},
    {"sweep-step", 6, step_sweep},
    {"retention", 1, set_retention},
    {"ceiling", 2, set_ceiling},
    {"empty", 1, empty_mailbox},
    {"pause", 2, pause_queue},
    {"freeze", 4, set_freeze},
    {"dead-letter", 5, act_on_entry},
    {"dead-letters", 1, act_on_entries},
    {"list-dead-letters", 1, list_entries},
    {"status", 1, get_status},
    {0},
};
