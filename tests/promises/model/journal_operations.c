/* What a runner adds to a turn's journal, and what others read of it. */
#include <stdio.h>

#include "promises/model/draw.h"
#include "promises/model/operations.h"
#include "promises/model/story.h"

enum {
    MOST_VALUES = 3
};

/* Room for a write's parts. */
struct write {
    struct id_text receipt;
    struct bytes values[MOST_VALUES];
    char texts[MOST_VALUES][8];
};

static struct streaming_write_request draw_write(struct run *run, struct write *room, bool of_items)
{
    const struct id_receipt drawn = draw_turn_receipt(run);
    const struct world_item *turn = world_item(&run->world, drawn.item);
    const struct world_writes *writes = !turn      ? &(struct world_writes){0}
                                        : of_items ? &turn->items
                                                   : &turn->journal.chunks;
    room->receipt = id_format_receipt(drawn);
    struct streaming_write_request request = {.receipt = room->receipt.text,
                                              .values.at = room->values};
    const int count = of_items && dice_chance(60) ? 1 : draw_number("values", MOST_VALUES + 1);
    while ((int)request.values.count < count &&
           writes->count + (int)request.values.count < WORLD_MOST_CHUNKS) {
        char *text = room->texts[request.values.count];
        snprintf(text, sizeof *room->texts, "%d", ++run->world.last_chunk);
        story_tell(" %s", text);
        room->values[request.values.count++] = bytes_of(text);
    }
    request.offset = dice_chance(30) ? draw_number("offset", writes->offset + 2) : -1;
    request.step = draw_step_name(40);
    return request;
}

static void write_output(struct run *run)
{
    struct write room;
    const struct streaming_write_request request = draw_write(run, &room, false);
    struct streaming_written reply;
    struct world *world = run_job(run, &streaming_write, &request, &reply);
    const enum result right = output_rule_write(world, &request, &reply);
    if (right == RESULT_CANCELLED)
        journal_renew(&run->world, world_item(&run->world, id_parse_receipt(request.receipt).item));
    run_judge(run, right);
}

static void append(struct run *run)
{
    struct write room;
    struct transcripts_request request = {.write = draw_write(run, &room, true)};
    request.summary = draw_flag("summary", 25);
    struct streaming_written reply;
    struct world *world = run_job(run, &transcripts_append, &request, &reply);
    run_judge(run, transcripts_rule_append(world, &request, &reply));
}

static void record_step(struct run *run)
{
    const struct id_text receipt = id_format_receipt(draw_turn_receipt(run));
    struct steps_request request = {.receipt = receipt.text, .name = draw_step_name(100)};
    request.withdraw = draw_flag("withdraw", 25);
    request.result = draw_tag("result", request.withdraw ? 5 : 80, 9);
    request.usage = draw_usage(request.withdraw ? 5 : 40);
    struct steps_recorded reply;
    struct world *world = run_job(run, &steps_record, &request, &reply);
    run->reach->steps_after_stop += reply.cancelled;
    run_judge(run, journal_rule_record(world, &request, &reply));
}

static void submit_child(struct run *run)
{
    const struct id_text receipt = id_format_receipt(draw_turn_receipt(run));
    struct steps_child_request request = {.receipt = receipt.text, .name = draw_step_name(100)};
    const int lane = draw_lane("in", WORLD_FIRST_CONVERSATION, WORLD_LANES);
    struct conversation_turn *turn = &request.turn;
    turn->conversation = world_lane_names[lane];
    turn->queue = dice_chance(15) ? world_queue_names[draw_flag("slow", 50)] : NULL;
    turn->payload = draw_tag("payload", 100, 9);
    turn->max_retries = draw_flag("no-retries", 50) ? 0 : -1;
    turn->ttl = draw_time("ttl", 15, 12);
    turn->reply_to = draw_address("replyTo", 15);
    turn->if_busy = draw_flag("interrupt", 50) ? CONVERSATION_INTERRUPT : CONVERSATION_QUEUE;
    struct turns_submitted reply;
    struct world *world = run_job(run, &steps_submit_child, &request, &reply);
    run_judge(run, children_rule_submit(world, lane, &request, &reply));
    if (run->world.observed == RESULT_OK && draw_flag("and-waits", 50))
        operations_suspend(run, id_parse_receipt(receipt.text));
}

static void list_journal(struct run *run)
{
    const int64_t id = draw_item(run, ITEM_TURN);
    const struct id_text text = id_format(ID_TURN, id);
    const struct steps_query query = {text.text,
                                      {.page.limit = WORLD_MOST_ITEMS, .payloads = true}};
    struct steps_page steps;
    struct world *world = run_job(run, &steps_list, &query, &steps);
    run_judge(run, journal_rule_list(world, id, &steps));
    struct items_page children;
    world = run_job(run, &steps_list_children, &query, &children);
    run_judge(run, children_rule_list(world, id, &children));
}

static void read_transcript(struct run *run)
{
    const int64_t id = dice_chance(60) ? draw_item(run, ITEM_TURN) : 0;
    const struct world_item *turn = world_item(&run->world, id);
    const int lane = turn && turn->kind == ITEM_TURN && dice_chance(95)
                         ? turn->lane
                         : draw_lane("of", WORLD_FIRST_CONVERSATION, WORLD_LANES);
    const struct id_text before = id_format(ID_TURN, id);
    struct transcripts_query query = {world_lane_names[lane], id ? before.text : NULL,
                                      .all = draw_flag("all", 40)};
    query.order = draw_flag("newest", 40) ? ITEMS_NEWEST_FIRST : ITEMS_OLDEST_FIRST;
    query.page.limit = 2 + draw_number("limit-2", 20);
    struct transcripts_reading reading = {0};
    for (struct id_text after;; query.page.after = after.text) {
        struct transcript_page page = {0};
        struct world *world = run_job(run, &transcripts_read, &query, &page);
        for (const struct transcript_item *item = page.at; item != page.at + page.count; item++) {
            REQUIRE(reading.count < TRANSCRIPTS_MOST_ITEMS);
            reading.at[reading.count++] =
                (struct transcripts_seen){world_tag_of(item->value), item->turn, item->is_summary};
            run->reach->summaries += item->is_summary;
        }
        run_judge(run, transcripts_rule_read(world, lane, &query,
                                             page.next || world->observed != RESULT_OK ? NULL
                                                                                       : &reading));
        if (!page.next)
            return;
        after = id_format(ID_ENTRY, page.next);
    }
}

const struct action operations_on_journals[] = {
    {"output", 10, write_output},
    {"append", 5, append},
    {"step", 6, record_step},
    {"child", 6, submit_child},
    {"list-journal", 2, list_journal},
    {"transcript", 5, read_transcript},
    {0},
};
