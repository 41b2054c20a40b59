#include "mailbox/outcome.h"

#include "base/json_out.h"
#include "mailbox/gate.h"
#include "mailbox/mail.h"
#include "queue/journal/child.h"
#include "queue/journal/suspension.h"

void outcome_notice(struct txn *txn, const struct item *about, enum item_state state)
{
    json_object *notice = json_out_object();
    json_out_text(notice, "state", item_message_state_names[state]);
    if (state == ITEM_DEAD)
        json_out_bytes(notice, "error", about->error);
    struct buffer payload = {0};
    json_out_finish(notice, &payload);
    mail_reply(txn, about, ITEM_NOTICE, about->lane->name, buffer_bytes(&payload));
    buffer_free(&payload);
}

/* An asker hears of the expiry once, from the gate, however many copies there are and whether or
 * not they were acknowledged. If the question died, it has heard that already. */
void outcome_notice_expired_gate(struct txn *txn, const struct item *question)
{
    struct gate gate = gate_of(txn, question);
    struct item original;
    if (gate.state != GATE_CLOSED || gate.closed_at || !item_get(txn, gate.question, &original))
        return;
    gate_close(txn, &gate);
    if (original.state != ITEM_DEAD)
        outcome_notice(txn, &original, ITEM_EXPIRED);
}

static void settle_question(struct txn *txn, struct item *question)
{
    struct gate gate = gate_of(txn, question);
    if (gate.state == GATE_OPEN && question->state == ITEM_CANCELLED && !question->origin) {
        gate.cancelled = true;
        gate_close(txn, &gate);
    } else if (gate.state == GATE_OPEN) {
        gate_hold(txn, &gate, question);
    } else {
        outcome_notice_expired_gate(txn, question);
    }
}

/* Whatever wakes or ends a suspended turn closes its question. */
static void close_question_of(struct txn *txn, const struct item *turn)
{
    struct item question;
    if (turn->suspended || !item_get(txn, suspension_of(txn, turn).question, &question))
        return;
    struct gate gate = gate_of(txn, &question);
    if (gate.state == GATE_OPEN)
        gate_withdraw(txn, &gate);
    else
        outcome_notice_expired_gate(txn, &question);
}

static void settle(struct txn *txn, struct item *message)
{
    if (message->kind == ITEM_TURN)
        close_question_of(txn, message);
    if (message->kind == ITEM_TURN && !item_is_open(message))
        child_settle(txn, message);
    const bool is_question = message->kind == ITEM_QUESTION;
    if (is_question)
        settle_question(txn, message);
    if (!message->reply_to)
        return;
    const struct bytes result = item_result(txn, message);
    if (result.data)
        mail_reply(txn, message, ITEM_RESULT, message->lane->name, result);
    if (message->state == ITEM_DEAD || (message->state == ITEM_EXPIRED && !is_question) ||
        (message->state == ITEM_CANCELLED && item_original(message) != txn->withdrawn))
        outcome_notice(txn, message, message->state);
}

/* A reply to a team can end more messages, so the list may grow on the way. */
void outcome_settle(struct txn *txn)
{
    for (size_t i = 0; i < txn->ended.count; i++) {
        struct item message;
        if (item_get(txn, txn->ended.at[i], &message))
            settle(txn, &message);
    }
    txn->ended = (struct store_ids){0};
}
