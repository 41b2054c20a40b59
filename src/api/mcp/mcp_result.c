#include "api/mcp/mcp_result.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "api/mcp/mcp_hint.h"
#include "base/json_scan.h"

/* Parsers have limits that JSON has not, and a client that cannot parse a reply loses its receipts.
 * .NET's stops at 64 levels and Rust's at 128, the envelope included. Rust's refuses a number that
 * is too large for a double, and Python's one of thousands of digits. */
enum {
    DEEPEST = 60,
    LONGEST_NUMBER = 300,
};
#define LARGEST_NUMBER 1e308

/* A string or a number, or a container that is too deep: the text that stands for it, if any. */
static struct bytes stand_in(struct arena *scratch, struct bytes value)
{
    bool is_awkward = false;
    struct bytes text = value;
    if (json_scan_kind(value) == JSON_SCAN_NUMBER)
        is_awkward =
            value.size > LONGEST_NUMBER || fabs(strtod(value.data, NULL)) >= LARGEST_NUMBER;
    else if (json_scan_kind(value) != JSON_SCAN_STRING)
        is_awkward = true;
    else if (memmem(value.data, value.size, "\\u", 2))
        text = json_scan_text(scratch, value, &is_awkward);
    return is_awkward ? text : (struct bytes){0};
}

/* `object` is followed by a NUL. Returns false, and adds nothing, if any parser can take it. */
static bool make_portable(struct bytes object, struct buffer *out)
{
    struct arena scratch = {0};
    const char *copied = object.data, *end = object.data + object.size;
    size_t depth = 0;
    for (const char *at = object.data; at < end;) {
        const bool opens = *at == '{' || *at == '[';
        if (opens ? depth < DEEPEST : !strchr("\"-0123456789", *at)) {
            depth = depth + opens - (*at == '}' || *at == ']');
            at++;
            continue;
        }
        struct bytes rest = {at - 1, (size_t)(end - at) + 1}, value;
        json_scan_element(&rest, &value);
        const struct bytes text = stand_in(&scratch, value);
        if (text.data) {
            buffer_add(out, (struct bytes){copied, (size_t)(at - copied)});
            json_out_print_text(out, text);
            copied = at + value.size;
        }
        at += value.size;
    }
    arena_free(&scratch);
    if (copied == object.data)
        return false;
    buffer_add(out, (struct bytes){copied, (size_t)(end - copied)});
    return true;
}

/* To the text of an object that has members. */
static void add_hint(struct buffer *object, const char *hint)
{
    if (!hint)
        return;
    object->size--;
    buffer_add_text(object, ",\"hint\":");
    json_out_print_text(object, bytes_of(hint));
    buffer_add_text(object, "}");
}

/* The text keeps every byte of a payload, which a client's own JSON parser may not. */
void mcp_result_show(struct shape *out, struct arena *arena, struct buffer *value, const char *hint,
                     const char *ignored)
{
    struct buffer portable = {0};
    const bool differs = make_portable(buffer_bytes(value), &portable);
    if (ignored)
        hint = mcp_hint_join(
            arena, hint,
            arena_printf(arena, "Ignored, as this tool has no such argument: %s.", ignored));
    if (differs) {
        hint = mcp_hint_join(
            arena, hint,
            "A value that some JSON parsers refuse was rewritten in structuredContent; "
            "the text content has it exactly.");
        add_hint(&portable, hint);
    }
    add_hint(value, hint);
    SHOW_TIMES (out, "content", content, 1) {
        SHOW(&content.element, ALWAYS, text, "type", "text", NULL);
        SHOW(&content.element, ALWAYS, bytes, "text", buffer_bytes(value), NULL);
    }
    SHOW(out, ALWAYS, json, "structuredContent", buffer_bytes(differs ? &portable : value), NULL);
    buffer_free(value);
    buffer_free(&portable);
}
