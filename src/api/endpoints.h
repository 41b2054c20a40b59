/* An endpoint is an operation with the fields of its request and the encoding of its reply. */
#ifndef RESTANTE_API_ENDPOINTS_H
#define RESTANTE_API_ENDPOINTS_H

#include "api/encode.h"
#include "api/field.h"
#include "base/bounds.h"

struct endpoint {
    const struct service *service;
    const struct field *fields;
    json_object *(*encode)(const void *reply); /* NULL if there is no body */
    int status;
    int (*status_of)(const void *reply);                /* if it varies */
    const struct claim *(*claim_of)(const void *reply); /* if it delivers */
};

/* endpoints_mail.c */
extern const struct endpoint endpoint_send, endpoint_send_batch, endpoint_get_message,
    endpoint_list_messages, endpoint_cancel_message, endpoint_message_history, endpoint_answer,
    endpoint_get_answer, endpoint_list_questions, endpoint_list_mailboxes, endpoint_get_mailbox,
    endpoint_receive, endpoint_channel, endpoint_list_teams, endpoint_get_team, endpoint_put_team,
    endpoint_delete_team, endpoint_join_team, endpoint_leave_team, endpoint_view_events;
extern const struct field endpoint_message_fields[];
extern const char *const endpoint_orders[];
json_object *endpoint_encode_item(const void *reply);
json_object *endpoint_encode_history(const void *reply);
json_object *endpoint_encode_items(const char *key, const struct items_page *page);

/* endpoints_turns.c */
extern const struct endpoint endpoint_submit, endpoint_claim, endpoint_get_turn,
    endpoint_cancel_turn, endpoint_turn_history, endpoint_list_turns, endpoint_list_conversations,
    endpoint_list_queues, endpoint_ack, endpoint_extend, endpoint_release, endpoint_fail;
json_object *endpoint_encode_queue(const void *reply);

/* endpoints_access.c */
extern const struct endpoint endpoint_whoami, endpoint_login, endpoint_logout,
    endpoint_create_session, endpoint_replace_session_token, endpoint_end_session, endpoint_invite,
    endpoint_redeem, endpoint_create_token, endpoint_list_tokens, endpoint_revoke_token;

/* endpoints_admin.c */
extern const struct endpoint endpoint_status, endpoint_live_tail, endpoint_list_dead_letters,
    endpoint_get_dead_letter, endpoint_replay, endpoint_replay_all, endpoint_discard,
    endpoint_discard_all, endpoint_list_workspaces, endpoint_put_workspace, endpoint_set_ceiling,
    endpoint_empty_mailbox, endpoint_pause_queue, endpoint_get_freeze, endpoint_set_freeze,
    endpoint_healthz, endpoint_readyz, endpoint_metrics;

#endif
