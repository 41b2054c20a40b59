#include "mailbox/gate.h"

#include "mailbox/gate.sql.h"
#include "mailbox/party.h"
#include "queue/journal/suspension.h"
#include "queue/move.h"
#include "queue/overdue.h"

void gate_open(struct txn *txn, const struct item *question)
{
    store_run(txn->store, &sql_gate_insert,
              ARGS(ARG_INT("id", question->id), ARG_INT("workspace", question->lane->workspace),
                   ARG_INT("expires_at", question->expires_at)));
    party_add(txn, question);
}

struct gate gate_of(struct txn *txn, const struct item *question)
{
    struct store *row = txn->store;
    struct gate gate = {.workspace = question->workspace, .state = GATE_CLOSED};
    if (!store_first(row, &sql_gate_get, ARGS(ARG_INT("id", item_original(question)))))
        return gate;
    gate.question = item_original(question);
    gate.expires_at = store_int(row, "expires_at");
    gate.closed_at = store_int(row, "closed_at");
    gate.cancelled = store_int(row, "cancelled");
    gate.answered_by = store_text(row, txn->arena, "answered_by");
    gate.answerer = store_int(row, "answerer_id");
    gate.answer = store_bytes(row, txn->arena, "answer");
    if (gate.answer.data)
        gate.state = GATE_ANSWERED;
    else if (!gate.closed_at && gate.expires_at > txn->now)
        gate.state = GATE_OPEN;
    return gate;
}

/* Its retention starts now. Unless its own end has just shown it, it gets an event. */
static void tell(struct txn *txn, const struct gate *gate, int64_t id)
{
    struct item question;
    if (!item_get(txn, id, &question))
        return;
    const bool shown = question.settled_at == txn->now &&
                       (question.state == ITEM_EXPIRED || question.state == ITEM_CANCELLED);
    if (shown && !gate->answer.data)
        return;
    if (!item_is_open(&question))
        question.settled_at = txn->now;
    move_note(txn, &question,
              gate->answer.data ? EVENT_MESSAGE_ANSWERED : EVENT_MESSAGE_GATE_CLOSED);
}

/* A question expires when its turn is due, and the turn's own timeout or expiry then comes first.
 */
static void resume_asker(struct txn *txn, const struct gate *gate)
{
    struct item question, turn;
    if (!item_get(txn, gate->question, &question) || !question.cause ||
        !item_get(txn, question.cause, &turn) || !turn.suspended ||
        suspension_of(txn, &turn).question != gate->question)
        return;
    if (!gate->answer.data)
        overdue_item(txn, &turn);
    struct token answerer;
    const bool is_answered = gate->answer.data && token_get(txn, gate->answerer, &answerer);
    if (turn.suspended)
        suspension_end(txn, &turn,
                       (struct step_ending){is_answered ? STEP_ANSWERED : STEP_UNANSWERED,
                                            gate->answer, gate->answered_by,
                                            is_answered ? &answerer : NULL});
}

void gate_close(struct txn *txn, struct gate *gate)
{
    gate->closed_at = txn->now;
    gate->state = gate->answer.data ? GATE_ANSWERED : GATE_CLOSED;
    store_run(txn->store, &sql_gate_close,
              ARGS(ARG_INT("id", gate->question), ARG_INT("now", txn->now),
                   ARG_INT("cancelled", gate->cancelled), ARG_TEXT("by", gate->answered_by),
                   ARG_NONZERO("answerer", gate->answerer), ARG_BYTES("answer", gate->answer)));
    txn_charge(txn, gate->workspace, (int64_t)gate->answer.size);
    party_remove_all(txn, gate->question);
    tell(txn, gate, gate->question);
    const struct store_ids copies = item_list_copies(txn, gate->question);
    for (size_t i = 0; i < copies.count; i++)
        tell(txn, gate, copies.at[i]);
    resume_asker(txn, gate);
}

static void cancel_if_open(struct txn *txn, int64_t id)
{
    struct item question;
    if (item_get(txn, id, &question) && item_is_open(&question))
        move_item(txn, &question, MOVE_CANCEL, 0);
}

void gate_withdraw(struct txn *txn, struct gate *gate)
{
    const struct store_ids copies = item_list_copies(txn, gate->question);
    cancel_if_open(txn, gate->question);
    for (size_t i = 0; i < copies.count; i++)
        cancel_if_open(txn, copies.at[i]);
    gate->cancelled = true;
    gate_close(txn, gate);
}

void gate_erase_answer(struct txn *txn, const struct item *question)
{
    if (question->kind != ITEM_QUESTION || question->origin)
        return;
    txn_charge(txn, question->workspace, -(int64_t)gate_of(txn, question).answer.size);
    store_run(txn->store, &sql_gate_erase_answer, ARGS(ARG_INT("id", question->id)));
}

void gate_hold(struct txn *txn, const struct gate *gate, struct item *question)
{
    if (gate->state != GATE_OPEN || item_is_open(question))
        return;
    question->settled_at = gate->expires_at;
    item_save(txn, question);
}

static void add_parties(struct txn *txn, int64_t original)
{
    struct item item;
    if (item_get(txn, original, &item))
        party_add(txn, &item);
    const struct store_ids copies = item_list_copies(txn, original);
    for (size_t i = 0; i < copies.count && item_get(txn, copies.at[i], &item); i++)
        party_add(txn, &item);
}

void gate_renew(struct txn *txn, const struct item *question)
{
    if (question
            ->cause) /* its turn waits no longer than it did, and a later answer would be lost */
        return;
    const bool was_closed = gate_of(txn, question).closed_at != 0;
    store_run(
        txn->store, &sql_gate_renew,
        ARGS(ARG_INT("id", item_original(question)), ARG_INT("expires_at", question->expires_at)));
    const struct gate gate = gate_of(txn, question);
    if (was_closed && gate.state == GATE_OPEN)
        add_parties(txn, gate.question);
    struct item original;
    if (question->origin && item_get(txn, question->origin, &original))
        gate_hold(txn, &gate, &original);
}

struct store_ids gate_list_open(struct txn *txn, int64_t workspace, int64_t after, int64_t limit)
{
    return store_ids(
        txn->store, txn->arena, &sql_gate_list_open,
        ARGS(ARG_INT("workspace", workspace), ARG_INT("after", after), ARG_INT("limit", limit)));
}

struct store_ids gate_list_expired(struct txn *txn, int64_t workspace, int64_t *since,
                                   int64_t limit)
{
    return store_ids_since(txn->store, txn->arena, &sql_gate_list_expired,
                           ARGS(ARG_INT("workspace", workspace), ARG_INT("since", *since),
                                ARG_INT("now", txn->now), ARG_INT("limit", limit)),
                           since);
}

void gate_forget(struct txn *txn, const struct item *question)
{
    if (question->kind != ITEM_QUESTION)
        return;
    txn_delete(txn, question->workspace, USAGE_NO_SHARE, &sql_gate_delete,
               ARGS(ARG_INT("id", question->id)));
    party_remove_all(txn, question->id);
}
