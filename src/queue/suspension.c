#include "queue/suspension.h"

#include "base/clock.h"
#include "queue/move.h"
#include "queue/output.h"
#include "queue/suspension.sql.h"
#include "store/record.h"
#include "task/task.h"

/* clang-format off */
#define COLUMN(member, name, options) RECORD_COLUMN(suspension, member, name, options)
static const struct record_table suspensions = RECORD_TABLE(suspension, "suspensions", RECORD_ROWS,
    COLUMN(turn, "item_id", 0),
    COLUMN(receipt, "receipt", RECORD_NULLABLE),
    COLUMN(kept_chunks, "kept_chunks", 0),
    COLUMN(kept_is_cut, "kept_is_cut", 0),
    COLUMN(for_client, "for_client", 0),
    COLUMN(timeout_at, "timeout_at", RECORD_NULLABLE),
    COLUMN(checkpoint, "checkpoint", 0),
    COLUMN(prompt, "prompt", 0),
    COLUMN(choices, "choices", RECORD_LINES),
    COLUMN(question, "question_id", RECORD_NULLABLE),
    COLUMN(reason, "reason", 0),
    COLUMN(payload, "payload", 0),
    COLUMN(resumed_by, "resumed_by", 0),
    COLUMN(resumer_role, "resumer_role", RECORD_UNSET),
    COLUMN(resumer, "resumer_id", RECORD_NULLABLE),
);
/* clang-format on */

struct suspension suspension_of(struct txn *txn, const struct item *turn)
{
    struct suspension suspension = {0};
    if (turn->suspensions > 0)
        record_copy(txn->store, &suspensions, RECORD_ID(turn->id), txn->arena, &suspension);
    if (suspension.reason > SUSPENSION_UNANSWERED || suspension.resumer_role > TOKEN_CLIENT) {
        store_damaged(txn->store, "%s was resumed for no known reason", item_id_text(turn).text);
        return (struct suspension){0};
    }
    return suspension;
}

enum result suspension_make_time(struct txn *txn, struct item *turn, int64_t duration,
                                 int64_t *due_at)
{
    if (duration && turn->deadline && txn->now + duration >= turn->deadline)
        return txn_refuse_field(
            txn, RESULT_INVALID_REQUEST, "seconds",
            "the turn would expire before it wakes; the ttlSeconds of its "
            "submit leave it %.12g seconds",
            clock_seconds(turn->deadline > txn->now ? turn->deadline - txn->now : 0));
    move_prolong(txn, turn, txn->now + duration);
    *due_at = duration ? txn->now + duration : turn->expires_at;
    return RESULT_OK;
}

/* A task that waits only for a time, or for someone other than its caller, is still working. */
static void ask_caller(struct txn *txn, const struct item *turn,
                       const struct suspension *suspension)
{
    const bool only_sleeps = suspension->timeout_at && !suspension->prompt.data &&
                             suspension->choices.count == 0 && !suspension->for_client;
    if (suspension->question || only_sleeps || (turn->client && !suspension->for_client))
        return;
    if (task_move(txn, turn->id, TASK_INPUT_REQUIRED) && suspension->prompt.data)
        task_add_message(txn, turn->workspace, turn->id,
                         (struct task_message){task_number_of_prompt(turn->suspensions),
                                               suspension->prompt, suspension->for_client});
}

void suspension_begin(struct txn *txn, struct item *turn, struct suspension *suspension,
                      int64_t due_at)
{
    suspension->turn = turn->id;
    suspension->receipt = turn->receipt;
    suspension->kept_chunks = output_count(txn, turn);
    suspension->kept_is_cut = turn->output_cut;
    suspension->timeout_at = due_at < turn->expires_at ? due_at : 0;
    suspension->resumer_role = -1;
    if (!suspension->checkpoint.data)
        suspension->checkpoint = suspension_of(txn, turn).checkpoint;

    suspension_erase(txn, turn);
    record_insert(txn->store, &suspensions, suspension);
    txn_charge(txn, turn->workspace,
               (int64_t)(suspension->checkpoint.size + suspension->prompt.size +
                         name_list_size(&suspension->choices)));
    turn->suspensions++;
    move_item(txn, turn, MOVE_SUSPEND, due_at);
    if (turn->is_task)
        ask_caller(txn, turn, suspension);
}

void suspension_end(struct txn *txn, struct item *turn, struct suspension_ending ending)
{
    store_run(txn->store, &sql_suspension_end,
              ARGS(ARG_INT("turn", turn->id), ARG_INT("reason", ending.reason),
                   ARG_BYTES("payload", ending.payload), ARG_TEXT("from", ending.from),
                   ARG_INT("role", ending.by ? (int64_t)ending.by->role : -1),
                   ARG_NONZERO("token", ending.by ? ending.by->id : 0)));
    txn_charge(txn, turn->workspace, (int64_t)ending.payload.size);
    if (ending.reason != SUSPENSION_TIMEOUT) /* an answer may come on the last day */
        move_prolong(txn, turn, txn->now);
    move_item(txn, turn, MOVE_RESUME, 0);
}

#define KEY_ARGS(turn, by, key)                                                         \
    ARGS(ARG_INT("turn", (turn)->id), ARG_INT("by_client", (by)->role == TOKEN_CLIENT), \
         ARG_BYTES("key", key))

bool suspension_has_key(struct txn *txn, const struct item *turn, const struct token *by,
                        struct bytes key)
{
    return key.data && store_number(txn->store, &sql_suspension_has_key, KEY_ARGS(turn, by, key));
}

void suspension_add_key(struct txn *txn, const struct item *turn, const struct token *by,
                        struct bytes key)
{
    if (!key.data)
        return;
    store_run(txn->store, &sql_suspension_add_key, KEY_ARGS(turn, by, key));
    txn_charge(txn, turn->workspace, USAGE_SMALL_ROW + (int64_t)key.size);
}

void suspension_forget_keys(struct txn *txn, const struct item *turn)
{
    if (turn->suspensions > 0)
        txn_delete(txn, turn->workspace, USAGE_SMALL_ROW, &sql_suspension_forget_keys,
                   ARGS(ARG_INT("turn", turn->id)));
}

void suspension_erase(struct txn *txn, const struct item *turn)
{
    if (turn->suspensions == 0)
        return;
    txn_delete(txn, turn->workspace, USAGE_NO_SHARE, &sql_suspension_delete,
               ARGS(ARG_INT("turn", turn->id)));
    txn_note_erasure(txn);
}
