/* The JSON scanner, beside json-c. json-c accepts more, so it can only vouch for what we accept. */
#include <json.h>
#include <string.h>

#include "base/bounds.h"
#include "base/json_scan.h"
#include "promises/fuzz/fuzz.h"

static void require_value(struct bytes part, struct bytes whole)
{
    struct bytes again;
    struct json_scan_fault fault;
    FUZZ_REQUIRE(part.data >= whole.data && part.data + part.size <= whole.data + whole.size);
    FUZZ_REQUIRE(json_scan(part, &again, &fault) && again.size == part.size);
}

static void check_text(struct arena *arena, struct bytes string)
{
    const struct bytes text = json_scan_text(arena, string, NULL);
    FUZZ_REQUIRE(bytes_are_utf8(text) && text.data[text.size] == '\0');
    if (!memchr(string.data, '\\', string.size))
        FUZZ_REQUIRE(bytes_equal(text, (struct bytes){string.data + 1, string.size - 2}));
}

/* Each part that the scanner finds must be a document itself. Returns the depth. */
static size_t walk(struct arena *arena, struct bytes value)
{
    const enum json_scan_kind kind = json_scan_kind(value);
    if (kind == JSON_SCAN_STRING)
        check_text(arena, value);
    if (kind != JSON_SCAN_ARRAY && kind != JSON_SCAN_OBJECT)
        return 0;
    size_t deepest = 0;
    struct bytes rest = value, key, part;
    while (kind == JSON_SCAN_ARRAY ? json_scan_element(&rest, &part)
                                   : json_scan_member(&rest, &key, &part)) {
        if (kind == JSON_SCAN_OBJECT) {
            require_value(key, value);
            check_text(arena, key);
        }
        require_value(part, value);
        const size_t depth = walk(arena, part);
        deepest = depth > deepest ? depth : deepest;
    }
    return deepest + 1;
}

static void require_json_c_accepts(struct arena *arena, struct bytes value)
{
    json_tokener *tokener = json_tokener_new_ex(2 * BOUNDS_NESTING);
    json_object_put(
        json_tokener_parse_ex(tokener, arena_copy(arena, value).data, (int)value.size + 1));
    FUZZ_REQUIRE(json_tokener_get_error(tokener) == json_tokener_success);
    FUZZ_REQUIRE(json_tokener_get_parse_end(tokener) >= value.size);
    json_tokener_free(tokener);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct bytes document = {(const char *)data, size};
    struct bytes value;
    struct json_scan_fault fault;
    if (!json_scan(document, &value, &fault)) {
        FUZZ_REQUIRE(fault.reason && fault.offset <= size);
        return 0;
    }
    struct arena arena = {0};
    FUZZ_REQUIRE(bytes_are_utf8(document));
    require_value(value, document);
    FUZZ_REQUIRE(walk(&arena, value) == json_scan_depth(value));
    require_json_c_accepts(&arena, value);
    const struct bytes found = json_scan_find(value, "payload");
    if (found.data)
        require_value(found, value);
    arena_free(&arena);
    return 0;
}
