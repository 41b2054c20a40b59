#include "api/a2a/a2a_decode.h"

#include <string.h>

#include "api/a2a/a2a_params.h"
#include "base/json_scan.h"
#include "base/memory.h"
#include "operations/a2a/a2a_tasks.h"

/* A path is below the agent's URL. Of those that fit, the first counts. */
static const struct binding {
    const char *name, *verb, *path;
    enum a2a_method method;
} bindings[] = {
    {NULL, "GET", A2A_CARD_PATH, A2A_GET_CARD},
    {"SendMessage", "POST", "/message:send", A2A_SEND},
    {"SendStreamingMessage", "POST", "/message:stream", A2A_SEND_STREAMING},
    {"ListTasks", "GET", "/tasks", A2A_LIST_TASKS},
    {"CancelTask", "POST", "/tasks/{id}:cancel", A2A_CANCEL_TASK},
    /* The specification's text has the one, and its proto file the other. */
    {"SubscribeToTask", "POST", "/tasks/{id}:subscribe", A2A_SUBSCRIBE},
    {NULL, "GET", "/tasks/{id}:subscribe", A2A_SUBSCRIBE},
    {"GetTask", "GET", "/tasks/{id}", A2A_GET_TASK},
    {"CreateTaskPushNotificationConfig", "POST", "/tasks/{id}/pushNotificationConfigs",
     A2A_CONFIGURE_PUSH},
    {"ListTaskPushNotificationConfigs", "GET", "/tasks/{id}/pushNotificationConfigs",
     A2A_CONFIGURE_PUSH},
    {"GetTaskPushNotificationConfig", "GET", "/tasks/{id}/pushNotificationConfigs/{config}",
     A2A_CONFIGURE_PUSH},
    {"DeleteTaskPushNotificationConfig", "DELETE", "/tasks/{id}/pushNotificationConfigs/{config}",
     A2A_CONFIGURE_PUSH},
    {"GetExtendedAgentCard", "GET", "/extendedAgentCard", A2A_GET_EXTENDED_CARD},
};

static const struct {
    const struct operation *operation;
    bool (*read)(struct a2a_params *params, struct a2a_request *request);
} methods[] = {
    [A2A_SEND] = {&a2a_tasks_send, a2a_params_of_send},
    [A2A_SEND_STREAMING] = {&a2a_tasks_send, a2a_params_of_send},
    [A2A_GET_TASK] = {&a2a_tasks_get, a2a_params_of_task},
    [A2A_LIST_TASKS] = {&a2a_tasks_list, a2a_params_of_list},
    [A2A_CANCEL_TASK] = {&a2a_tasks_cancel, a2a_params_of_task},
    [A2A_SUBSCRIBE] = {&a2a_tasks_stream, a2a_params_of_task},
};

static const char no_push[] = "this agent sends no push notifications; stream the task, or poll it";

struct decoder {
    struct arena *arena;
    const struct a2a_http *http;
    struct a2a_call call;
    struct a2a_params params;
};

static bool fail(struct decoder *decoder, enum a2a_fault fault, const char *problem)
{
    decoder->call.fault = fault;
    decoder->call.problem = problem;
    return false;
}

static bool fail_for_verb(struct decoder *decoder, const char *allowed)
{
    decoder->call.allowed = allowed;
    return fail(decoder, A2A_WRONG_VERB,
                arena_printf(decoder->arena,
                             "this path takes %s; the agent's card is at " A2A_CARD_PATH
                             " below its URL",
                             allowed));
}

/* The path below the agent's URL, which is empty for the URL itself. NULL if it names no agent. */
static const char *read_agent(struct decoder *decoder)
{
    struct bytes rest = bytes_of(decoder->http->path + strlen(A2A_PREFIX));
    const struct bytes workspace = bytes_split(&rest, '/');
    const struct bytes queue = rest.data ? bytes_split(&rest, '/') : rest;
    if (!queue.data || !name_is_valid(workspace) || !name_is_valid(queue))
        return NULL;
    decoder->call.workspace = arena_copy(decoder->arena, workspace).data;
    decoder->call.request.queue = arena_copy(decoder->arena, queue).data;
    return rest.size > 0 ? queue.data + queue.size : "";
}

static bool read_body(struct decoder *decoder, struct bytes *value)
{
    const struct bytes body = decoder->http->body;
    struct json_scan_fault fault;
    if (!body.data)
        return fail(decoder, A2A_TOO_LARGE, "a request may have at most 8 MiB");
    if ((!decoder->call.is_rpc && bytes_trim(body).size == 0) || json_scan(body, value, &fault))
        return true;
    return fail(decoder, A2A_NOT_JSON,
                arena_printf(decoder->arena, "the body is not valid JSON at byte %zu: %s",
                             fault.offset, fault.reason));
}

static bool is_kind(struct bytes value, enum json_scan_kind kind)
{
    return value.data && json_scan_kind(value) == kind;
}

/* Empty unless it is a string. */
static struct bytes text_of(struct arena *arena, struct bytes object, const char *name)
{
    const struct bytes value = json_scan_find(object, name);
    return is_kind(value, JSON_SCAN_STRING) ? json_scan_text(arena, value, NULL) : bytes_of("");
}

/* A patch number does not count, and no version at all means 0.3. */
static bool check_version(struct decoder *decoder)
{
    struct bytes version = bytes_of(decoder->http->version);
    for (size_t i = 0; i < decoder->params.texts.count && !version.data; i++) {
        if (bytes_mean(decoder->params.texts.at[i].name, bytes_of("A2A-Version")))
            version = decoder->params.texts.at[i].value;
    }
    const char *text = version.data ? arena_copy(decoder->arena, bytes_trim(version)).data : "";
    if (strcmp(text, A2A_VERSION) == 0 ||
        strncmp(text, A2A_VERSION ".", strlen(A2A_VERSION ".")) == 0)
        return true;
    return fail(decoder, A2A_WRONG_VERSION,
                "this agent speaks only A2A 1.0; send the header `A2A-Version: 1.0`, without which "
                "a request counts as 0.3");
}

static bool read_rpc(struct decoder *decoder)
{
    struct bytes envelope = {0};
    if (strcmp(decoder->http->verb, "POST") != 0)
        return fail_for_verb(decoder, "POST");
    if (!read_body(decoder, &envelope))
        return false;
    const struct bytes id = json_scan_find(envelope, "id"),
                       name = text_of(decoder->arena, envelope, "method");
    if (is_kind(id, JSON_SCAN_STRING) || is_kind(id, JSON_SCAN_NUMBER) ||
        is_kind(id, JSON_SCAN_NULL))
        decoder->call.rpc_id = id;
    if (!decoder->call.rpc_id.data || name.size == 0 ||
        !bytes_equal(text_of(decoder->arena, envelope, "jsonrpc"), bytes_of("2.0")))
        return fail(
            decoder, A2A_INVALID_REQUEST,
            "the body must be one JSON-RPC request, with \"jsonrpc\": \"2.0\", an id and a method");
    if (!check_version(decoder))
        return false;
    const struct bytes params = json_scan_find(envelope, "params");
    decoder->params.object = is_kind(params, JSON_SCAN_NULL) ? (struct bytes){0} : params;
    decoder->params.texts = (struct url_pairs){0};
    for (size_t i = 0; i < COUNT_OF(bindings); i++) {
        decoder->call.method = bindings[i].method;
        if (bindings[i].name && bytes_equal(bytes_of(bindings[i].name), name))
            return true;
    }
    return fail(
        decoder, A2A_NO_SUCH_METHOD,
        arena_printf(decoder->arena,
                     "A2A 1.0 has no method '%s'; its methods have names such as SendMessage",
                     arena_printable(decoder->arena, name)));
}

/* What follows a colon is no part of an id, and must be the same in both. */
static bool fits(struct arena *arena, const char *pattern, const char *path,
                 struct url_pairs *captures)
{
    const size_t pattern_size = strcspn(pattern, ":"), path_size = strcspn(path, ":");
    if (strcmp(pattern + pattern_size, path + path_size) != 0)
        return false;
    pattern = arena_copy(arena, (struct bytes){pattern, pattern_size}).data;
    path = arena_copy(arena, (struct bytes){path, path_size}).data;
    if (!url_matches(pattern, path))
        return false;
    *captures = url_captures(arena, pattern, path);
    return true;
}

static bool read_rest(struct decoder *decoder, const char *path)
{
    const char *allowed = NULL;
    for (const struct binding *binding = bindings; binding < bindings + COUNT_OF(bindings);
         binding++) {
        struct url_pairs captures;
        if (!fits(decoder->arena, binding->path, path, &captures))
            continue;
        allowed = allowed ? arena_printf(decoder->arena, "%s, %s", allowed, binding->verb)
                          : binding->verb;
        if (strcmp(binding->verb, decoder->http->verb) != 0)
            continue;
        for (size_t i = 0; i < captures.count; i++)
            *ARENA_PUSH(decoder->arena, &decoder->params.texts) = captures.at[i];
        decoder->call.method = binding->method;
        return binding->method == A2A_GET_CARD ||
               (check_version(decoder) && read_body(decoder, &decoder->params.object));
    }
    if (allowed)
        return fail_for_verb(decoder, allowed);
    return fail(decoder, A2A_NO_SUCH_METHOD,
                arena_printf(decoder->arena, "A2A 1.0 has nothing at %s",
                             arena_printable(decoder->arena, bytes_of(path))));
}

static bool read_params(struct decoder *decoder)
{
    struct a2a_call *call = &decoder->call;
    const struct decoding *decoding = &decoder->params.decoding;
    if (call->method == A2A_GET_CARD)
        return true;
    if (call->method == A2A_CONFIGURE_PUSH)
        return fail(decoder, A2A_NO_PUSH, no_push);
    if (call->method == A2A_GET_EXTENDED_CARD)
        return fail(decoder, A2A_UNSUPPORTED, "this agent has no extended card");
    call->operation = methods[call->method].operation;
    if (!methods[call->method].read(&decoder->params, &call->request))
        return fail(decoder, a2a_fault_of(decoding->result), decoding->refusal.message);
    call->request.returns_immediately &= call->method == A2A_SEND;
    return !decoder->params.wants_push || fail(decoder, A2A_NO_PUSH, no_push);
}

static bool read_call(struct decoder *decoder)
{
    const char *path = read_agent(decoder);
    if (!path)
        return fail(decoder, A2A_NO_SUCH_AGENT,
                    "an agent's URL is /a2a/WORKSPACE/QUEUE/, with the slash at its end");
    decoder->call.is_rpc = !*path;
    if (!url_parse_query(decoder->arena, decoder->http->query, &decoder->params.texts))
        return fail(decoder, A2A_INVALID_PARAMS,
                    "a % in the query is not followed by two hexadecimal digits");
    return (decoder->call.is_rpc ? read_rpc(decoder) : read_rest(decoder, path)) &&
           read_params(decoder);
}

struct a2a_call a2a_decode(struct arena *arena, const struct a2a_http *http)
{
    struct decoder decoder = {arena, http, .params.decoding.arena = arena};
    read_call(&decoder);
    return decoder.call;
}
