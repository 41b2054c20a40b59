/* Decoding of MCP messages, and the operation that a tool call comes to.
 *
 * An input is VERSION|METHOD|NAME|BODY, of which the first three are MCP's headers. */
#include <string.h>

#include "api/mcp/mcp_decode.h"
#include "api/mcp/mcp_result.h"
#include "base/clock.h"
#include "base/json_scan.h"
#include "promises/fuzz/fuzz.h"
#include "promises/fuzz/site.h"

static void check(const struct mcp_message *message)
{
    const struct decoding *arguments = &message->arguments;
    struct bytes id;
    struct json_scan_fault fault;
    FUZZ_REQUIRE(!message->id.data || json_scan(message->id, &id, &fault)); /* it is echoed raw */
    FUZZ_REQUIRE(bytes_are_utf8(bytes_of(message->version ? message->version : "")));
    if (message->fault) {
        FUZZ_REQUIRE(message->problem && bytes_are_utf8(bytes_of(message->problem)));
    } else if (message->method != MCP_CALL_TOOL) {
        FUZZ_REQUIRE((message->method == MCP_NOTIFICATION || message->method == MCP_CANCEL) ==
                     !message->id.data);
    } else if (arguments->result != RESULT_OK) {
        FUZZ_REQUIRE(arguments->refusal.message &&
                     bytes_are_utf8(bytes_of(arguments->refusal.message)));
    } else {
        FUZZ_REQUIRE(!message->ignored || bytes_are_utf8(bytes_of(message->ignored)));
        FUZZ_REQUIRE(arguments->wait <= MCP_TOOLS_LONGEST_WAIT_SECONDS * CLOCK_SECOND);
        site_run(message->tool->operation, arguments);
    }
}

/* Whatever a payload holds, the result that carries it is JSON. */
static void check_as_payload(struct arena *arena, struct bytes body)
{
    struct bytes payload;
    struct json_scan_fault fault;
    if (!json_scan(body, &payload, &fault) || json_scan_depth(payload) > BOUNDS_NESTING)
        return;
    struct buffer value = {0}, result = {0};
    struct shape out = shape_open(&value);
    SHOW(&out, ALWAYS, json, "payload", payload, NULL);
    shape_close(&out);
    SHAPE_PRINT(&result, mcp_result_show, arena, &value, NULL, NULL);
    site_require_json(&result);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct bytes rest = {(const char *)data, size};
    struct mcp_headers headers = {.version = site_next_text(&arena, &rest)};
    headers.method = site_next_text(&arena, &rest);
    headers.name = site_next_text(&arena, &rest);
    /* Left where it is if it can be, so that ASan sees a read past its end. */
    struct bytes body = rest.data ? rest : bytes_of("");
    if (memmem(body.data, body.size, SITE_RECEIPT, strlen(SITE_RECEIPT)))
        body = site_fill_in(&arena, body);
    const struct mcp_message message = mcp_decode(&arena, &headers, body, "run:1");
    check(&message);
    check_as_payload(&arena, body);
    arena_free(&arena);
    return 0;
}
