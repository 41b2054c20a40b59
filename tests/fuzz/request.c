/* Routing and decoding of REST requests, and the operation that each comes to.
 *
 * An input is METHOD|PATH|QUERY|HEADER|BODY. HEADER is the value of every header that is read. */
#include <string.h>

#include "api/dispatch.h"
#include "api/encode.h"
#include "api/handlers.h"
#include "api/routes.h"
#include "base/bounds.h"
#include "base/clock.h"
#include "fuzz/fuzz.h"
#include "fuzz/site.h"
#include "http/head.h"
#include "http/url.h"

static void follow(struct arena *arena, const struct route *route,
                   const struct dispatch_parts *parts)
{
    struct endpoint endpoint = *route->endpoint;
    struct decoding decoding =
        decode_begin(arena, endpoint.fields, arena_new(arena, endpoint.service->request_size));
    if (!dispatch_decode(route, parts, &decoding)) {
        FUZZ_REQUIRE(decoding.result == RESULT_INVALID_REQUEST ||
                     decoding.result == RESULT_TOO_LARGE);
        FUZZ_REQUIRE(bytes_are_utf8(bytes_of(decoding.problem)));
        site_require_json(encode_error(decoding.result, decoding.problem, decoding.index));
        return;
    }
    FUZZ_REQUIRE(decoding.wait >= 0 && decoding.wait <= BOUNDS_WAIT_SECONDS * CLOCK_SECOND);
    if (route->handle != rest_plain) /* it may encode something other than the reply */
        endpoint.encode = NULL;
    site_run(&endpoint, &decoding);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct bytes rest = {(const char *)data, size};
    const char *method = site_next_text(&arena, &rest);
    struct dispatch_parts parts = {.path = site_next_text(&arena, &rest)};
    parts.query = site_next_text(&arena, &rest);
    parts.key_header = parts.last_event_id = site_next_text(&arena, &rest);
    parts.body = rest.data ? rest : bytes_of("");
    if (parts.key_header) {
        FUZZ_REQUIRE(head_bearer_token(parts.key_header).size <= size + sizeof(struct id_text));
        FUZZ_REQUIRE(head_cookie(parts.key_header, "c").size <= size + sizeof(struct id_text));
    }
    for (const struct route *route = routes; method && parts.path && route->method; route++) {
        if (strcmp(route->method, method) == 0 && url_matches(route->path, parts.path)) {
            follow(&arena, route, &parts);
            break;
        }
    }
    arena_free(&arena);
    return 0;
}
