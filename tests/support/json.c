#include "support/json.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/json_scan.h"

const char *json_vformat(const char *format, va_list arguments)
{
    char *requoted = strdupa(format);
    for (char *quote = requoted; (quote = strchr(quote, '\''));)
        *quote = '"';
    /* The compiler checked `format`, and only its quotes have changed. */
    return scratch_vtext(requoted, arguments); // NOLINT(clang-diagnostic-format-nonliteral)
}

const char *json_format(const char *format, ...)
{
    SCRATCH_FORMATTED(text, json_vformat, format);
    return text;
}

static struct bytes step_into(struct bytes parent, const char *step)
{
    if (json_scan_kind(parent) != JSON_SCAN_ARRAY)
        return json_scan_find(parent, step);
    struct bytes element;
    for (long skip = strtol(step, NULL, 10);
         isdigit((unsigned char)*step) && json_scan_element(&parent, &element); skip--) {
        if (skip == 0)
            return element;
    }
    return bytes_of(NULL);
}

static struct bytes find(const char *document, const char *path)
{
    struct bytes value;
    struct json_scan_fault fault;
    if (!document || !json_scan(bytes_of(document), &value, &fault))
        return bytes_of(NULL);
    for (struct bytes rest = bytes_of(*path ? path : NULL); rest.data && value.data;)
        value = step_into(value, scratch_copy(bytes_split(&rest, '.')));
    return value;
}

static struct bytes require(const char *document, const char *path, enum json_scan_kind kind)
{
    static const char *const kinds[] = {
        [JSON_SCAN_NUMBER] = "number", [JSON_SCAN_STRING] = "string", [JSON_SCAN_ARRAY] = "array"};
    const struct bytes value = find(document, path);
    if (!value.data || json_scan_kind(value) != kind)
        unit_fail(UNIT_HERE, "no %s at '%s' in: %.2000s", kinds[kind], path,
                  document ? document : "(nothing)");
    return value;
}

/* A string's text, or any other value as it is. */
static struct bytes plain(struct bytes value)
{
    if (json_scan_kind(value) != JSON_SCAN_STRING)
        return value;
    struct arena arena = {0};
    struct bytes text = json_scan_text(&arena, value, NULL);
    text.data = scratch_copy(text);
    arena_free(&arena);
    return text;
}

const char *json_at(const char *document, const char *path)
{
    const struct bytes value = find(document, path);
    return value.data ? scratch_copy(value) : NULL;
}

const char *json_text(const char *document, const char *path)
{
    return plain(require(document, path, JSON_SCAN_STRING)).data;
}

int64_t json_int(const char *document, const char *path)
{
    return strtoll(require(document, path, JSON_SCAN_NUMBER).data, NULL, 10);
}

struct json_items json_items(const char *document, const char *path)
{
    struct bytes array = require(document, path, JSON_SCAN_ARRAY), element;
    size_t count = 0;
    for (struct bytes rest = array; json_scan_element(&rest, &element);)
        count++;
    struct json_items items = {scratch_new((count + 1) * sizeof *items.at), 0};
    while (json_scan_element(&array, &element))
        items.at[items.count++] = scratch_copy(element);
    return items;
}

const char *json_column(const char *document, const char *path, const char *field)
{
    const struct json_items items = json_items(document, path);
    struct buffer column = {0};
    for (size_t i = 0; i < items.count; i++) {
        const struct bytes value = find(items.at[i], field);
        buffer_add_text(&column, i > 0 ? " " : "");
        buffer_add(&column, value.data ? plain(value) : bytes_of("(missing)"));
    }
    const char *text = scratch_copy(buffer_bytes(&column));
    buffer_free(&column);
    return text;
}

static bool matches(struct bytes value, struct bytes pattern)
{
    const enum json_scan_kind kind = json_scan_kind(pattern);
    if (!value.data || json_scan_kind(value) != kind)
        return !value.data && kind == JSON_SCAN_NULL;
    struct bytes key, wanted, found;
    if (kind == JSON_SCAN_OBJECT) {
        while (json_scan_member(&pattern, &key, &wanted)) {
            if (!matches(json_scan_find(value, plain(key).data), wanted))
                return false;
        }
        return true;
    }
    if (kind != JSON_SCAN_ARRAY)
        return bytes_equal(plain(value), plain(pattern));
    while (json_scan_element(&pattern, &wanted)) {
        if (!json_scan_element(&value, &found) || !matches(found, wanted))
            return false;
    }
    return !json_scan_element(&value, &found);
}

bool json_matches(const char *document, const char *pattern)
{
    const struct bytes value = find(document, ""), wanted = find(pattern, "");
    if (!wanted.data)
        unit_fail(UNIT_HERE, "the pattern is not JSON: %s", pattern);
    return value.data && matches(value, wanted);
}

void json_check(struct unit_place place, const char *document, const char *pattern)
{
    if (!json_matches(document, pattern))
        unit_fail(place, "expected %.2000s\n but got %.2000s", pattern,
                  document ? document : "(nothing)");
}
