/* The JSON shapes that more than one reply has. Each returns a new object. */
#ifndef RESTANTE_API_ENCODE_H
#define RESTANTE_API_ENCODE_H

#include "base/json_out.h"
#include "queue/claim.h"
#include "service/items.h"
#include "service/mailboxes.h"
#include "service/sending.h"

json_object *encode_error(enum result result, const char *message, int64_t index);
json_object *encode_sent(const struct sending_sent *sent);
json_object *encode_delivery(const struct claim_delivery *delivery);
json_object *encode_item(const struct items_view *view);
json_object *encode_answer(const struct gate *gate);
json_object *encode_mailbox(const struct mailboxes_view *view);
json_object *encode_event(const struct event *event);

/* `{key: [], next}`; `*array` is the array to fill. */
json_object *encode_page(const char *key, const char *next, json_object **array);

/* These add a member to `parent`. A time of 0 is left out, or null. */
void encode_all_sent(json_object *parent, const char *key, const struct sending_all_sent *sent);
void encode_claim(json_object *parent, const char *key, const struct claim *claim);
void encode_time(json_object *parent, const char *key, int64_t time);
void encode_or_null(json_object *parent, const char *key, int64_t number);

#endif
