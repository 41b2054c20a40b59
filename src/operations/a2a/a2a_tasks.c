#include "operations/a2a/a2a_tasks.h"

#include <inttypes.h>
#include <sodium.h>
#include <string.h>

#include "access/quota.h"
#include "base/json_scan.h"
#include "operations/a2a/a2a_parts.h"
#include "operations/a2a/cards.h"
#include "operations/journal/suspending.h"
#include "operations/turns.h"
#include "queue/overdue.h"

#define METHOD(symbol, rule, access, traits)                               \
    OPERATION(symbol, rule, a2a_request, a2a_reply, shape_nothing, access, \
              (traits) | CALL_FOR_CLIENTS)

static enum result find(struct call *call, const struct a2a_request *request, struct item *turn,
                        struct a2a_reply *reply)
{
    if (items_find_readable(call, ID_TURN, request->id, turn) == RESULT_OK && turn->watched &&
        strcmp(turn->queue, request->queue) == 0) {
        items_settle_overdue(call, turn);
        return RESULT_OK;
    }
    reply->fault = A2A_TASK_NOT_FOUND;
    txn_refuse(call->txn, RESULT_NOT_FOUND,
               "this agent has no task '%s' for you; the id is wrong, or it has been purged",
               request->id);
    return RESULT_NOT_FOUND;
}

static enum result give(struct call *call, const struct a2a_request *request,
                        const struct item *turn, struct a2a_reply *reply)
{
    reply->one = a2a_view_of(call, turn, request->history_length);
    a2a_view_add_artifact(call->txn, turn, &reply->one);
    return RESULT_OK;
}

static const char *conversation_of(struct call *call, const char *context)
{
    const char *prefix = call->caller.conversation_prefix;
    return arena_printf(call->txn->arena, "%s%s", prefix ? prefix : "", context);
}

/* The same for each retry. A prefix stands for its caller, who may since have a new token. */
static const char *derive_context(struct call *call, const struct a2a_request *request)
{
    struct arena *arena = call->txn->arena;
    const struct token *caller = &call->caller;
    if (caller->conversations.count == 1)
        return caller->conversations.at[0];
    const char *who = caller->conversation_prefix ? caller->conversation_prefix
                                                  : arena_printf(arena, "%" PRId64, caller->id);
    const char *scope = arena_printf(arena, "%s\n%s\n", who, request->queue);
    uint8_t hash[crypto_generichash_BYTES_MIN];
    crypto_generichash_state state;
    crypto_generichash_init(&state, NULL, 0, sizeof hash);
    crypto_generichash_update(&state, (const uint8_t *)scope, strlen(scope));
    crypto_generichash_update(&state, (const uint8_t *)request->message_id.data,
                              request->message_id.size);
    crypto_generichash_final(&state, hash, sizeof hash);
    return sodium_bin2hex(arena_new(arena, 2 * sizeof hash + 1), 2 * sizeof hash + 1, hash,
                          sizeof hash);
}

static enum result keep_message(struct call *call, struct item *turn, struct bytes message)
{
    struct txn *txn = call->txn;
    if (call->caller.role == TOKEN_CLIENT)
        CALL_TRY(token_spend(txn, &call->caller, USAGE_SMALL_ROW + (int64_t)message.size));
    const bool for_client = turn->suspensions == 0 || suspension_of(txn, turn).for_client;
    task_add_message(
        txn, turn,
        (struct task_message){task_number_of_answer(turn->suspensions), message, for_client});
    return RESULT_OK;
}

static enum result refuse_reuse(struct txn *txn)
{
    return txn_refuse(txn, RESULT_IDEMPOTENCY_CONFLICT,
                      "this messageId was used for another message; give each message its own");
}

static enum result start(struct call *call, const struct a2a_request *request, struct item *turn)
{
    struct txn *txn = call->txn;
    if (!request->context && call->caller.conversations.count > 1)
        return txn_refuse(txn, RESULT_INVALID_REQUEST,
                          "contextId is required: name one of this token's conversations");
    const struct conversation_turn draft = {
        .conversation = conversation_of(call, request->context ? request->context
                                                               : derive_context(call, request)),
        .queue = request->queue,
        .payload = request->payload,
        .key = request->message_id,
        .max_retries = -1,
        .is_task = true};
    if (!name_is_foreign(bytes_of(draft.conversation)))
        return txn_refuse(txn, RESULT_INVALID_REQUEST,
                          "contextId: with this token's prefix, it must be " NAME_FOREIGN_RULE);
    CALL_TRY(call_need_thaw(call));
    struct turns_submitted submitted = {0};
    const enum result result = turns_submit.run(call, &draft, &submitted);
    *turn = submitted.turn;
    if (result == RESULT_IDEMPOTENCY_CONFLICT ||
        (submitted.duplicate && (!turn->watched || strcmp(turn->queue, request->queue) != 0)))
        return refuse_reuse(txn);
    if (result != RESULT_OK || submitted.duplicate)
        return result;
    CALL_TRY(quota_admit(txn, turn->workspace, request->message.size));
    task_insert(txn, &(struct task){turn->id, turn->workspace, turn->queue, turn->lane->name,
                                    TASK_SUBMITTED, txn->now, false});
    return keep_message(call, turn, request->message);
}

/* Else a caller who gave two messages one id would never learn that the second was dropped. */
static enum result check_repeat(struct call *call, const struct item *turn,
                                const struct a2a_request *request)
{
    struct txn *txn = call->txn;
    const struct task_history history =
        task_history(txn, turn->id, INT32_MAX, call->caller.role == TOKEN_CLIENT);
    for (size_t i = 0; i < history.count; i++) {
        if (task_is_prompt(history.at[i]))
            continue;
        const struct bytes json = history.at[i].json, id = json_scan_find(json, "messageId");
        const struct bytes key = id.data ? id : json_scan_find(json, "message_id");
        if (key.data && json_scan_kind(key) == JSON_SCAN_STRING &&
            bytes_equal(json_scan_text(txn->arena, key, NULL), request->message_id) &&
            !bytes_equal(a2a_parts_to_value(txn->arena, json_scan_find(json, "parts")),
                         request->payload))
            return refuse_reuse(txn);
    }
    return RESULT_OK;
}

static enum result answer(struct call *call, const struct a2a_request *request, struct item *turn,
                          struct a2a_reply *reply)
{
    struct txn *txn = call->txn;
    CALL_TRY(find(call, request, turn, reply));
    if (request->context && strcmp(conversation_of(call, request->context), turn->lane->name) != 0)
        return txn_refuse(txn, RESULT_INVALID_REQUEST, "contextId is not that of %s; leave it out",
                          request->id);
    const bool shares_keys = (turn->client != 0) == (call->caller.role == TOKEN_CLIENT);
    if ((shares_keys && bytes_equal(turn->key, request->message_id)) ||
        suspension_has_key(txn, turn, &call->caller, request->message_id))
        return check_repeat(call, turn, request);
    const enum task_state state = task_get(txn, turn->id).state;
    if (state != TASK_INPUT_REQUIRED)
        return txn_refuse(
            txn, RESULT_NOT_SUSPENDED,
            "%s %s; send the message with the contextId and no taskId, for a new task", request->id,
            task_has_ended(state) ? "has ended" : "has not asked for input");
    const struct suspending_resume_request resume = {
        .id = request->id, .payload = request->payload, .key = request->message_id};
    struct suspending_resumed resumed = {0};
    CALL_TRY(suspending_resume.run(call, &resume, &resumed));
    *turn = resumed.turn;
    return keep_message(call, turn, request->message);
}

static void add_modes(struct arena *arena, struct name_list *all, const struct name_list *more)
{
    for (size_t i = 0; i < more->count; i++)
        *ARENA_PUSH(arena, all) = more->at[i];
}

static enum result check_modes(struct call *call, const struct a2a_request *request,
                               struct a2a_reply *reply)
{
    struct arena *arena = call->txn->arena;
    struct cards_card card;
    CALL_TRY(cards_find(call, request->queue, &card));
    if (card.input_modes.count == 0)
        return RESULT_OK;
    struct name_list modes = {0};
    add_modes(arena, &modes, &card.input_modes);
    for (size_t i = 0; i < card.skills.count; i++)
        add_modes(arena, &modes, &card.skills.at[i].input_modes);
    const struct bytes type = a2a_parts_foreign_type(arena, request->parts, &modes);
    if (!type.data)
        return RESULT_OK;
    reply->fault = A2A_WRONG_CONTENT_TYPE;
    return txn_refuse(call->txn, RESULT_INVALID_REQUEST,
                      "this agent does not take %s; its card lists what it takes",
                      arena_printable(arena, type));
}

static enum result send_message(struct call *call, const struct a2a_request *request,
                                struct a2a_reply *reply)
{
    struct item turn = {0};
    CALL_TRY(call_need_queue(call, request->queue));
    CALL_TRY(check_modes(call, request, reply));
    CALL_TRY(request->id ? answer(call, request, &turn, reply) : start(call, request, &turn));
    if (request->returns_immediately)
        return give(call, request, &turn, reply);
    reply->one.task.turn = turn.id;
    return RESULT_OK;
}

METHOD(a2a_tasks_send, send_message, CALL_AGENT, CALL_WRITES);

static enum result get(struct call *call, const struct a2a_request *request,
                       struct a2a_reply *reply)
{
    struct item turn;
    CALL_TRY(cards_need_agent(call, request->queue));
    CALL_TRY(find(call, request, &turn, reply));
    return give(call, request, &turn, reply);
}

METHOD(a2a_tasks_get, get, CALL_READER, CALL_SETTLES);

static enum result cancel(struct call *call, const struct a2a_request *request,
                          struct a2a_reply *reply)
{
    struct item turn;
    CALL_TRY(cards_need_agent(call, request->queue));
    CALL_TRY(find(call, request, &turn, reply));
    const enum task_state state = task_get(call->txn, turn.id).state;
    if (state == TASK_COMPLETED || state == TASK_FAILED) {
        reply->fault = A2A_TASK_NOT_CANCELABLE;
        return txn_refuse(call->txn, RESULT_ALREADY_ENDED, "%s has already %s", request->id,
                          state == TASK_FAILED ? "failed" : "completed");
    }
    if (state != TASK_CANCELED)
        CALL_TRY(items_cancel(call, &turn));
    return give(call, request, &turn, reply);
}

METHOD(a2a_tasks_cancel, cancel, CALL_AGENT, CALL_WRITES | CALL_FREEZES);

static enum result await(struct call *call, const struct a2a_request *request,
                         struct a2a_reply *reply)
{
    struct item turn;
    CALL_TRY(find(call, request, &turn, reply));
    reply->one.task = task_get(call->txn, turn.id);
    if (task_is_at_rest(reply->one.task.state))
        return give(call, request, &turn, reply);
    call->wait = (struct call_wait){CALL_ON_ITEM, NULL, turn.id, overdue_deadline(&turn)};
    return RESULT_OK;
}

METHOD(a2a_tasks_await, await, CALL_READER, CALL_SETTLES);

static enum result read_for_stream(struct call *call, const struct a2a_request *request,
                                   struct a2a_reply *reply)
{
    struct item turn;
    if (!request->has_task)
        CALL_TRY(cards_need_agent(call, request->queue));
    CALL_TRY(find(call, request, &turn, reply));
    reply->one = a2a_view_of(call, &turn, request->has_task ? 0 : request->history_length);
    const enum task_state state = reply->one.task.state;
    if (task_has_ended(state) && !request->has_task && !request->message.data)
        return txn_refuse(
            call->txn, RESULT_ALREADY_ENDED,
            "%s has ended, so there is nothing to subscribe to; GetTask gives it whole",
            request->id);
    if (task_is_at_rest(state) && !request->has_task) /* it is shown at rest with all its output */
        a2a_view_add_artifact(call->txn, &turn, &reply->one);
    else
        a2a_view_add_page(call->txn, &turn, request->cursor, &reply->one);
    if (!a2a_view_closes(request, state))
        call->wait = (struct call_wait){CALL_ON_OUTPUT, NULL, turn.id, overdue_deadline(&turn)};
    return RESULT_OK;
}

METHOD(a2a_tasks_stream, read_for_stream, CALL_READER, CALL_SETTLES);

/* No id has a control character, so none lies between these two. */
static void list_conversation(struct call *call, const struct task_query *query, const char *name,
                              struct task_listing *listing)
{
    const struct name_range only = {name, arena_printf(call->txn->arena, "%s\x01", name)};
    if (token_has_conversation(&call->caller, name))
        task_list(call->txn, query, &only, listing);
}

static struct task_listing list_in_reach(struct call *call, const struct task_query *query,
                                         const char *context)
{
    const struct token *caller = &call->caller;
    struct task_listing listing = {0};
    if (context) {
        list_conversation(call, query, conversation_of(call, context), &listing);
    } else if (caller->role != TOKEN_CLIENT) {
        task_list(call->txn, query, NULL, &listing);
    } else if (caller->conversation_prefix) {
        const struct name_range range =
            name_range(call->txn->arena, caller->conversation_prefix, NULL);
        task_list(call->txn, query, &range, &listing);
    } else {
        for (size_t i = 0; i < caller->conversations.count; i++) {
            const struct name_list earlier = {caller->conversations.at, i};
            if (!name_list_has(&earlier, bytes_of(caller->conversations.at[i])))
                list_conversation(call, query, caller->conversations.at[i], &listing);
        }
    }
    return listing;
}

static enum result list(struct call *call, const struct a2a_request *request,
                        struct a2a_reply *reply)
{
    struct txn *txn = call->txn;
    CALL_TRY(cards_need_agent(call, request->queue));
    const struct task_query query = {
        call->workspace.id,
        request->queue,
        request->state,
        request->since,
        request->after.turn ? request->after : (struct task_place){INT64_MAX, INT64_MAX},
        request->page_size + 1};
    const struct task_listing listing = list_in_reach(call, &query, request->context);
    size_t bytes = 0;
    struct item turn;
    for (size_t i = 0;
         i < listing.count && (int64_t)i < request->page_size &&
         bytes < BOUNDS_REPLY_PAYLOAD_BYTES && item_get(txn, listing.at[i].turn, &turn);
         i++) {
        struct a2a_view view = a2a_view_of(call, &turn, request->history_length);
        if (request->with_artifacts)
            a2a_view_add_artifact(txn, &turn, &view);
        bytes += view.bytes;
        *ARENA_PUSH(txn->arena, &reply->page) = view;
    }
    reply->page.total = listing.total;
    reply->page.has_more = reply->page.count < listing.count;
    return RESULT_OK;
}

METHOD(a2a_tasks_list, list, CALL_READER, 0);
