/* Tokens, signing in, sessions and invites. */
#include "api/endpoints.h"
#include "base/clock.h"
#include "service/sessions.h"

#define PATTERNS_FIELD(name, tag, member, ...) \
    FIELD(name, PATTERNS, tag, member, .most = BOUNDS_PAGE_ITEMS, __VA_ARGS__)
#define SECRET_FIELD(name, tag, member) FIELD(name, TEXT, tag, member, REQUIRED, BETWEEN(0, 4096))

static json_object *token(const void *reply)
{
    const struct tokens_view *view = reply;
    json_object *out = json_out_object();
    json_out_text(out, "id", id_format(ID_TOKEN, view->token.id).text);
    json_out_bytes(out, "name", view->token.name);
    json_out_text(out, "role", token_role_names[view->token.role]);
    json_out_text(out, "workspace", view->workspace);
    json_out_names(out, "addresses", &view->token.addresses);
    json_out_names(out, "queues", &view->token.queues);
    json_out_bool(out, "answer", view->token.may_answer);
    json_out_int(out, "createdAt", view->token.created_at);
    encode_time(out, "expiresAt", view->token.ends_at);
    if (view->token.parent)
        json_out_text(out, "parent", id_format(ID_TOKEN, view->token.parent).text);
    return out;
}

static json_object *new_token(const void *reply)
{
    json_object *out = token(reply);
    json_out_text(out, "token", ((const struct tokens_view *)reply)->secret.text);
    return out;
}

static json_object *tokens(const void *reply)
{
    const struct tokens_page *page = reply;
    json_object *array, *out = encode_page("tokens", page->next, &array);
    for (size_t i = 0; i < page->count; i++)
        json_out_add(array, NULL, token(&page->at[i]));
    return out;
}

const struct endpoint endpoint_whoami = {&tokens_whoami, FIELDS(FIELD_OF_WORKSPACE), token,
                                         .status = 200};

const struct endpoint endpoint_login = {&tokens_login,
                                        FIELDS(SECRET_FIELD("token", tokens_login_request, secret)),
                                        token, .status = 200};

const struct endpoint endpoint_logout = {&tokens_logout, NO_FIELDS, .status = 204};

const struct endpoint endpoint_create_token = {
    &tokens_create,
    FIELDS(
        FIELD("name", LABEL, tokens_create_request, name, REQUIRED),
        FIELD("role", CHOICE, tokens_create_request, role, REQUIRED, .choices = token_role_names),
        FIELD("workspace", NAME, tokens_create_request, workspace, OPTIONAL),
        PATTERNS_FIELD("addresses", tokens_create_request, addresses, OPTIONAL),
        PATTERNS_FIELD("queues", tokens_create_request, queues, OPTIONAL),
        FIELD("answer", BOOLEAN, tokens_create_request, answer, OPTIONAL),
        FIELD_OF_TTL(tokens_create_request, ttl, 0)),
    new_token, .status = 201};

const struct endpoint endpoint_list_tokens = {
    &tokens_list, FIELDS(FIELDS_OF_PAGE(call_page, limit, after)), tokens, .status = 200};

const struct endpoint endpoint_revoke_token = {
    &tokens_revoke, FIELDS(FIELD("id", ID, tokens_revoke_request, id, REQUIRED)), .status = 204};

static json_object *session(const void *reply)
{
    const struct sessions_reply *made = reply;
    json_object *out = json_out_object();
    json_out_text(out, "address", made->address);
    json_out_text(out, "token", made->secret.text);
    return out;
}

#define SESSION_FIELD FIELD("address", ADDRESS, sessions_request, address, REQUIRED)

const struct endpoint endpoint_create_session = {
    &sessions_create,
    FIELDS(FIELD("name", ADDRESS, sessions_create_request, name, OPTIONAL),
           PATTERNS_FIELD("queues", sessions_create_request, queues, OPTIONAL)),
    session, .status = 201};

const struct endpoint endpoint_replace_session_token = {
    &sessions_replace_token, FIELDS(SESSION_FIELD), session, .status = 201};

const struct endpoint endpoint_end_session = {&sessions_end, FIELDS(SESSION_FIELD), .status = 204};

/* rest.c adds the URL, which depends on the request's Host. */
static json_object *invitation(const void *reply)
{
    const struct sessions_invitation *made = reply;
    json_object *out = json_out_object();
    json_out_text(out, "code", made->code.text);
    json_out_int(out, "expiresAt", made->expires_at);
    return out;
}

const struct endpoint endpoint_invite = {
    &sessions_invite,
    FIELDS(PATTERNS_FIELD("addresses", sessions_invite_request, addresses, REQUIRED, .least = 1),
           PATTERNS_FIELD("queues", sessions_invite_request, queues, OPTIONAL),
           FIELD("answer", BOOLEAN, sessions_invite_request, answer, OPTIONAL),
           FIELD_OF_TTL(sessions_invite_request, ttl, CLOCK_HOUR)),
    invitation, .status = 201};

const struct endpoint endpoint_redeem = {
    &sessions_redeem, FIELDS(SECRET_FIELD("code", sessions_redeem_request, code)), new_token,
    .status = 201};
