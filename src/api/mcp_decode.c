#include "api/mcp_decode.h"

#include <string.h>

#include "base/clock.h"
#include "base/json_scan.h"
#include "base/memory.h"

const char *const mcp_decode_versions[] = {"2026-07-28", "2025-11-25", "2025-06-18", "2025-03-26",
                                           NULL};

static bool fail(struct mcp_message *message, enum mcp_fault fault, const char *problem)
{
    message->fault = fault;
    message->problem = problem;
    return false;
}

/* Made printable. NULL if the member is missing or no string. */
static const char *text_of(struct arena *arena, struct bytes object, const char *name)
{
    const struct bytes value = json_scan_find(object, name);
    if (!value.data || json_scan_kind(value) != JSON_SCAN_STRING)
        return NULL;
    return arena_printable(arena, json_scan_text(arena, value, NULL));
}

static bool same(const char *a, const char *b)
{
    return a && b && strcmp(a, b) == 0;
}

static bool is_known(const char *version)
{
    for (size_t i = 0; mcp_decode_versions[i]; i++) {
        if (same(version, mcp_decode_versions[i]))
            return true;
    }
    return false;
}

static bool read_version(struct arena *arena, const struct mcp_headers *headers, const char *method,
                         struct bytes params, struct mcp_message *message)
{
    const char *modern = mcp_decode_versions[0], *before_it = mcp_decode_versions[1];
    if (same(method, "initialize")) {
        const char *asked = text_of(arena, params, "protocolVersion");
        message->version = is_known(asked) && !same(asked, modern) ? asked : before_it;
        return true;
    }
    const char *in_body =
        text_of(arena, json_scan_find(params, "_meta"), "io.modelcontextprotocol/protocolVersion");
    const char *in_header =
        headers->version ? arena_printable(arena, bytes_of(headers->version)) : NULL;
    message->version = in_body ? in_body : in_header ? in_header : before_it;
    message->is_modern = same(message->version, modern);
    if (in_body && !same(in_body, in_header))
        return fail(message, MCP_HEADER_MISMATCH,
                    "the MCP-Protocol-Version header must equal the version in params._meta");
    if (!is_known(message->version))
        return fail(message, MCP_UNKNOWN_VERSION, "unsupported protocol version");
    if (!message->is_modern || !message->id.data)
        return true;
    if (!in_body)
        return fail(message, MCP_INVALID_PARAMS, "params._meta must name the protocol version");
    if (!same(headers->method, method))
        return fail(message, MCP_HEADER_MISMATCH, "the Mcp-Method header must equal the method");
    if (same(method, "tools/call") && !same(headers->name, text_of(arena, params, "name")))
        return fail(message, MCP_HEADER_MISMATCH, "the Mcp-Name header must equal params.name");
    return true;
}

static bool read_call(struct arena *arena, struct bytes params, struct mcp_message *message)
{
    const char *name = text_of(arena, params, "name");
    const struct mcp_tool *tool = message->tool = mcp_tools_find(bytes_of(name));
    if (!tool)
        return fail(
            message, MCP_INVALID_PARAMS,
            arena_printf(arena, "there is no tool '%s'; tools/list names them", name ? name : ""));
    struct decoding *d = &message->arguments;
    *d = decode_begin(arena, tool->endpoint->fields,
                      arena_new(arena, tool->endpoint->service->request_size));
    if (tool->defaults)
        decode_object(d, bytes_of(tool->defaults));
    d->fields = mcp_tools_fields(tool, arena);
    d->seen = d->given = 0;
    const struct bytes arguments = json_scan_find(params, "arguments");
    if (!arguments.data || json_scan_kind(arguments) == JSON_SCAN_NULL ||
        decode_object(d, arguments))
        decode_end(d);
    if (d->wait > MCP_TOOLS_LONGEST_WAIT_SECONDS * CLOCK_SECOND)
        d->wait = MCP_TOOLS_LONGEST_WAIT_SECONDS * CLOCK_SECOND;
    return true;
}

static bool read_message(struct arena *arena, const struct mcp_headers *headers, struct bytes body,
                         struct mcp_message *message)
{
    static const char *const methods[] = {
        [MCP_INITIALIZE] = "initialize", [MCP_DISCOVER] = "server/discover", [MCP_PING] = "ping",
        [MCP_LIST_TOOLS] = "tools/list", [MCP_CALL_TOOL] = "tools/call",
    };

    struct bytes object;
    struct json_scan_fault fault;
    if (!json_scan(body, &object, &fault))
        return fail(message, MCP_PARSE_ERROR,
                    arena_printf(arena, "the body is not valid JSON at byte %zu: %s", fault.offset,
                                 fault.reason));
    const struct bytes id = json_scan_find(object, "id"), params = json_scan_find(object, "params");
    if (id.data &&
        (json_scan_kind(id) == JSON_SCAN_STRING || json_scan_kind(id) == JSON_SCAN_NUMBER))
        message->id = id;
    const char *method = text_of(arena, object, "method");
    if (!method || !same(text_of(arena, object, "jsonrpc"), "2.0") || id.data != message->id.data)
        return fail(message, MCP_INVALID_REQUEST,
                    "expected one JSON-RPC 2.0 request: an object with "
                    "`jsonrpc`, `method`, and a string or a number as `id`");
    if (!read_version(arena, headers, method, params, message) || !id.data)
        return !message->fault;
    for (message->method = MCP_INITIALIZE; message->method < COUNT_OF(methods); message->method++) {
        if (same(method, methods[message->method]))
            return message->method != MCP_CALL_TOOL || read_call(arena, params, message);
    }
    return fail(message, MCP_UNKNOWN_METHOD,
                arena_printf(arena, "there is no method '%s'; this server has only tools", method));
}

struct mcp_message mcp_decode(struct arena *arena, const struct mcp_headers *headers,
                              struct bytes body)
{
    struct mcp_message message = {0};
    read_message(arena, headers, body, &message);
    return message;
}
