/* POST /mcp. It keeps no session: each request has its own token, and one JSON reply. */
#include "api/handlers.h"
#include "api/mcp_decode.h"
#include "api/task.h"
#include "base/clock.h"

static const char instructions[] =
    "Restante is a durable mailbox shared with other agents and with people. Call whoami for your "
    "addresses. Acknowledge each message that you receive, or it comes again. A call that waits "
    "returns within 50 seconds, and its `hint` says how to go on.";

struct mcp_call {
    struct mcp_message message;
    const char *question; /* of an ask, once it is sent */
};

static void send_envelope(struct request *request, int status, const char *key,
                          json_object *content)
{
    const struct mcp_call *state = request->context;
    json_object *envelope = json_out_object();
    json_out_text(envelope, "jsonrpc", "2.0");
    json_out_raw(envelope, "id", state->message.id.data ? state->message.id : bytes_of("null"));
    json_out_add(envelope, key, content);
    request_reply(request, status, NULL, envelope);
}

static void add_versions(json_object *parent, const char *key)
{
    json_object *versions = json_out_add(parent, key, json_out_array());
    for (size_t i = 0; mcp_decode_versions[i]; i++)
        json_out_text(versions, NULL, mcp_decode_versions[i]);
}

static void send_fault(struct request *request, const struct mcp_message *message)
{
    json_object *error = json_out_object();
    json_out_int(error, "code", message->fault);
    json_out_text(error, "message", message->problem);
    if (message->fault == MCP_UNKNOWN_VERSION) {
        json_object *data = json_out_add(error, "data", json_out_object());
        add_versions(data, "supported");
        json_out_text(data, "requested", message->version);
    }
    const int status = message->fault == MCP_UNKNOWN_METHOD ? (message->is_modern ? 404 : 200)
                       : message->fault == MCP_INVALID_PARAMS && message->method == MCP_CALL_TOOL
                           ? 200
                           : 400;
    send_envelope(request, status, "error", error);
}

static void send_result(struct request *request, json_object *result)
{
    const struct mcp_call *state = request->context;
    json_out_text(result, "resultType", state->message.is_modern ? "complete" : NULL);
    send_envelope(request, 200, "result", result);
}

/* The text keeps every digit of a payload, which a client's own JSON parser may not. */
static void send_tool_result(struct request *request, json_object *value, bool is_error)
{
    struct buffer text = {0};
    json_out_finish(value, &text);
    json_object *result = json_out_object();
    json_object *part =
        json_out_add(json_out_add(result, "content", json_out_array()), NULL, json_out_object());
    json_out_text(part, "type", "text");
    json_out_bytes(part, "text", buffer_bytes(&text));
    json_out_raw(result, "structuredContent", buffer_bytes(&text));
    json_out_bool(result, "isError", is_error);
    buffer_free(&text);
    send_result(request, result);
}

static void send_tool_error(struct request *request, enum result result, const char *problem,
                            int64_t index)
{
    json_object *error = encode_error(result, problem, index);
    const int status = result_http_status(result);
    json_out_text(error, "hint",
                  status == 429 || status == 503
                      ? "This may pass. Wait a few seconds, then make the same call again."
                      : "The same call would fail again.");
    send_tool_result(request, error, true);
}

static void respond_with_answer(struct request *request, const struct job *job)
{
    const struct mcp_call *state = request->context;
    const struct gate *gate = job->reply;
    /* An ask has been sent by now, and its caller must learn that even if the wait fails. */
    if (job->result != RESULT_OK && !(state->question && result_http_status(job->result) == 503)) {
        send_tool_error(request, job->result, job->call.problem, -1);
        return;
    }
    const bool answered = job->result == RESULT_OK && gate->state == GATE_ANSWERED;
    json_object *value = answered ? encode_answer(gate) : json_out_object();
    json_out_text(value, "id", ((const struct items_request *)request->input)->id);
    json_out_bool(value, "answered", answered);
    json_out_text(value, "hint", answered ? NULL : state->message.tool->if_waiting);
    send_tool_result(request, value, false);
}

static void await_answer(struct request *request, const struct sending_sent *sent)
{
    struct mcp_call *state = request->context;
    struct items_request *question = arena_new(&request->arena, sizeof *question);
    question->id = state->question =
        arena_printf(&request->arena, "%s", id_format(ID_MESSAGE, sent->id).text);
    request->endpoint = &endpoint_get_answer;
    request->input = question;
    task_start(request, request->endpoint->service, respond_with_answer);
}

static void respond(struct request *request, const struct job *job)
{
    const struct mcp_tool *tool = ((const struct mcp_call *)request->context)->message.tool;
    if (job->result != RESULT_OK) {
        send_tool_error(request, job->result, job->call.problem, job->call.index);
    } else if (tool->endpoint == &endpoint_send && tool->if_waiting) {
        await_answer(request, job->reply);
    } else {
        json_object *value = tool->endpoint->encode(job->reply);
        json_out_text(value, "hint",
                      job->call.wait.topic == CALL_NO_WAIT ? NULL : tool->if_waiting);
        send_tool_result(request, value, false);
    }
}

static void call_tool(struct request *request, const struct mcp_message *message)
{
    const struct decoding *arguments = &message->arguments;
    if (arguments->result != RESULT_OK) {
        send_tool_error(request, arguments->result, arguments->problem, arguments->index);
        return;
    }
    request->endpoint = message->tool->endpoint;
    request->input = arguments->target;
    request->wait = arguments->wait;
    task_start(request, request->endpoint->service,
               request->endpoint == &endpoint_get_answer ? respond_with_answer : respond);
}

static json_object *introduction(const struct mcp_message *message)
{
    json_object *result = json_out_object(), *server = json_out_object();
    json_out_text(server, "name", "restante");
    json_out_text(server, "version", PACKAGE_VERSION);
    json_out_raw(result, "capabilities", bytes_of("{\"tools\":{}}"));
    json_out_text(result, "instructions", instructions);
    if (message->method == MCP_INITIALIZE) {
        json_out_text(result, "protocolVersion", message->version);
        json_out_add(result, "serverInfo", server);
    } else {
        add_versions(result, "supportedVersions");
        json_out_add(json_out_add(result, "_meta", json_out_object()),
                     "io.modelcontextprotocol/serverInfo", server);
    }
    return result;
}

static void describe(struct request *request, const struct mcp_message *message)
{
    const bool introduces = message->method == MCP_INITIALIZE || message->method == MCP_DISCOVER;
    json_object *result = introduces ? introduction(message) : json_out_object();
    if (message->method == MCP_LIST_TOOLS)
        json_out_add(result, "tools", mcp_tools_describe(&request->arena));
    if (message->is_modern && message->method != MCP_PING) {
        json_out_int(result, "ttlMs", CLOCK_HOUR);
        json_out_text(result, "cacheScope", "private");
    }
    send_result(request, result);
}

/* A bad token is an HTTP refusal, for the client; all else is a result, for the model. */
static bool admit(struct request *request)
{
    const struct exchange *exchange = request->exchange;
    if (exchange_param(exchange, "HTTP_ORIGIN") && !request_is_same_origin(request)) {
        request_refuse(request, RESULT_FORBIDDEN, "a page of another origin may not call /mcp", -1);
        return false;
    }
    if (!request_admit(request))
        return false;
    if (exchange_body(exchange).data)
        return true;
    request_refuse(request, RESULT_TOO_LARGE, "a request may have at most 8 MiB", -1);
    return false;
}

void mcp_serve(struct request *request)
{
    const struct exchange *exchange = request->exchange;
    if (!admit(request))
        return;
    const struct mcp_headers headers = {exchange_param(exchange, "HTTP_MCP_PROTOCOL_VERSION"),
                                        exchange_param(exchange, "HTTP_MCP_METHOD"),
                                        exchange_param(exchange, "HTTP_MCP_NAME")};
    struct mcp_call *state = request->context = arena_new(&request->arena, sizeof *state);
    const struct mcp_message *message = &state->message;
    state->message = mcp_decode(&request->arena, &headers, exchange_body(exchange));
    if (message->fault)
        send_fault(request, message);
    else if (message->method == MCP_NOTIFICATION)
        request_reply(request, 202, NULL, NULL);
    else if (message->method == MCP_CALL_TOOL)
        call_tool(request, message);
    else
        describe(request, message);
}
