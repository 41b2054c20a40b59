/* Messages, questions, mailboxes and teams. */
#include "api/endpoints.h"
#include "service/messages.h"
#include "service/questions.h"
#include "service/receiving.h"
#include "service/teams.h"
#include "service/view.h"

static const char *const sendable_kinds[] = {"message", "result", "question", NULL};
static const char *const fanouts[] = {"live", "all", NULL};
const char *const endpoint_orders[] = {"oldest", "newest", NULL};

const struct field endpoint_message_fields[] = {
    FIELD("to", ADDRESS, mail, to, REQUIRED),
    FIELD("payload", JSON, mail, payload, REQUIRED),
    FIELD("kind", CHOICE, mail, kind, .choices = sendable_kinds),
    FIELD("from", ADDRESS, mail, from, OPTIONAL),
    FIELD("replyTo", ADDRESS, mail, reply_to, OPTIONAL),
    FIELD("inReplyTo", NAME, mail, in_reply_to, OPTIONAL),
    FIELD("idempotencyKey", KEY, mail, key, OPTIONAL),
    FIELD_OF_DELAY(mail, delay, 0),
    FIELD_OF_TTL(mail, ttl, 0),
    {0},
};

static json_object *sent(const void *reply)
{
    return encode_sent(reply);
}

static int sent_status(const void *reply)
{
    return ((const struct sending_sent *)reply)->duplicate ? 200 : 201;
}

const struct endpoint endpoint_send = {&sending_one, endpoint_message_fields, sent,
                                       .status_of = sent_status};

static json_object *all_sent(const void *reply)
{
    json_object *out = json_out_object();
    encode_all_sent(out, "messages", reply);
    return out;
}

const struct endpoint endpoint_send_batch = {
    &sending_many,
    FIELDS(FIELD("messages", MESSAGES, sending_batch, at, REQUIRED, BETWEEN(1, BOUNDS_PAGE_ITEMS),
                 .element = endpoint_message_fields)),
    all_sent, .status = 201};

json_object *endpoint_encode_item(const void *reply)
{
    return encode_item(reply);
}

json_object *endpoint_encode_items(const char *key, const struct items_page *page)
{
    json_object *array, *out = encode_page(key, page->next, &array);
    for (size_t i = 0; i < page->count; i++)
        json_out_add(array, NULL, encode_item(&page->at[i]));
    return out;
}

json_object *endpoint_encode_history(const void *reply)
{
    const struct event_list *events = reply;
    json_object *array, *out = encode_page("events", NULL, &array);
    for (size_t i = 0; i < events->count; i++) {
        if (events->at[i].type != EVENT_NUDGE)
            json_out_add(array, NULL, encode_event(&events->at[i]));
    }
    return out;
}

static json_object *messages(const void *reply)
{
    return endpoint_encode_items("messages", reply);
}

#define ID_FIELD FIELD("id", ID, items_request, id, REQUIRED)

const struct endpoint endpoint_get_message = {&messages_get, FIELDS(ID_FIELD, FIELD_OF_WORKSPACE),
                                              endpoint_encode_item, .status = 200};

const struct endpoint endpoint_message_history = {&items_message_history,
                                                  FIELDS(ID_FIELD, FIELD_OF_WORKSPACE),
                                                  endpoint_encode_history, .status = 200};

const struct endpoint endpoint_cancel_message = {&messages_cancel, FIELDS(ID_FIELD), .status = 204};

const struct endpoint endpoint_list_messages = {
    &messages_list,
    FIELDS(FIELD("address", ADDRESS, messages_query, address, OPTIONAL),
           FIELD("state", CHOICE, messages_query, items.state, .choices = item_message_state_names,
                 .fallback = -1),
           FIELD("order", CHOICE, messages_query, items.order, .choices = endpoint_orders),
           FIELD("payloads", BOOLEAN, messages_query, items.payloads, .fallback = true),
           FIELDS_OF_PAGE(messages_query, items.page.limit, items.page.after), FIELD_OF_WORKSPACE),
    messages, .status = 200};

static json_object *answer(const void *reply)
{
    return encode_answer(reply);
}

static int answer_status(const void *reply)
{
    return ((const struct gate *)reply)->state == GATE_ANSWERED ? 200 : 204;
}

const struct endpoint endpoint_answer = {
    &questions_answer,
    FIELDS(FIELD("id", ID, questions_answer_request, id, REQUIRED),
           FIELD("payload", JSON, questions_answer_request, payload, REQUIRED),
           FIELD("from", ADDRESS, questions_answer_request, from, OPTIONAL)),
    answer, .status = 200};

const struct endpoint endpoint_get_answer = {&questions_get_answer,
                                             FIELDS(ID_FIELD, FIELD_OF_WAIT, FIELD_OF_WORKSPACE),
                                             answer, .status_of = answer_status};

const struct endpoint endpoint_list_questions = {
    &questions_list,
    FIELDS(FIELD("payloads", BOOLEAN, items_query, payloads, .fallback = true),
           FIELDS_OF_PAGE(items_query, page.limit, page.after), FIELD_OF_WORKSPACE),
    messages, .status = 200};

static json_object *mailbox(const void *reply)
{
    return encode_mailbox(reply);
}

static json_object *mailboxes(const void *reply)
{
    const struct mailboxes_page *page = reply;
    json_object *array, *out = encode_page("mailboxes", page->next, &array);
    for (size_t i = 0; i < page->count; i++)
        json_out_add(array, NULL, encode_mailbox(&page->at[i]));
    return out;
}

const struct endpoint endpoint_get_mailbox = {
    &mailboxes_get,
    FIELDS(FIELD("address", ADDRESS, mailboxes_request, address, REQUIRED), FIELD_OF_WORKSPACE),
    mailbox, .status = 200};

const struct endpoint endpoint_list_mailboxes = {
    &mailboxes_list,
    FIELDS(FIELD("prefix", NAME, mailboxes_query, prefix, OPTIONAL),
           FIELDS_OF_PAGE(mailboxes_query, page.limit, page.after), FIELD_OF_WORKSPACE),
    mailboxes, .status = 200};

static const struct claim *received_claim(const void *reply)
{
    return &((const struct receiving_reply *)reply)->claim;
}

static json_object *received(const void *reply)
{
    json_object *out = json_out_object();
    encode_claim(out, "messages", received_claim(reply));
    json_out_names(out, "lost", &((const struct receiving_reply *)reply)->lost);
    return out;
}

const struct endpoint endpoint_receive = {
    &receiving_receive,
    FIELDS(FIELD("address", ADDRESS, receiving_request, address, REQUIRED),
           FIELD_OF_COUNT("max", receiving_request, terms.max, 10), FIELD_OF_WAIT,
           FIELD_OF_LEASE(receiving_request, terms.lease),
           FIELD("ack", IDS, receiving_request, ack, BETWEEN(0, BOUNDS_PAGE_ITEMS)),
           FIELD("takeover", BOOLEAN, receiving_request, takeover, OPTIONAL)),
    received, .status = 200, .claim_of = received_claim};

const struct endpoint endpoint_channel = {
    &receiving_check,
    FIELDS(FIELD("address", ADDRESS, receiving_request, address, REQUIRED),
           FIELD_OF_COUNT("max", receiving_request, terms.max, 16),
           FIELD_OF_LEASE(receiving_request, terms.lease)),
    .status = 200};

const struct endpoint endpoint_view_events = {
    &view_read,
    FIELDS(FIELD("after", INTEGER, view_request, after, BETWEEN(0, 9e18), .fallback = -1),
           FIELD_OF_WORKSPACE),
    .status = 200};

static json_object *team(const void *reply)
{
    const struct teams_view *view = reply;
    json_object *out = json_out_object();
    json_out_text(out, "address", view->team.address);
    json_out_names(out, "members", &view->team.members);
    json_out_names(out, "live", &view->live);
    json_out_text(out, "fanout", fanouts[view->team.fanout]);
    json_out_int(out, "queued", view->queued);
    return out;
}

static json_object *teams(const void *reply)
{
    const struct teams_page *page = reply;
    json_object *array, *out = encode_page("teams", page->next, &array);
    for (size_t i = 0; i < page->count; i++)
        json_out_add(array, NULL, team(&page->at[i]));
    return out;
}

#define TEAM_FIELD FIELD("address", ADDRESS, teams_request, address, REQUIRED)
#define MEMBER_FIELD FIELD("member", ADDRESS, teams_request, member, REQUIRED)
#define FANOUT_FIELD FIELD("fanout", CHOICE, teams_request, fanout, .choices = fanouts)

const struct endpoint endpoint_list_teams = {
    &teams_list, FIELDS(FIELDS_OF_PAGE(call_page, limit, after), FIELD_OF_WORKSPACE), teams,
    .status = 200};

const struct endpoint endpoint_get_team = {&teams_get, FIELDS(TEAM_FIELD, FIELD_OF_WORKSPACE), team,
                                           .status = 200};

const struct endpoint endpoint_put_team = {
    &teams_put,
    FIELDS(TEAM_FIELD,
           FIELD("members", ADDRESSES, teams_request, members, REQUIRED,
                 BETWEEN(0, BOUNDS_TEAM_MEMBERS)),
           FANOUT_FIELD),
    team, .status = 200};

const struct endpoint endpoint_delete_team = {&teams_delete, FIELDS(TEAM_FIELD), .status = 204};

const struct endpoint endpoint_join_team = {
    &teams_join, FIELDS(TEAM_FIELD, MEMBER_FIELD, FANOUT_FIELD), team, .status = 200};

const struct endpoint endpoint_leave_team = {&teams_leave, FIELDS(TEAM_FIELD, MEMBER_FIELD), team,
                                             .status = 204};
