#include "cli/compose.h"

#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "base/json_scan.h"
#include "base/memory.h"
#include "client/client.h"

/* Enough digits for a century in milliseconds. */
#define SECONDS_FORMAT "%.14g"

struct bytes compose_json(struct arena *arena, json_object *value)
{
    if (!value)
        return (struct bytes){0};
    struct buffer text = {0};
    json_out_finish(value, &text);
    const struct bytes copy = arena_copy(arena, buffer_bytes(&text));
    buffer_free(&text);
    return copy;
}

struct bytes compose_string(struct arena *arena, struct bytes text)
{
    return compose_json(arena,
                        memory_checked(json_object_new_string_len(text.data, (int)text.size)));
}

void compose_add_utf8(struct buffer *out, struct bytes text)
{
    while (text.size > 0) {
        const size_t length = bytes_utf8_length(text), taken = length > 0 ? length : 1;
        buffer_add(out, length > 0 ? (struct bytes){text.data, length} : bytes_of("\xEF\xBF\xBD"));
        text = (struct bytes){text.data + taken, text.size - taken};
    }
}

struct bytes compose_without_cut_character(struct bytes text)
{
    for (size_t back = 1; back <= 3 && back <= text.size; back++) {
        const uint8_t byte = (uint8_t)text.data[text.size - back];
        if ((byte & 0xC0) == 0x80)
            continue;
        const size_t length = byte >= 0xF0 ? 4 : byte >= 0xE0 ? 3 : byte >= 0xC0 ? 2 : 1;
        text.size -= length > back ? back : 0;
        break;
    }
    return text;
}

void compose_members(struct arena *arena, json_object *body, struct bytes object)
{
    for (struct bytes key, value; object.data && json_scan_member(&object, &key, &value);)
        json_out_raw(body, json_scan_text(arena, key, NULL).data, value);
}

const char *compose_seconds_text(struct arena *arena, int64_t duration)
{
    return arena_printf(arena, SECONDS_FORMAT, clock_seconds(duration));
}

void compose_seconds(json_object *body, const char *key, int64_t duration)
{
    char text[32];
    snprintf(text, sizeof text, SECONDS_FORMAT, clock_seconds(duration));
    json_out_raw(body, key, bytes_of(text));
}

void compose_option(json_object *body, const char *key, const struct invocation *call,
                    const char *option)
{
    if (!invocation_text(call, option))
        return;
    const int64_t number = invocation_number(call, option, 0);
    if (command_option_named(call->command, option)->type == COMMAND_INTEGER)
        json_out_int(body, key, number);
    else
        compose_seconds(body, key, number);
}

const char *compose_query(struct arena *arena, const char *path, const char *name,
                          const char *value)
{
    if (!value)
        return path;
    return arena_printf(arena, "%s%c%s=%s", path, strchr(path, '?') ? '&' : '?', name,
                        client_escape(arena, value));
}
