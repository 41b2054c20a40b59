#include "api/encode.h"

void encode_time(json_object *parent, const char *key, int64_t time)
{
    if (time)
        json_out_int(parent, key, time);
}

void encode_or_null(json_object *parent, const char *key, int64_t number)
{
    if (number)
        json_out_int(parent, key, number);
    else
        json_out_null(parent, key);
}

json_object *encode_page(const char *key, const char *next, json_object **array)
{
    json_object *page = json_out_object();
    *array = json_out_add(page, key, json_out_array());
    json_out_text(page, "next", next);
    return page;
}

json_object *encode_error(enum result result, const char *message, int64_t index)
{
    json_object *out = json_out_object();
    json_out_text(out, "error", result_code(result));
    json_out_text(out, "message", message);
    if (index >= 0)
        json_out_int(out, "index", index);
    return out;
}

json_object *encode_sent(const struct sending_sent *sent)
{
    json_object *out = json_out_object();
    json_out_text(out, "id", id_format(ID_MESSAGE, sent->id).text);
    json_out_text(out, "to", sent->to);
    json_out_text(out, "state", item_message_state_names[sent->state]);
    json_out_int(out, "createdAt", sent->created_at);
    json_out_int(out, "expiresAt", sent->expires_at);
    json_out_bool(out, "duplicate", sent->duplicate);
    return out;
}

void encode_all_sent(json_object *parent, const char *key, const struct sending_all_sent *sent)
{
    json_object *array = json_out_add(parent, key, json_out_array());
    for (size_t i = 0; i < sent->count; i++)
        json_out_add(array, NULL, encode_sent(&sent->at[i]));
}

static json_object *encode_basics(const struct item *item, struct bytes payload)
{
    json_object *out = json_out_object();
    json_out_text(out, "id", item_id_text(item).text);
    if (item->kind == ITEM_TURN) {
        json_out_text(out, "conversationId", item->lane->name);
        json_out_text(out, "queue", item->queue);
    } else {
        json_out_text(out, "to", item->lane->name);
        json_out_text(out, "from", item->sender);
        if (!item->sender)
            json_out_null(out, "from");
        json_out_text(out, "kind", item_kind_names[item->kind]);
        json_out_text(out, "team", item->team);
        json_out_text(out, "originalId",
                      item->origin ? id_format(ID_MESSAGE, item->origin).text : NULL);
        json_out_text(out, "replyTo", item->reply_to);
        json_out_text(out, "inReplyTo", item->in_reply_to);
    }
    json_out_raw(out, "payload", payload);
    json_out_int(out, "attempt", item_attempt(item));
    json_out_int(out, "createdAt", item->created_at);
    json_out_int(out, "expiresAt", item->expires_at);
    encode_time(out, item->state == ITEM_LEASED ? "leaseExpiresAt" : "dueAt", item->due_at);
    return out;
}

json_object *encode_delivery(const struct claim_delivery *delivery)
{
    const struct item *item = &delivery->item;
    json_object *out = encode_basics(item, delivery->payload);
    json_out_text(out, "receipt",
                  id_format_receipt((struct id_receipt){item->id, item->receipt}).text);
    return out;
}

void encode_claim(json_object *parent, const char *key, const struct claim *claim)
{
    json_object *array = json_out_add(parent, key, json_out_array());
    for (size_t i = 0; i < claim->count; i++)
        json_out_add(array, NULL, encode_delivery(&claim->at[i]));
}

json_object *encode_answer(const struct gate *gate)
{
    json_object *out = json_out_object();
    json_out_raw(out, "payload", gate->answer);
    json_out_text(out, "from", gate->answered_by);
    json_out_int(out, "answeredAt", gate->closed_at);
    return out;
}

json_object *encode_item(const struct items_view *view)
{
    static const char *const gate_states[] = {
        [GATE_OPEN] = "open", [GATE_ANSWERED] = "answered", [GATE_CLOSED] = "closed"};

    const struct item *item = &view->item;
    json_object *out = encode_basics(item, view->payload);
    json_out_text(out, "state", item_state_name(item));
    json_out_raw(out, "result", view->result);
    json_out_bytes(out, "error", item->error);
    if (item->dead_letter)
        json_out_text(out, "deadLetterId", id_format(ID_DEAD_LETTER, item->dead_letter).text);
    if (view->fanout.exists) {
        json_out_names(out, "reached", &view->fanout.reached);
        json_out_names(out, "missed", &view->fanout.missed);
    }
    if (item->kind == ITEM_QUESTION)
        json_out_text(out, "gate", gate_states[view->gate.state]);
    if (view->gate.state == GATE_ANSWERED)
        json_out_add(out, "answer", encode_answer(&view->gate));
    return out;
}

json_object *encode_mailbox(const struct mailboxes_view *view)
{
    json_object *out = json_out_object();
    json_out_text(out, "address", view->address);
    json_out_text(out, "kind", name_kind_text(name_kind_of(view->address)));
    json_out_bool(out, "live", view->live);
    if (!view->own)
        return out;
    json_out_int(out, "queued", view->queued);
    json_out_int(out, "delivering", view->delivering);
    json_out_int(out, "maxQueued", view->max_queued);
    json_out_int(out, "dropped", view->dropped);
    encode_or_null(out, "oldestQueuedAt", view->oldest_queued_at);
    encode_or_null(out, "lastReceivedAt", view->last_received_at);
    return out;
}

json_object *encode_event(const struct event *event)
{
    json_object *out = json_out_object();
    json_out_int(out, "seq", event->seq);
    json_out_text(out, "type", event_type_name(event->type));
    json_out_int(out, "at", event->at);
    json_out_text(out, "id",
                  event->item   ? id_format(event->queue ? ID_TURN : ID_MESSAGE, event->item).text
                  : event->lane ? event->lane
                                : event->queue);
    json_out_text(out, "workspace", event->workspace_name);
    json_out_text(out, event->queue ? "conversationId" : "to", event->lane);
    json_out_text(out, event->item ? "from" : "member", event->sender);
    json_out_text(out, "queue", event->queue);
    if (event->attempt)
        json_out_int(out, "attempt", event->attempt);
    json_out_text(out, "actor", event->actor);
    json_out_text(out, event->item ? "team" : "detail", event->detail);
    return out;
}
