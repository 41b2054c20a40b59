#include "service/tokens.h"

#include <stdio.h>

#include "ledger/event.h"

static struct tokens_view view_of(struct txn *txn, const struct token *token)
{
    return (struct tokens_view){.token = *token,
                                .workspace = workspace_get(txn, token->workspace).name};
}

static enum result whoami(struct call *call, const struct call_nothing *request,
                          struct tokens_view *view)
{
    (void)request;
    *view = view_of(call->txn, &call->caller);
    return RESULT_OK;
}
SERVICE(tokens_whoami, whoami, call_nothing, tokens_view, CALL_READER, 0);
SERVICE(tokens_authorize, whoami, call_nothing, tokens_view, CALL_ADMIN, 0);

static enum result login(struct call *call, const struct tokens_login_request *request,
                         struct tokens_view *view)
{
    const struct bytes secret = bytes_trim(request->secret);
    CALL_TRY(call_find_token(call, secret, &call->caller));
    *view = view_of(call->txn, &call->caller);
    snprintf(view->secret.text, sizeof view->secret.text, "%.*s", (int)secret.size, secret.data);
    return RESULT_OK;
}
SERVICE(tokens_login, login, tokens_login_request, tokens_view, CALL_OPEN, 0);

/* The cookie holds the token itself, so the server has nothing to forget. */
SERVICE(tokens_logout, call_do_nothing, call_nothing, call_nothing, CALL_OPEN, 0);

static void log_change(struct txn *txn, enum event_type type, const struct token *token)
{
    event_append(txn, (struct event){.workspace = token->workspace,
                                     .type = type,
                                     .detail = arena_printf(txn->arena, "%s (%s)", token->name.data,
                                                            id_format(ID_TOKEN, token->id).text)});
}

static enum result create(struct call *call, const struct tokens_create_request *request,
                          struct tokens_view *view)
{
    static const char *wildcard[] = {"*"};
    const struct name_list all = {wildcard, 1}, none = {0};

    struct txn *txn = call->txn;
    const enum token_role role = request->role;
    if (role == TOKEN_ADMIN && (request->addresses.at || request->queues.at))
        return txn_refuse(txn, RESULT_INVALID_REQUEST,
                          "addresses, queues: an eddi-admin token reaches everything and cannot be "
                          "narrowed; leave them out, or use the role viewer");
    CALL_TRY(call_check_case(call, &request->addresses));
    struct token token = {
        .name = request->name,
        .role = role,
        .workspace = WORKSPACE_DEFAULT,
        .addresses = request->addresses.at ? request->addresses : all,
        .queues = request->queues.at     ? request->queues
                  : role == TOKEN_VIEWER ? none
                                         : all,
        .may_answer = role == TOKEN_AGENT || (role == TOKEN_VIEWER && request->answer),
        .ends_at = request->ttl ? txn->now + request->ttl : 0,
    };
    if (request->workspace)
        CALL_TRY(call_find_workspace(call, request->workspace, &token.workspace));
    const struct id_text secret = token_issue(txn, &token, NULL);
    log_change(txn, EVENT_ADMIN_TOKEN_CREATED, &token);
    *view = view_of(txn, &token);
    view->secret = secret;
    return RESULT_OK;
}
SERVICE(tokens_create, create, tokens_create_request, tokens_view, CALL_ADMIN, CALL_WRITES);

static enum result list(struct call *call, const struct call_page *query, struct tokens_page *page)
{
    struct txn *txn = call->txn;
    int64_t after;
    CALL_TRY(call_page_start(call, query, ID_TOKEN, &after));
    const struct store_ids ids = token_list(txn, after, query->limit + 1);
    const size_t limit = (size_t)query->limit;
    struct token token;
    for (size_t i = 0; i < ids.count && i < limit && token_get(txn, ids.at[i], &token); i++)
        *ARENA_PUSH(txn->arena, page) = view_of(txn, &token);
    if (ids.count > limit)
        page->next = arena_printf(txn->arena, "%s", id_format(ID_TOKEN, ids.at[limit - 1]).text);
    return RESULT_OK;
}
SERVICE(tokens_list, list, call_page, tokens_page, CALL_ADMIN, 0);

static enum result revoke(struct call *call, const struct tokens_revoke_request *request,
                          struct call_nothing *reply)
{
    (void)reply;
    struct txn *txn = call->txn;
    struct token token;
    if (!token_get(txn, id_parse(ID_TOKEN, request->id), &token) || token.revoked)
        return txn_refuse(txn, RESULT_NOT_FOUND,
                          "no token has that id, or it is revoked already; GET "
                          "/administration/tokens lists the ids");
    token_revoke(txn, token.id);
    log_change(txn, EVENT_ADMIN_TOKEN_REVOKED, &token);
    return RESULT_OK;
}
SERVICE(tokens_revoke, revoke, tokens_revoke_request, call_nothing, CALL_ADMIN, CALL_WRITES);
