#include "promises/history/history.h"

#include <stdlib.h>
#include <string.h>

#include "support/sql.h"

static const char *const lane_names[HISTORY_LANES] = {
    "task:a", "task:b", "task:c", "run:a",  "run:b",  "run:c",  "team:all", "team:live",
    "chat-a", "chat-b", "chat-c", "chat-d", "chat-e", "chat-f", "chat-g",   "chat-h",
};

const char *history_lane_name(int lane)
{
    return lane_names[lane];
}

int history_lane_named(const char *name)
{
    for (int lane = 0; lane < HISTORY_LANES; lane++) {
        if (strcmp(lane_names[lane], name) == 0)
            return lane;
    }
    unit_fail(UNIT_HERE, "nothing was ever sent to %s", name);
}

int64_t history_item_at(const char *document, const char *path)
{
    const char *id = json_text(document, path);
    const int64_t message = id_parse(ID_MESSAGE, id);
    return message ? message : id_parse(ID_TURN, id);
}

static int by_item(const void *a, const void *b)
{
    const struct history_row *first = a, *second = b;
    return (first->item > second->item) - (first->item < second->item);
}

size_t history_place(const struct history *history, int64_t item)
{
    const struct history_row key = {.item = item};
    const struct history_row *row =
        bsearch(&key, history->rows.at, history->rows.count, sizeof key, by_item);
    return row ? (size_t)(row - history->rows.at) : 0;
}

int64_t history_random(int64_t limit)
{
    return id_random() / 2 % limit;
}

static unsigned members_at(const char *message, const char *field)
{
    const char *list = json_at(message, field);
    unsigned members = 0;
    for (int i = 0; list && i < HISTORY_MEMBERS; i++) {
        if (strstr(list, lane_names[HISTORY_FIRST_MEMBER + i]))
            members |= 1U << i;
    }
    return members;
}

static void note_row(struct history *history, int lane, const char *item)
{
    const char *state = json_text(item, "state");
    struct history_row *row = ARENA_PUSH(&history->arena, &history->rows);
    *row = (struct history_row){
        .item = history_item_at(item, "id"),
        .exists = true,
        .finished = strcmp(state, history_is_conversation(lane) ? "completed" : "handled") == 0,
        .lane = lane,
        .send = (size_t)json_int(item, "payload"),
        .original = history_is_member(lane) ? history_item_at(item, "originalId") : 0,
    };
    assert_in_range(row->send, 0, history->sends.count - 1);
    if (history_is_team(lane)) {
        row->reached = members_at(item, "reached");
        row->missed = members_at(item, "missed");
    }
}

static void read_lane(struct history *history, struct caller agent, int lane)
{
    const bool turns = history_is_conversation(lane);
    for (struct id_text after = {""};; scratch_reset()) {
        const char *list = turns ? scratch_text("/v1/conversations/%s/turns?", lane_names[lane])
                                 : scratch_text("/v1/messages?address=%s&", lane_names[lane]);
        const char *page = assert_status(
            http_get(agent, "%slimit=500%s%s", list, *after.text ? "&after=" : "", after.text),
            200);
        const struct json_items items = json_items(page, turns ? "turns" : "messages");
        for (size_t i = 0; i < items.count; i++)
            note_row(history, lane, items.at[i]);
        if (!json_at(page, "next"))
            return;
        after = id_format(turns ? ID_TURN : ID_MESSAGE, history_item_at(page, "next"));
    }
}

static void read_log(struct history *history, const struct stack *stack, enum history_view view)
{
    const char *events =
        sql_run(stack,
                "SELECT %s(seq || ' ' || at, ' ') FROM (SELECT seq, at FROM audit_events "
                "WHERE workspace_id = %d AND type LIKE '%%.%%' %s ORDER BY seq) AS events",
                stack->store_url ? "string_agg" : "group_concat", HISTORY_WORKSPACE,
                view == HISTORY_NARROW_VIEW ? "AND lane LIKE 'run:%'" : "");
    assert_non_null(events);
    for (char *end; *events; events = end) {
        struct history_event *event = ARENA_PUSH(&history->arena, &history->logged[view]);
        event->seq = strtoll(events, &end, 10);
        event->at = strtoll(end, &end, 10);
    }
}

void history_read_store(struct history *history, const struct stack *stack)
{
    (void)ARENA_PUSH(&history->arena, &history->rows);
    for (int lane = 0; lane < HISTORY_LANES; lane++)
        read_lane(history, stack->agent, lane);
    qsort(history->rows.at, history->rows.count, sizeof *history->rows.at, by_item);
    for (enum history_view view = 0; view < HISTORY_VIEWS; view++)
        read_log(history, stack, view);
}
