#include "support/api.h"

#include <stdlib.h>
#include <string.h>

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
