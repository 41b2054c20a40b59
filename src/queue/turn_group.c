#include "queue/turn_group.h"

#include <inttypes.h>

#include "queue/turn_group.sql.h"
#include "store/record.h"

enum {
    SAVE = RECORD_SET_1
};

/* clang-format off */
#define COLUMN(member, name, options) RECORD_COLUMN(turn_group, member, name, options)
static const struct record_table groups = RECORD_TABLE(turn_group, "turn_groups", RECORD_ROWS,
    COLUMN(id, "id", 0),
    COLUMN(workspace, "workspace_id", 0),
    COLUMN(queue, "queue", 0),
    COLUMN(name, "name", 0),
    COLUMN(ready, "ready", SAVE),
    COLUMN(running, "running", SAVE),
    COLUMN(rank, "rank", RECORD_NULLABLE | SAVE),
    COLUMN(is_full, "is_full", SAVE),
);
/* clang-format on */

struct turn_group turn_group_get(struct txn *txn, int64_t id)
{
    const struct turn_group *group = record_get(txn->store, &groups, RECORD_ID(id));
    if (group)
        return *group;
    store_damaged(txn->store, "group %" PRId64 " is missing", id);
    return (struct turn_group){.queue = "", .name = ""};
}

struct turn_group turn_group_find(struct txn *txn, int64_t workspace, const char *queue,
                                  const char *name)
{
    struct store *row = txn->store;
    struct turn_group group = {.workspace = workspace, .queue = queue, .name = name ? name : ""};
    if (store_first(row, &sql_group_find,
                    ARGS(ARG_INT("workspace", workspace), ARG_TEXT("queue", queue),
                         ARG_TEXT("name", group.name)))) {
        group.id = store_int(row, "id");
        group.ready = store_int(row, "ready");
        group.running = store_int(row, "running");
        group.rank = store_int(row, "rank");
        group.is_full = store_int(row, "is_full");
    }
    return group;
}

static void save(struct txn *txn, struct turn_group *group)
{
    struct turn_group *row;
    if (!group->id) {
        group->id = txn_next(txn, COUNTER_LAST_GROUP);
        record_insert(txn->store, &groups, group);
    } else if (group->ready + group->running == 0) {
        store_run(txn->store, &sql_group_delete, ARGS(ARG_INT("id", group->id)));
    } else if ((row = record_get(txn->store, &groups, RECORD_ID(group->id)))) {
        *row = *group;
        record_change(txn->store, row);
    }
}

void turn_group_count(struct txn *txn, struct turn_group *group, int ready, int running)
{
    struct turn_queue *queue = turn_queue_open(txn, group->workspace, group->queue);
    queue->has_groups |= group->name[0] != '\0';
    queue->running += running;
    turn_queue_mark(txn, queue);

    const int64_t most = queue->limits.running_per_group;
    group->ready += ready;
    group->running += running;
    group->is_full = most && group->running >= most;
    if (group->ready == 0)
        group->rank = 0;
    else if (!group->rank || running > 0)
        group->rank = txn_next(txn, COUNTER_LAST_RANK);
    save(txn, group);
}

void turn_group_judge_all(struct txn *txn, const struct turn_queue *queue)
{
    store_run(txn->store, &sql_group_judge_all,
              ARGS(ARG_INT("workspace", queue->workspace), ARG_TEXT("queue", queue->name),
                   ARG_NONZERO("most", queue->limits.running_per_group)));
}

struct turn_group_front turn_group_front(struct txn *txn, const struct turn_queue *queue)
{
    struct store *row = txn->store;
    if (!queue->has_groups ||
        !store_first(row, &sql_group_front,
                     ARGS(ARG_INT("workspace", queue->workspace), ARG_TEXT("queue", queue->name))))
        return (struct turn_group_front){0};
    const struct turn_group_front front = {store_int(row, "id"), store_int(row, "rank"),
                                           store_int(row, "lane_id")};
    if (front.lane)
        return front;
    store_damaged(row, "group %" PRId64 " counts conversations that are not ready", front.group);
    return (struct turn_group_front){0};
}

bool turn_group_any_held_back(struct txn *txn, const struct turn_queue *queue)
{
    return queue->has_groups && queue->limits.running_per_group &&
           store_first(
               txn->store, &sql_group_any_held_back,
               ARGS(ARG_INT("workspace", queue->workspace), ARG_TEXT("queue", queue->name)));
}
