/* Decoding of A2A requests in both bindings, and the method that each comes to.
 *
 * An input is VERB|PATH|QUERY|VERSION|BODY, where PATH is what follows /a2a/. */
#include <string.h>

#include "api/a2a/a2a_decode.h"
#include "api/a2a/a2a_show.h"
#include "base/json_scan.h"
#include "promises/fuzz/fuzz.h"
#include "promises/fuzz/site.h"

static void show(struct shape *out, const void *reply)
{
    const struct a2a_reply *tasks = reply;
    if (tasks->one.context)
        a2a_show_task_event(out, &tasks->one);
    else
        a2a_show_page(out, tasks, 1);
}

static void check(struct arena *arena, struct a2a_call *call)
{
    struct bytes id;
    struct json_scan_fault fault;
    FUZZ_REQUIRE(!call->rpc_id.data || json_scan(call->rpc_id, &id, &fault)); /* it is echoed raw */
    if (call->fault) {
        FUZZ_REQUIRE(call->problem && bytes_are_utf8(bytes_of(call->problem)));
        struct buffer error = {0};
        SHAPE_PRINT(&error, a2a_fault_show, call->fault, call->is_rpc, call->problem);
        site_require_json(&error);
    } else if (call->method != A2A_GET_CARD) {
        const struct decoding decoding = {
            .arena = arena, .target = &call->request, .workspace = call->workspace};
        site_run_shown_by(show, call->operation, &decoding);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct bytes rest = {(const char *)data, size};
    const char *verb = site_next_text(&arena, &rest), *path = site_next_text(&arena, &rest);
    struct a2a_http http = {.verb = verb ? verb : "POST",
                            .path = arena_printf(&arena, A2A_PREFIX "%s", path ? path : "")};
    http.query = site_next_text(&arena, &rest);
    http.version = site_next_text(&arena, &rest);
    /* Left where it is if it can be, so that ASan sees a read past its end. */
    http.body = rest.data ? rest : bytes_of("");
    if (memmem(http.body.data, http.body.size, SITE_TASK, strlen(SITE_TASK)))
        http.body = site_fill_in(&arena, http.body);
    struct a2a_call call = a2a_decode(&arena, &http);
    check(&arena, &call);
    arena_free(&arena);
    return 0;
}
