#include "coordinator/conversation.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "access/quota.h"
#include "access/token.h"
#include "base/bounds.h"
#include "base/clock.h"
#include "coordinator/conversation.sql.h"
#include "queue/lane_memory.h"
#include "queue/listing.h"
#include "queue/move.h"
#include "queue/overdue.h"
#include "store/record.h"
#include "task/task.h"

enum {
    EVENTS_OF_A_TURN = 3,    /* it is submitted, starts and ends */
    MOST_PASSED_OVER = 2000, /* by a page of the list: about a millisecond */
};

struct conversation_row {
    int64_t workspace;
    const char *name;
    int64_t lane;
};

/* clang-format off */
#define COLUMN(member, name, options) RECORD_COLUMN(conversation_row, member, name, options)
static const struct record_table conversations = RECORD_TABLE(conversation_row, "conversations", RECORD_ROWS,
    COLUMN(workspace, "workspace_id", 0),
    COLUMN(name, "name", RECORD_NAMED),
    COLUMN(lane, "lane_id", 0),
);
/* clang-format on */

void conversation_want(struct txn *txn, int64_t workspace, const char *name, struct bytes key)
{
    const struct conversation_row *row =
        record_want(txn->store, &conversations, RECORD_NAME(workspace, name));
    if (!row)
        return;
    lane_want(txn, row->lane);
    item_want_key(txn, row->lane, key);
}

struct lane *conversation_find(struct txn *txn, int64_t workspace, const char *name)
{
    const struct conversation_row *row =
        record_get(txn->store, &conversations, RECORD_NAME(workspace, name));
    return row ? lane_get(txn, row->lane) : NULL;
}

static struct lane *open_lane(struct txn *txn, int64_t workspace, const char *name)
{
    struct lane *lane = conversation_find(txn, workspace, name);
    if (lane)
        return lane;
    lane = lane_create(txn, workspace, name, true);
    record_insert(txn->store, &conversations,
                  &(struct conversation_row){workspace, name, lane->id});
    return lane;
}

static enum result refuse_queue(struct txn *txn, const struct conversation_turn *submitted,
                                const char *queue)
{
    if (!name_covered(&submitted->by->queues, queue))
        return txn_refuse(txn, RESULT_QUEUE_MISMATCH,
                          "conversation %s has unfinished turns that are not this token's; wait "
                          "for them to end",
                          submitted->conversation);
    return txn_refuse(txn, RESULT_QUEUE_MISMATCH,
                      "conversation %s has unfinished turns on queue %s; submit to that queue, "
                      "or wait for them to end",
                      submitted->conversation, queue);
}

static enum result judge(struct txn *txn, const struct lane *lane,
                         const struct conversation_turn *submitted)
{
    const struct settings *settings = txn->settings;
    if (!lane_is_empty(lane) && lane->queue && strcmp(lane->queue, submitted->queue) != 0)
        return refuse_queue(txn, submitted, lane->queue);
    if (lane->queued >= settings->coordinator_max_queued)
        return txn_refuse(txn, RESULT_OVER_CAPACITY,
                          "conversation %s has %" PRId64 " turns queued, which is "
                          "coordinator.max-queued; try again when one has run",
                          lane->name, lane->queued);
    const int64_t active = workspace_get(txn, lane->workspace).active_conversations;
    const bool would_be_first = !lane->active && lane->queued == lane->delayed;
    if (would_be_first && active >= settings->coordinator_max_active_conversations)
        return txn_refuse(txn, RESULT_OVER_CAPACITY,
                          "the workspace has %" PRId64
                          " conversations with a turn ready or running, which "
                          "is coordinator.max-active-conversations; try again when one finishes",
                          active);
    return RESULT_OK;
}

static enum result admit(struct txn *txn, struct lane *lane,
                         const struct conversation_turn *submitted)
{
    /* Also so that conversations whose retry fell due earlier get in line before this one. */
    overdue_queue(txn, lane->workspace, submitted->queue);
    if (judge(txn, lane, submitted) == RESULT_OK)
        return RESULT_OK;
    overdue_lane(txn, lane);
    overdue_expire_in_lane(txn, lane, 1);
    if (!lane->active)
        overdue_expire_turns(txn, lane->workspace);
    return judge(txn, lane, submitted);
}

struct turn_list {
    struct item *at;
    size_t count;
};

/* Those that are still unfinished once lapses and expiry are allowed for, oldest first. */
static struct turn_list unfinished_turns(struct txn *txn, const struct lane *lane)
{
    struct turn_list turns = {0};
    if (lane_is_empty(lane))
        return turns;
    struct listing open = {.states = 1U << ITEM_QUEUED | 1U << ITEM_LEASED,
                           .limit = (size_t)(lane->queued + lane->leased)};
    listing_add_lane(txn, &open, lane->id);
    struct item turn;
    for (size_t i = 0; i < open.ids.count && item_get(txn, open.ids.at[i], &turn); i++) {
        overdue_item(txn, &turn);
        if (item_is_open(&turn))
            *ARENA_PUSH(txn->arena, &turns) = turn;
    }
    return turns;
}

/* Refuses the draft, or cancels the turns before it. */
static enum result clear_the_way(struct txn *txn, struct item *draft,
                                 const struct conversation_turn *submitted)
{
    const struct turn_list turns = unfinished_turns(txn, draft->lane);
    for (size_t i = 0; i < turns.count; i++) {
        if (strcmp(turns.at[i].queue, draft->queue) != 0)
            return refuse_queue(txn, submitted, turns.at[i].queue);
    }
    for (size_t i = 0; i < turns.count; i++) {
        if (item_is_postponed(&turns.at[i]))
            continue;
        if (submitted->if_busy == CONVERSATION_REJECT)
            return txn_refuse(txn, RESULT_BUSY,
                              "conversation %s is busy with %s; submit again when that has ended",
                              draft->lane->name, item_id_text(&turns.at[i]).text);
        move_item(txn, &turns.at[i], MOVE_CANCEL, 0);
        *ARENA_PUSH(txn->arena, &draft->interrupted) =
            arena_printf(txn->arena, "%s", item_id_text(&turns.at[i]).text);
    }
    return RESULT_OK;
}

/* A cancelled turn counts for as long as it holds a runner, but for one that the draft itself has
 * to wait for. */
static int64_t turns_of_client(struct txn *txn, const struct item *draft)
{
    return item_count_open_of_client(txn, draft->client) +
           lane_count_held_for(txn, draft->client, draft->lane);
}

static enum result admit_client(struct txn *txn, const struct item *draft)
{
    const int64_t most = txn->settings->client_max_turns;
    if (turns_of_client(txn, draft) < most)
        return RESULT_OK;
    overdue_expire_turns(txn, draft->lane->workspace);
    if (turns_of_client(txn, draft) < most)
        return RESULT_OK;
    return txn_refuse(txn, RESULT_OVER_CAPACITY,
                      "this token has %" PRId64
                      " turns that are unfinished or still stopping, which "
                      "is client.max-turns; try again when one has ended",
                      most);
}

/* What a turn that runs once will have stored, besides what its runner writes. */
static int64_t cost_of(const struct item *draft, struct bytes payload)
{
    const char *name = draft->lane->name;
    const bool is_first = !draft->lane->queue;
    return (int64_t)payload.size + item_bytes(draft) + EVENTS_OF_A_TURN * item_event_bytes(draft) +
           (is_first ? lane_bytes(name) : 0) + (draft->watched ? task_bytes(name) : 0);
}

static struct item draft_of(struct txn *txn, const struct workspace *workspace,
                            const struct conversation_turn *submitted)
{
    const int64_t retries = submitted->max_retries >= 0 ? submitted->max_retries
                                                        : txn->settings->coordinator_max_retries;
    struct lane *lane = open_lane(txn, workspace->id, submitted->conversation);
    const int64_t deadline = submitted->ttl > 0 ? txn->now + submitted->ttl : 0;
    return (struct item){
        .lane = lane,
        .kind = ITEM_TURN,
        .max_attempts = retries + 1,
        .expires_at = clock_earlier(move_expiry_in_line(txn, workspace, lane), deadline),
        .deadline = deadline,
        .due_at = submitted->delay > 0 ? txn->now + submitted->delay : 0,
        .queue = submitted->queue,
        .group = submitted->group,
        .reply_to = submitted->reply_to,
        .key = submitted->key,
        .token = submitted->by->id,
        .client = submitted->by->role == TOKEN_CLIENT ? submitted->by->id : 0,
        .watched = submitted->is_task,
    };
}

static enum result check_repeat(struct txn *txn, const struct item *first, const struct item *draft,
                                const struct conversation_turn *submitted)
{
    /* Before the payloads are compared, or a guess at the first one could be confirmed. */
    if (!name_covered(&submitted->by->queues, first->queue))
        return txn_refuse_field(txn, RESULT_FORBIDDEN, "idempotencyKey",
                                "it was used on a queue that is not among this token's");
    if (item_is_repeat(txn, first, draft, submitted->payload))
        return RESULT_OK;
    return txn_refuse_field(txn, RESULT_IDEMPOTENCY_CONFLICT, "idempotencyKey",
                            "it was used for a turn with another payload; use a new "
                            "key for a new turn");
}

enum result conversation_submit(struct txn *txn, const struct workspace *workspace,
                                const struct conversation_turn *submitted, struct item *turn,
                                bool *duplicate)
{
    struct item draft = draft_of(txn, workspace, submitted);
    *duplicate = item_find_by_key(txn, &draft, turn);
    if (*duplicate)
        return check_repeat(txn, turn, &draft, submitted);

    enum result verdict = item_check_delay(txn, &draft, submitted->ttl);
    if (verdict == RESULT_OK && submitted->if_busy != CONVERSATION_QUEUE)
        verdict = clear_the_way(txn, &draft, submitted);
    if (verdict == RESULT_OK)
        verdict = admit(txn, draft.lane, submitted);
    if (verdict == RESULT_OK && draft.client)
        verdict = admit_client(txn, &draft);
    if (verdict == RESULT_OK)
        verdict = quota_admit(txn, workspace->id, submitted->payload.size);
    if (verdict == RESULT_OK && draft.client)
        verdict = token_spend(txn, submitted->by, cost_of(&draft, submitted->payload));
    if (verdict != RESULT_OK)
        return verdict;
    *turn = draft;
    move_enter(txn, turn, submitted->payload);
    return RESULT_OK;
}

/* A cursor that no id can be, for a place at a conversation that the caller may not see: "../", its
 * lane, "/", and the last id that it did see, to go on from if that lane is deleted meanwhile. */
#define UNSEEN "../"

static const char *name_at(struct txn *txn, int64_t workspace, const char *cursor,
                           const char **seen)
{
    *seen = cursor ? cursor : "";
    if (strncmp(*seen, UNSEEN, strlen(UNSEEN)) != 0)
        return cursor;
    char *end;
    const int64_t lane = strtoll(cursor + strlen(UNSEEN), &end, 10);
    *seen = end + (*end == '/');
    return store_first(txn->store, &sql_conversation_name,
                       ARGS(ARG_INT("lane", lane), ARG_INT("workspace", workspace)))
               ? store_text(txn->store, txn->arena, "name")
               : *seen;
}

static const char *cursor_at(struct txn *txn, int64_t lane, const struct store_ids *shown,
                             const char *seen)
{
    const int64_t last_shown = shown->count > 0 ? shown->at[shown->count - 1] : 0;
    if (last_shown)
        seen = lane_get(txn, last_shown)->name;
    if (lane == last_shown)
        return seen;
    const char *cursor = arena_printf(txn->arena, UNSEEN "%" PRId64 "/%s", lane, seen);
    return strlen(cursor) <= BOUNDS_FOREIGN_ID_BYTES
               ? cursor
               : arena_printf(txn->arena, UNSEEN "%" PRId64, lane);
}

struct conversation_list conversation_list(struct txn *txn, int64_t workspace,
                                           const struct name_list *queues, const char *prefix,
                                           const char *after, int64_t limit)
{
    const char *seen;
    const struct name_range range =
        name_range(txn->arena, prefix, name_at(txn, workspace, after, &seen));
    const int64_t most = queues ? limit + MOST_PASSED_OVER : limit;
    struct conversation_list list = {0};
    int64_t looks = 0, lane = 0;
    STORE_EACH (txn->store, &sql_conversation_list,
                ARGS(ARG_INT("workspace", workspace), ARG_TEXT("from", range.from),
                     ARG_TEXT("to", range.to), ARG_INT("limit", most + 1))) {
        if (looks++ == most || (int64_t)list.lanes.count == limit) {
            list.next = cursor_at(txn, lane, &list.lanes, seen);
            break;
        }
        lane = store_int(txn->store, "lane_id");
        const char *queue = store_text(txn->store, txn->arena, "queue");
        if (queue && (!queues || name_covered(queues, queue)))
            *ARENA_PUSH(txn->arena, &list.lanes) = lane;
    }
    return list;
}

void conversation_delete(struct txn *txn, struct lane *lane)
{
    if (lane->group) { /* it counts the hold of a cancelled turn */
        lane->held_until = 0;
        lane_reschedule(txn, lane);
    }
    lane_memory_erase(txn, lane);
    store_run(txn->store, &sql_conversation_delete,
              ARGS(ARG_INT("workspace", lane->workspace), ARG_TEXT("name", lane->name)));
    lane_delete(txn, lane);
}
