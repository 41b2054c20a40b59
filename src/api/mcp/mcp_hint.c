#include "api/mcp/mcp_hint.h"

#include <inttypes.h>

#include "base/clock.h"
#include "operations/leases.h"
#include "operations/messages.h"
#include "operations/turns.h"

const char *mcp_hint_join(struct arena *arena, const char *first, const char *second)
{
    return first && second ? arena_printf(arena, "%s %s", first, second) : first ? first : second;
}

static const char *lost_repeat(struct arena *arena, bool duplicate, struct id_text id,
                               enum item_state state, int64_t expires_at)
{
    if (state == ITEM_QUEUED && expires_at <= clock_wall())
        state = ITEM_EXPIRED; /* though no sweep has stored that yet */
    if (!duplicate || (state != ITEM_DEAD && state != ITEM_EXPIRED && state != ITEM_CANCELLED))
        return NULL;
    return arena_printf(arena,
                        "Nothing will be delivered: this idempotencyKey belongs to %s, which is "
                        "%s. To try again, use a new idempotencyKey.",
                        id.text, item_message_state_names[state]);
}

const char *mcp_hint_if_lost(struct arena *arena, const struct sending_sent *sent)
{
    return lost_repeat(arena, sent->duplicate, id_format(ID_MESSAGE, sent->id), sent->state,
                       sent->expires_at);
}

const char *mcp_hint_if_unknown(struct arena *arena, const struct sending_sent *sent)
{
    if (sent->recipient != PRESENCE_UNKNOWN)
        return NULL;
    return arena_printf(arena,
                        "Nobody has ever received at %s, so %s waits there. If the address is "
                        "mistyped, call cancel; list_mailboxes shows the addresses in use.",
                        sent->to, id_format(ID_MESSAGE, sent->id).text);
}

static const char *after_send(struct arena *arena, const struct sending_sent *sent)
{
    const char *lost = mcp_hint_if_lost(arena, sent);
    return lost ? lost : mcp_hint_if_unknown(arena, sent);
}

static const char *after_message(const struct items_view *view)
{
    if (view->gate.state == GATE_OPEN && view->item.kind == ITEM_QUESTION)
        return "This question has no answer yet. Call get_answer to wait for it.";
    return view->fanout.exists ? "It was copied to the team's members. Call list_thread for what "
                                 "became of each copy."
                               : NULL;
}

static const char *after_turn(struct arena *arena, const struct items_view *view)
{
    if (view->item.state == ITEM_DONE && view->item.output_cut && !view->result.data)
        return "It has no result, and some of its output could not be stored, so its reply is not "
               "whole.";
    if (!view->item.suspended)
        return NULL;
    return arena_printf(arena,
                        "It is suspended%s. To wait past this, call get_turn with suspensionAfter "
                        "%" PRId64 " and a waitSeconds.",
                        view->suspension.question ? " until the recipient of its question answers"
                        : view->suspension.type == STEP_CHILDREN
                            ? " until its children have ended, which list_turn_steps names"
                        : view->suspension.type == STEP_SLEEP ? " until its sleep is over"
                        : view->suspension.for_client
                            ? " until its end user answers. Call resume_turn only if that is you, "
                              "or with their answer"
                            : ". If its prompt is for you, call resume_turn",
                        view->item.suspensions);
}

static const char *after_ack(struct arena *arena, const struct leases_reply *reply)
{
    static const char *const hints[] = {
        [LEASES_UNANSWERED] =
            "This is a question, and its asker still waits. Call answer with its id.",
        [LEASES_ANSWERED] = "This is a question, and your result is its answer.",
        [LEASES_TOO_LATE] = "This question was answered or closed already, so your result is not "
                            "its answer.",
    };

    const char *hint = hints[reply->question];
    for (size_t i = 0; i < reply->sent.count; i++) {
        const char *warning = after_send(arena, &reply->sent.at[i]);
        if (warning)
            return mcp_hint_join(
                arena, hint,
                arena_printf(arena, "send[%zu]: %s The others' states are in `sent`.", i, warning));
    }
    return hint;
}

const char *mcp_hint_after(struct arena *arena, const struct operation *operation,
                           const void *reply)
{
    if (operation == &sending_one)
        return after_send(arena, reply);
    if (operation == &leases_ack)
        return after_ack(arena, reply);
    if (operation == &messages_get)
        return after_message(reply);
    if (operation == &turns_get)
        return after_turn(arena, reply);
    if (operation != &turns_submit)
        return NULL;
    const struct turns_submitted *made = reply;
    return lost_repeat(arena, made->duplicate, item_id_text(&made->turn), made->turn.state,
                       made->turn.expires_at);
}

const struct refusal_wording mcp_hint_remedies[REFUSAL_ACTION_COUNT] = {
    [REFUSAL_SEE_RIGHTS] = {.before = "the tool whoami lists them"},
    [REFUSAL_CREATE_TEAM] = {.before = "the tool join_team makes it"},
};
