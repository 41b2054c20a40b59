#include "task/task.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/bounds.h"
#include "queue/journal/suspension.h"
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

/* NULL if it is missing. */
static struct task *find(struct txn *txn, int64_t turn)
{
    struct task *task = record_get(txn->store, &tasks, RECORD_ID(turn));
    if (task && task->state <= TASK_INPUT_REQUIRED)
        return task;
    store_damaged(txn->store, "the task of item %" PRId64 " is missing, or in no known state",
                  turn);
    return NULL;
}

struct task task_get(struct txn *txn, int64_t turn)
{
    task_settle(txn);
    const struct task *task = find(txn, turn);
    return task ? *task : (struct task){0};
}

void task_add_message(struct txn *txn, struct item *turn, struct task_message message)
{
    journal_append(txn, turn,
                   (struct journal_entry){.kind = ENTRY_ENVELOPE,
                                          .number = message.number,
                                          .for_client = message.for_client,
                                          .body = message.json});
}

/* A task that waits only for a time, or for someone other than its caller, is still working. */
static bool asks_caller(const struct item *turn, const struct step *suspension)
{
    const bool only_sleeps =
        suspension->timeout_at && !suspension->prompt.data && suspension->choices.count == 0;
    return suspension->for_client || !(turn->client || suspension->question || only_sleeps ||
                                       suspension->type == STEP_CHILDREN);
}

static void keep_up(struct txn *txn, struct task *task, struct item *turn)
{
    static const enum task_state states[ITEM_STATE_COUNT] = {
        [ITEM_QUEUED] = TASK_SUBMITTED,   [ITEM_LEASED] = TASK_WORKING,
        [ITEM_DONE] = TASK_COMPLETED,     [ITEM_EXPIRED] = TASK_FAILED,
        [ITEM_CANCELLED] = TASK_CANCELED, [ITEM_DEAD] = TASK_FAILED};
    record_change(txn->store, task);
    if (task_has_ended(task->state)) {
        task->replayed |= item_is_open(turn);
        return;
    }
    const struct step suspension = turn->suspended ? suspension_of(txn, turn) : (struct step){0};
    const enum task_state state = !turn->suspended                 ? states[turn->state]
                                  : asks_caller(turn, &suspension) ? TASK_INPUT_REQUIRED
                                                                   : TASK_WORKING;
    if (state == task->state)
        return;
    task->state = state;
    task->updated_at = txn->now;
    if (state == TASK_INPUT_REQUIRED && suspension.prompt.data)
        task_add_message(txn, turn,
                         (struct task_message){task_number_of_prompt(turn->suspensions),
                                               suspension.prompt, suspension.for_client});
}

void task_settle(struct txn *txn)
{
    for (size_t i = 0; i < txn->moved.count; i++) {
        const int64_t id = txn->moved.at[i];
        struct item turn;
        const bool is_stored = item_get(txn, id, &turn);
        struct task *task =
            is_stored ? find(txn, id) : record_get(txn->store, &tasks, RECORD_ID(id));
        if (task && is_stored)
            keep_up(txn, task, &turn);
        else if (task)
            txn_delete(txn, task->workspace, USAGE_ROW, &sql_task_delete,
                       ARGS(ARG_INT("turn", id)));
    }
    txn->moved.count = 0;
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
