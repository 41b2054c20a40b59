#include "task/task.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/bounds.h"
#include "store/record.h"
#include "task/task.sql.h"

enum {
    HISTORY_BYTES = 2 * BOUNDS_PAYLOAD_BYTES /* the official client takes events of up to 4 MiB */
};

/* clang-format off */
#define COLUMN(member, name) RECORD_COLUMN(task, member, name, 0)
static const struct record_table tasks = RECORD_TABLE(task, "tasks", RECORD_ROWS,
    COLUMN(turn, "item_id"),
    COLUMN(workspace, "workspace_id"),
    COLUMN(queue, "queue"),
    COLUMN(conversation, "conversation"),
    COLUMN(state, "state"),
    COLUMN(updated_at, "updated_at"),
    COLUMN(replayed, "replayed"),
);
/* clang-format on */

int64_t task_bytes(const char *conversation)
{
    return USAGE_ROW + 2 * (int64_t)bytes_of(conversation).size;
}

void task_insert(struct txn *txn, const struct task *task)
{
    record_insert(txn->store, &tasks, task);
    txn_charge(txn, task->workspace, task_bytes(task->conversation));
}

struct task task_get(struct txn *txn, int64_t turn)
{
    const struct task *task = record_get(txn->store, &tasks, RECORD_ID(turn));
    if (task && task->state <= TASK_INPUT_REQUIRED)
        return *task;
    store_damaged(txn->store, "the task of item %" PRId64 " is missing, or in no known state",
                  turn);
    return (struct task){0};
}

bool task_move(struct txn *txn, int64_t turn, enum task_state state)
{
    return store_change(
               txn->store, &sql_task_move,
               ARGS(ARG_INT("state", state), ARG_INT("now", txn->now), ARG_INT("turn", turn))) > 0;
}

void task_note_replay(struct txn *txn, int64_t turn)
{
    store_run(txn->store, &sql_task_note_replay, ARGS(ARG_INT("turn", turn)));
}

void task_add_message(struct txn *txn, int64_t workspace, int64_t turn, struct task_message message)
{
    store_run(txn->store, &sql_task_add_message,
              ARGS(ARG_INT("turn", turn), ARG_INT("number", message.number),
                   ARG_BYTES("body", message.json), ARG_INT("for_client", message.for_client)));
    txn_charge(txn, workspace, USAGE_SMALL_ROW + (int64_t)message.json.size);
}

struct task_history task_history(struct txn *txn, int64_t turn, int64_t most, bool for_client)
{
    struct task_history history = {0};
    STORE_EACH (
        txn->store, &sql_task_history,
        ARGS(ARG_INT("turn", turn), ARG_INT("for_client", for_client), ARG_INT("limit", most))) {
        struct task_message message = {.number = store_int(txn->store, "number")};
        message.json = store_bytes(txn->store, txn->arena, "body");
        if (history.bytes + message.json.size > HISTORY_BYTES)
            break;
        history.bytes += message.json.size;
        *ARENA_PUSH(txn->arena, &history) = message;
    }
    return history;
}

struct bytes task_message(struct txn *txn, int64_t turn, int64_t number)
{
    if (!store_first(txn->store, &sql_task_message,
                     ARGS(ARG_INT("turn", turn), ARG_INT("number", number))))
        return (struct bytes){0};
    return store_bytes(txn->store, txn->arena, "body");
}

static int compare_places(const void *one, const void *other)
{
    const struct task_place *a = one, *b = other;
    if (a->updated_at != b->updated_at)
        return a->updated_at > b->updated_at ? -1 : 1;
    return (a->turn < b->turn) - (a->turn > b->turn);
}

static void add_places(struct txn *txn, const struct store_sql *sql, const struct store_arg *args,
                       struct task_listing *listing)
{
    STORE_EACH (txn->store, sql, args) {
        struct task_place *place = ARENA_PUSH(txn->arena, listing);
        place->updated_at = store_int(txn->store, "updated_at");
        place->turn = store_int(txn->store, "item_id");
    }
}

#define FILTER(query)                                                            \
    ARG_INT("workspace", (query)->workspace), ARG_TEXT("queue", (query)->queue), \
        ARG_INT("state", (query)->state), ARG_INT("since", (query)->since)
#define PAGE(query)                                                                         \
    ARG_INT("updated_at", (query)->after.updated_at), ARG_INT("turn", (query)->after.turn), \
        ARG_INT("limit", (query)->limit)
#define RANGE(range) ARG_TEXT("from", (range)->from), ARG_TEXT("to", (range)->to)

void task_list(struct txn *txn, const struct task_query *query,
               const struct name_range *conversations, struct task_listing *listing)
{
    if (conversations) {
        add_places(txn, &sql_task_list_in_range,
                   ARGS(FILTER(query), RANGE(conversations), PAGE(query)), listing);
        listing->total += store_number(txn->store, &sql_task_count_in_range,
                                       ARGS(FILTER(query), RANGE(conversations)));
    } else {
        add_places(txn, &sql_task_list_of_queue, ARGS(FILTER(query), PAGE(query)), listing);
        listing->total += store_number(txn->store, &sql_task_count_of_queue, ARGS(FILTER(query)));
    }
    if (listing->count > 0)
        qsort(listing->at, listing->count, sizeof *listing->at, compare_places);
    if ((int64_t)listing->count > query->limit)
        listing->count = (size_t)query->limit;
}

void task_erase_messages(struct txn *txn, int64_t workspace, int64_t turn)
{
    if (txn_delete(txn, workspace, USAGE_SMALL_ROW, &sql_task_erase_messages,
                   ARGS(ARG_INT("turn", turn))) > 0)
        txn_note_erasure(txn);
}

void task_delete(struct txn *txn, int64_t workspace, int64_t turn)
{
    task_erase_messages(txn, workspace, turn);
    txn_delete(txn, workspace, USAGE_ROW, &sql_task_delete, ARGS(ARG_INT("turn", turn)));
}
