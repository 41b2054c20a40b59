#include "support/api.h"

#include <stdlib.h>
#include <string.h>

#include "base/bounds.h"
#include "base/buffer.h"

struct caller api_token(const struct stack *stack, struct caller peer, const char *fields, ...)
{
    SCRATCH_FORMATTED(more, json_vformat, fields);
    const struct reply reply =
        http_post(stack->admin, "/administration/tokens", "{'name':'test','workspace':'%s',%s}",
                  peer.workspace, more);
    peer.token = json_text(assert_status(reply, 201), "token");
    return peer;
}

struct caller api_workspace(const struct stack *stack)
{
    static int made;
    struct caller agent = stack->nobody;
    agent.workspace = scratch_text("workspace-%d", ++made);
    const char *path = scratch_text("/administration/workspaces/%s", agent.workspace);
    assert_status(http_put(stack->admin, path, "{}"), 200);
    return api_token(stack, agent, "'role':'agent'");
}

const char *api_send(struct caller caller, const char *to, const char *payload, ...)
{
    SCRATCH_FORMATTED(text, json_vformat, payload);
    const struct reply reply =
        http_post(caller, "/v1/messages", "{'to':'%s','payload':%s}", to, text);
    return json_text(assert_status(reply, 201), "id");
}

const char *api_mail(struct caller caller, const char *fields, ...)
{
    SCRATCH_FORMATTED(text, json_vformat, fields);
    return json_text(assert_status(http_post(caller, "/v1/messages", "{%s}", text), 201), "id");
}

const char *api_submit(struct caller caller, const char *conversation, const char *payload, ...)
{
    SCRATCH_FORMATTED(text, json_vformat, payload);
    const char *path = scratch_text("/v1/conversations/%s/turns", conversation);
    return json_text(assert_status(http_post(caller, path, "{'payload':%s}", text), 202), "id");
}

const char *api_receive(struct caller caller, const char *address, const char *body, ...)
{
    SCRATCH_FORMATTED(text, json_vformat, body);
    const char *path = scratch_text("/v1/mailboxes/%s/receive", address);
    return assert_status(http_post(caller, path, "%s", text), 200);
}

const char *api_claim(struct caller caller, const char *queue, const char *body, ...)
{
    SCRATCH_FORMATTED(text, json_vformat, body);
    const char *path = scratch_text("/v1/queues/%s/claim", queue);
    return assert_status(http_post(caller, path, "%s", text), 200);
}

const char *api_receive_one(struct caller caller, const char *address)
{
    const char *reply = api_receive(caller, address, "{'max':1,'waitSeconds':30}");
    assert_json(reply, "{'messages':[{}]}");
    return json_at(reply, "messages.0");
}

const char *api_claim_one(struct caller caller, const char *queue)
{
    const char *reply = api_claim(caller, queue, "{'waitSeconds':30}");
    assert_json(reply, "{'turns':[{}]}");
    return json_at(reply, "turns.0");
}

struct reply api_lease(struct caller caller, const char *delivery, const char *verb,
                       const char *body, ...)
{
    SCRATCH_FORMATTED(text, json_vformat, body);
    const char *path = scratch_text("/v1/leases/%s/%s", json_text(delivery, "receipt"), verb);
    return http_post(caller, path, "%s", text);
}

void api_ack(struct caller caller, const char *delivery)
{
    assert_status(api_lease(caller, delivery, "ack", "{}"), 200);
}

const char *api_item(struct caller caller, const char *id)
{
    const char *collection = strncmp(id, "turn-", 5) == 0 ? "turns" : "messages";
    return assert_status(http_get(caller, "/v1/%s/%s", collection, id), 200);
}

const char *api_state(struct caller caller, const char *id)
{
    return json_text(api_item(caller, id), "state");
}

const char *api_mailbox(struct caller caller, const char *address)
{
    return assert_status(http_get(caller, "/v1/mailboxes/%s", address), 200);
}

const char *api_put_team(struct caller caller, const char *address, const char *body, ...)
{
    SCRATCH_FORMATTED(text, json_vformat, body);
    return assert_status(http_put(caller, scratch_text("/v1/teams/%s", address), "%s", text), 200);
}

void api_await_sweep(const struct stack *stack)
{
    static const char series[] = "restante_last_sweep_timestamp_seconds";
    for (int ends = 0; ends < 2; ends++) {
        const double last = api_metric(stack, series);
        WAIT_UNTIL(api_metric(stack, series) != last);
    }
}

double api_metric_in(const char *exposition, const char *series)
{
    const char *start = scratch_text("\n%s ", series);
    const char *line = exposition ? strstr(exposition, start) : NULL;
    if (!line)
        unit_fail(UNIT_HERE, "there is no series %s", series);
    return strtod(line + strlen(start), NULL);
}

double api_metric(const struct stack *stack, const char *series)
{
    return api_metric_in(assert_status(http_get(stack->nobody, "/metrics"), 200), series);
}

struct caller api_client(struct caller maker, const char *prefix)
{
    const struct reply made =
        http_post(maker, "/v1/tokens", "{'queue':'chat','conversationPrefix':'%s'}", prefix);
    maker.token = json_text(assert_status(made, 201), "token");
    return maker;
}

struct reply api_turn(struct caller caller, const char *conversation, const char *fields, ...)
{
    SCRATCH_FORMATTED(text, json_vformat, fields);
    return http_post(caller, scratch_text("/v1/conversations/%s/turns", conversation), "{%s}",
                     text);
}

/* Sends `calls`, which begins with a comma, and gives how many succeeded. */
static int send_batch(struct caller caller, struct buffer *calls)
{
    const char *replies =
        assert_status(http_post(caller, "/v1/batch", "{'calls':[%s]}", calls->data + 1), 200);
    buffer_free(calls);
    const struct json_items each = json_items(replies, "replies");
    int succeeded = 0;
    for (size_t i = 0; i < each.count; i++)
        succeeded += json_int(each.at[i], "status") < 300;
    return succeeded;
}

int api_submit_many(struct caller caller, const char *prefix, int conversations, int count,
                    const char *fields, ...)
{
    SCRATCH_FORMATTED(more, json_vformat, fields);
    struct buffer calls = {0};
    int accepted = 0;
    for (int i = 0; i < count; i++) {
        buffer_add_text(
            &calls,
            json_format(
                ",{'method':'POST','path':'/v1/conversations/%s%d/turns','body':{'payload':%d,%s}}",
                prefix, i % conversations, i, more));
        if ((i + 1) % BOUNDS_PAGE_ITEMS == 0 || i + 1 == count)
            accepted += send_batch(caller, &calls);
    }
    return accepted;
}

int api_settle_all(struct caller caller, const char *queue, const char *verb, const char *body, ...)
{
    SCRATCH_FORMATTED(text, json_vformat, body);
    for (int settled = 0;;) {
        const struct json_items turns =
            json_items(api_claim(caller, queue, "{'max':%d}", BOUNDS_PAGE_ITEMS), "turns");
        if (turns.count == 0)
            return settled;
        struct buffer calls = {0};
        for (size_t i = 0; i < turns.count; i++)
            buffer_add_text(&calls,
                            json_format(",{'method':'POST','path':'/v1/leases/%s/%s','body':%s}",
                                        json_text(turns.at[i], "receipt"), verb, text));
        assert_int_equal(send_batch(caller, &calls), turns.count);
        settled += (int)turns.count;
    }
}
