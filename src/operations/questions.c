#include "operations/questions.h"

#include <string.h>

#include "mailbox/mail.h"
#include "mailbox/party.h"
#include "operations/item_shapes.h"
#include "queue/dead_letter.h"
#include "queue/lease.h"

static enum result need_question(struct call *call, const struct item *message)
{
    if (message->kind == ITEM_QUESTION)
        return RESULT_OK;
    return txn_refuse_field(call->txn, RESULT_INVALID_REQUEST, "id",
                            "%s is of kind %s, and only a question has an answer",
                            item_id_text(message).text, item_kind_names[message->kind]);
}

#define ACK_ADVICE "if you hold its receipt, ack it, or it may be delivered again"

static enum result refuse_closed(struct call *call, const char *id, const struct gate *gate,
                                 const char *advice)
{
    return txn_refuse(call->txn, RESULT_GATE_CLOSED, "question %s %s without an answer; %s", id,
                      gate->cancelled ? "was cancelled" : "expired", advice);
}

/* A member may name a team's question by the original's id. This turns it into its own copy. A
 * token that has the team's address is a member only if it names one, and not by a pattern. */
static enum result find_own(struct call *call, const char *from, struct item *question)
{
    const struct store_ids copies = item_list_copies(call->txn, question->id);
    const bool has_team = call_has_address(call, question->lane->name);
    struct item copy;
    for (size_t i = 0; i < copies.count && item_get(call->txn, copies.at[i], &copy); i++) {
        const char *member = copy.lane->name;
        if (from       ? strcmp(from, member) == 0
            : has_team ? name_list_has(&call->caller.addresses, bytes_of(member))
                       : call_has_address(call, member)) {
            *question = copy;
            break;
        }
    }
    if (call_has_address(call, question->lane->name))
        return RESULT_OK;
    return txn_refuse(call->txn, RESULT_FORBIDDEN,
                      "only a recipient can answer, and %s is not to one of this token's addresses",
                      item_id_text(question).text);
}

enum result questions_record(struct call *call, const struct item *question, struct gate *gate,
                             const char *from, struct bytes payload)
{
    CALL_TRY(item_check_choice(call->txn, &question->choices, payload));
    gate->answer = payload;
    gate->answered_by = from;
    gate->answerer = call->caller.id;
    gate_close(call->txn, gate);
    mail_reply(call->txn, question, ITEM_ANSWER, from, payload);
    return RESULT_OK;
}

/* Two people can answer as one address, so the token counts too. */
bool questions_is_repeat(const struct call *call, const struct gate *gate, const char *from,
                         struct bytes payload)
{
    return gate->state == GATE_ANSWERED && strcmp(gate->answered_by, from) == 0 &&
           gate->answerer == call->caller.id && bytes_equal(gate->answer, payload);
}

static void mark_handled(struct txn *txn, struct item *question)
{
    if (!item_is_open(question) && question->state != ITEM_DEAD)
        return;
    dead_letter_forget(txn, question);
    lease_finish_for_holder(txn, question);
}

static enum result answer(struct call *call, const struct questions_answer_request *request,
                          struct gate *gate)
{
    struct txn *txn = call->txn;
    struct item question;
    CALL_TRY(items_find(call, ID_MESSAGE, request->id, &question));
    if (request->from)
        CALL_TRY(call_need_address(call, request->from));
    CALL_TRY(find_own(call, request->from, &question));
    CALL_TRY(need_question(call, &question));

    const char *from = request->from ? request->from : question.lane->name;
    *gate = gate_of(txn, &question);
    if (gate->state == GATE_CLOSED)
        return refuse_closed(call, request->id, gate, ACK_ADVICE);
    if (gate->state == GATE_ANSWERED && !questions_is_repeat(call, gate, from, request->payload))
        return txn_refuse(txn, RESULT_ALREADY_ANSWERED,
                          "%s has answered question %s already, and that stands; " ACK_ADVICE,
                          gate->answered_by, request->id);
    mark_handled(txn, &question);
    return gate->state == GATE_OPEN
               ? questions_record(call, &question, gate, from, request->payload)
               : RESULT_OK;
}

OPERATION(questions_answer, answer, questions_answer_request, gate, item_shapes_answer,
          CALL_ANSWERER, CALL_WRITES | CALL_FREEZES,
          ROUTE(POST, "/v1/messages/{id}/answer", "answer", "Answer a question"),
          FIELDS(FIELD("id", ID, questions_answer_request, id,
                       "The question's `id`, not its receipt.", REQUIRED),
                 FIELD("payload", JSON, questions_answer_request, payload,
                       "The answer: any JSON value.", REQUIRED),
                 FIELD("from", ADDRESS, questions_answer_request, from,
                       "Who answers. By default, the address that was asked.")),
          200);

static enum result get_answer(struct call *call, const struct items_request *request,
                              struct gate *gate)
{
    struct item question;
    CALL_TRY(items_find_readable(call, ID_MESSAGE, request->id, &question));
    CALL_TRY(need_question(call, &question));
    *gate = gate_of(call->txn, &question);
    if (gate->state == GATE_CLOSED)
        return refuse_closed(call, request->id, gate, "ask again");
    if (gate->state == GATE_OPEN)
        call->wait = (struct call_wait){CALL_ON_ITEM, NULL, gate->question, gate->expires_at};
    return RESULT_OK;
}

static void show_answer_if_any(struct shape *out, const struct gate *gate)
{
    SHOW_STATUS_IF(out, gate->state != GATE_ANSWERED, 204, "The question is still open");
    item_shapes_answer(out, gate);
}

OPERATION(questions_get_answer, get_answer, items_request, gate, show_answer_if_any, CALL_READER, 0,
          ROUTE(GET, "/v1/messages/{id}/answer", "getAnswer", "Wait for an answer"),
          FIELDS(ITEMS_MESSAGE_FIELD, FIELD_OF_WAIT("for the answer"), FIELD_OF_WORKSPACE), 200);

static bool is_open(const struct items_view *view)
{
    return view->gate.state == GATE_OPEN;
}

static enum result list(struct call *call, const struct items_query *query, struct items_page *page)
{
    int64_t after;
    CALL_TRY(call_page_start(call, &query->page, ID_MESSAGE, &after));
    const int64_t limit = query->page.limit + 1;
    const struct store_ids ids = call_has_address(call, "*")
                                     ? gate_list_open(call->txn, call->workspace.id, after, limit)
                                     : party_list_questions(call->txn, &call->caller, after, limit);
    items_fill_page(call, query, ids, is_open, page);
    /* The list is in the order of the originals. */
    struct item last;
    if (page->next && item_get(call->txn, id_parse(ID_MESSAGE, page->next), &last))
        page->next =
            arena_printf(call->txn->arena, "%s", id_format(ID_MESSAGE, item_original(&last)).text);
    return RESULT_OK;
}

OPERATION(questions_list, list, items_query, items_page, item_shapes_messages, CALL_READER, 0,
          ROUTE(GET, "/v1/questions", "listQuestions", "List the open questions"),
          FIELDS(FIELD_OF_PAYLOADS(items_query, payloads),
                 FIELDS_OF_PAGE(items_query, page.limit, page.after), FIELD_OF_WORKSPACE),
          200);
