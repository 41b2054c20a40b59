#include "service/sending.h"

#include <string.h>

#include "mailbox/mailbox.h"

static const char *only_address(const struct token *token)
{
    const struct name_list *addresses = &token->addresses;
    return addresses->count == 1 && !strchr(addresses->at[0], '*') ? addresses->at[0] : NULL;
}

static void count_drop(struct call *call)
{
    mailbox_count_drop(call->txn, call->workspace.id, call->aftermath_name);
}

static enum result send_one(struct call *call, const struct mail *request,
                            struct sending_sent *sent)
{
    struct mail mail = *request;
    if (mail.from)
        CALL_TRY(call_need_address(call, mail.from));
    if (mail.reply_to)
        CALL_TRY(call_need_address(call, mail.reply_to));
    if (!mail.from)
        mail.from = only_address(&call->caller);
    mail.sender_token = mail.from ? 0 : call->caller.id;

    struct item message;
    bool duplicate;
    const enum result result = mail_send(call->txn, &call->workspace, &mail, &message, &duplicate);
    if (result == RESULT_OVER_CEILING) {
        call->aftermath = count_drop;
        call->aftermath_name = mail.to;
    }
    if (result == RESULT_OK)
        *sent = (struct sending_sent){
            message.id, mail.to, message.state, message.created_at, message.expires_at, duplicate};
    return result;
}
SERVICE(sending_one, send_one, mail, sending_sent, CALL_AGENT, CALL_WRITES | CALL_FREEZES);

enum result sending_send_all(struct call *call, const struct sending_batch *batch,
                             struct sending_all_sent *sent)
{
    sent->at = arena_new(call->txn->arena, batch->count * sizeof *sent->at);
    for (; sent->count < batch->count; sent->count++) {
        call->index = (int64_t)sent->count;
        CALL_TRY(send_one(call, &batch->at[sent->count], &sent->at[sent->count]));
    }
    call->index = -1;
    return RESULT_OK;
}
SERVICE(sending_many, sending_send_all, sending_batch, sending_all_sent, CALL_AGENT,
        CALL_WRITES | CALL_FREEZES);
