#include "cli/api/turn_steps.h"

#include <inttypes.h>

#include "cli/duration.h"
#include "cli/listing.h"

static const char *length_of(struct arena *arena, struct bytes step)
{
    const int64_t ended = pluck_int(step, "endedAt"), length = ended - pluck_int(step, "startedAt");
    if (ended == 0)
        return "waits";
    return length < CLOCK_SECOND ? arena_printf(arena, "%" PRId64 "ms", length)
                                 : arena_printf(arena, "%s", duration_format(length).text);
}

/* A wait's result and a call's are wrapped in how they ended. */
static struct bytes gist_of(struct bytes step)
{
    static const char *const parts[] = {"payload", "result", "error", "reason", "state", NULL};

    const struct bytes result = json_scan_find(step, "result");
    if (pluck_is(step, "kind", "\"step\""))
        return result;
    for (const char *const *part = parts; *part; part++) {
        if (json_scan_find(result, *part).data)
            return json_scan_find(result, *part);
    }
    return json_scan_find(step, "prompt");
}

void turn_steps_add(struct invocation *call, const char *id, struct buffer *out)
{
    struct table table = {.columns = TABLE_COLUMNS(
                              {"STEP", "name", TABLE_VALUE}, {"KIND", "kind", TABLE_VALUE},
                              {"ATTEMPT", "attempt", TABLE_VALUE},
                              {"STARTED", "startedAt", TABLE_TIME}, {"TOOK", "took", TABLE_VALUE},
                              {"USAGE", "usage", TABLE_USAGE}, {"RESULT", "gist", TABLE_EXCERPT})};
    const char *path = remote_path(call, "/v1/turns/%s/steps?payloads=true", id);
    struct listing listing = {call, remote_in_workspace(call, path), .member = "steps"};
    for (struct bytes step; listing_next(&listing, &step);) {
        struct arena arena = {0};
        json_object *row = json_out_object();
        json_out_text(row, "took", length_of(&arena, step));
        json_out_raw(row, "gist", gist_of(step));
        compose_members(&arena, row, step);
        table_add(&table, compose_json(&arena, row));
        arena_free(&arena);
    }
    table_finish(&table, out);
}

/* NOLINTNEXTLINE(misc-no-recursion): the server bounds the depth */
static void add_family(struct invocation *call, const char *id, int depth, struct table *table)
{
    const char *path = remote_path(call, "/v1/turns/%s/children?payloads=false", id);
    struct listing listing = {call, remote_in_workspace(call, path), .member = "turns"};
    for (struct bytes child; listing_next(&listing, &child);) {
        const char *child_id = client_escape(&call->arena, pluck_text(&call->arena, child, "id"));
        json_object *row = json_out_object();
        json_out_text(row, "branch", arena_printf(&call->arena, "%*s%s", 2 * depth, "", child_id));
        compose_members(&call->arena, row, child);
        table_add(table, compose_json(&call->arena, row));
        if (pluck_int(child, "children") > 0)
            add_family(call, child_id, depth + 1, table);
    }
}

void turn_steps_add_children(struct invocation *call, const char *id, struct buffer *out)
{
    struct table table = {
        .columns = TABLE_COLUMNS({"CHILD", "branch", TABLE_VALUE}, {"QUEUE", "queue", TABLE_VALUE},
                                 {"STATE", "state", TABLE_VALUE}, {"STEPS", "steps", TABLE_VALUE},
                                 {"USAGE", "totalUsage", TABLE_USAGE}, TABLE_WAITING_COLUMN)};
    add_family(call, id, 0, &table);
    table_finish(&table, out);
}
