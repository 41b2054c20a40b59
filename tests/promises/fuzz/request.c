/* Routing and decoding of REST requests, and the operation that each comes to.
 *
 * An input is METHOD|PATH|QUERY|HEADER|BODY. HEADER is the value of every header that is read. */
#include <string.h>

#include "api/rest/rest_decode.h"
#include "api/router/routes.h"
#include "base/bounds.h"
#include "base/clock.h"
#include "call/shape.h"
#include "http/headers.h"
#include "promises/fuzz/fuzz.h"
#include "promises/fuzz/site.h"

static void follow(struct arena *arena, const struct operation *operation,
                   const struct rest_parts *parts)
{
    struct decoding decoding =
        decode_begin(arena, operation->fields, arena_new(arena, operation->request_size));
    if (!rest_decode(operation, parts, &decoding)) {
        FUZZ_REQUIRE(decoding.result == RESULT_INVALID_REQUEST ||
                     decoding.result == RESULT_TOO_LARGE);
        FUZZ_REQUIRE(bytes_are_utf8(bytes_of(decoding.refusal.message)));
        struct buffer refusal = {0};
        SHAPE_PRINT(&refusal, shape_refusal, decoding.result, &decoding.refusal);
        site_require_json(&refusal);
        return;
    }
    FUZZ_REQUIRE(decoding.wait >= 0 && decoding.wait <= BOUNDS_WAIT_SECONDS * CLOCK_SECOND);
    site_run(operation, &decoding);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct bytes rest = {(const char *)data, size};
    const char *method = site_next_text(&arena, &rest);
    struct rest_parts parts = {.path = site_next_text(&arena, &rest), .path_is_encoded = true};
    parts.query = site_next_text(&arena, &rest);
    parts.key_header = parts.last_event_id = site_next_text(&arena, &rest);
    parts.body = rest.data ? rest : bytes_of("");
    if (parts.key_header) {
        FUZZ_REQUIRE(headers_bearer_token(parts.key_header).size <= size + sizeof(struct id_text));
        FUZZ_REQUIRE(headers_cookie(parts.key_header, "c").size <= size + sizeof(struct id_text));
    }
    const struct route *route = method && parts.path ? routes_find(method, parts.path) : NULL;
    if (route)
        follow(&arena, route->operation, &parts);
    arena_free(&arena);
    return 0;
}
