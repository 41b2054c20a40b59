#include "api/a2a/a2a_show.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>

#include "base/clock.h"
#include "base/json_scan.h"
#include "base/memory.h"
#include "operations/a2a/a2a_parts.h"

const char *const a2a_show_state_names[] = {"TASK_STATE_UNSPECIFIED",    "TASK_STATE_SUBMITTED",
                                            "TASK_STATE_WORKING",        "TASK_STATE_COMPLETED",
                                            "TASK_STATE_FAILED",         "TASK_STATE_CANCELED",
                                            "TASK_STATE_INPUT_REQUIRED", "TASK_STATE_REJECTED",
                                            "TASK_STATE_AUTH_REQUIRED",  NULL};

static void show_ids(struct shape *out, const struct a2a_view *view, const char *id_name)
{
    SHOW(out, ALWAYS, text, id_name, id_format(ID_TURN, view->task.turn).text, NULL);
    SHOW(out, ALWAYS, text, "contextId", view->context, NULL);
}

/* A list of parts may not be empty, so no chunks are one empty text. */
static void show_parts(struct shape *out, const struct output_chunk *chunks, size_t count)
{
    struct buffer parts = {0};
    buffer_add_text(&parts, count > 0 ? "[" : "[{\"text\":\"\"}");
    for (size_t i = 0; i < count; i++) {
        buffer_add_text(&parts, i > 0 ? "," : "");
        a2a_parts_of_value(&parts, chunks[i].data);
    }
    buffer_add_text(&parts, "]");
    SHOW(out, ALWAYS, json, "parts", buffer_bytes(&parts), NULL);
    buffer_free(&parts);
}

/* `number` is that of a prompt, or 0 for a remark. */
static void show_agent(struct shape *out, const struct a2a_view *view, int64_t number)
{
    char id[2 * sizeof(struct id_text)];
    snprintf(id, sizeof id, "%s-%" PRId64, id_format(ID_TURN, view->task.turn).text, number);
    show_ids(out, view, "taskId");
    SHOW(out, ALWAYS, text, "messageId", id, NULL);
    SHOW(out, ALWAYS, text, "role", "ROLE_AGENT", NULL);
}

static void show_prompt(struct shape *out, const struct a2a_view *view, struct task_message prompt)
{
    show_agent(out, view, prompt.number);
    show_parts(out, &(struct output_chunk){.data = prompt.json}, prompt.json.data != NULL);
}

/* With the ids that it may have lacked, and under the names that A2A prints. */
static void show_original(struct shape *out, const struct a2a_view *view, struct bytes original)
{
    static const struct {
        const char *name, *alias;
    } kept[] = {{"messageId", "message_id"},
                {"parts", "parts"},
                {"metadata", "metadata"},
                {"extensions", "extensions"},
                {"referenceTaskIds", "reference_task_ids"}};

    show_ids(out, view, "taskId");
    SHOW(out, ALWAYS, text, "role", "ROLE_USER", NULL);
    for (size_t i = 0; i < COUNT_OF(kept); i++) {
        const struct bytes value = json_scan_find(original, kept[i].name);
        SHOW(out, IF_ANY, json, kept[i].name,
             value.data ? value : json_scan_find(original, kept[i].alias), NULL);
    }
}

static void show_timestamp(struct shape *out, int64_t at)
{
    const time_t seconds = at / CLOCK_SECOND;
    struct tm utc;
    char text[48];
    const size_t size = strftime(text, sizeof text, "%FT%T", gmtime_r(&seconds, &utc));
    snprintf(text + size, sizeof text - size, ".%03dZ", (int)(at % CLOCK_SECOND));
    SHOW(out, ALWAYS, text, "timestamp", text, NULL);
}

static void show_remark(struct shape *out, const struct a2a_view *view)
{
    show_agent(out, view, 0);
    SHOW_TIMES (out, "parts", parts, 1)
        SHOW(&parts.element, ALWAYS, bytes, "text", view->remark, NULL);
}

static void show_question(struct shape *out, const struct a2a_view *view)
{
    show_prompt(out, view, view->prompt);
    SHOW_INSIDE (SHAPE_IF(out, view->choices.count > 0), "metadata", metadata)
        SHOW(&metadata, ALWAYS, names, "choices", &view->choices, NULL);
}

static void show_status(struct shape *out, const struct a2a_view *view)
{
    SHOW_CHOICE(out, "state", a2a_show_state_names, view->task.state, NULL);
    show_timestamp(out, view->task.updated_at);
    if (view->remark.data)
        SHOW_OBJECT(out, "message", show_remark, view);
    else if (view->prompt.json.data || view->choices.count > 0)
        SHOW_OBJECT(out, "message", show_question, view);
}

static void show_metadata(struct shape *out, const struct a2a_view *view)
{
    SHOW_INSIDE (SHAPE_IF(out, view->is_cut), "metadata", metadata)
        SHOW(&metadata, ALWAYS, boolean, "outputCut", true, NULL);
}

/* A task has one. Its result takes the place of its output. */
static void show_artifact(struct shape *out, const struct a2a_view *view)
{
    SHOW(out, ALWAYS, text, "artifactId", "output", NULL);
    if (view->result.data)
        show_parts(out, &(struct output_chunk){.data = view->result}, 1);
    else
        show_parts(out, view->output.at, view->output.count);
}

void a2a_show_task(struct shape *out, const struct a2a_view *view)
{
    const struct task_history *history = &view->history;
    show_ids(out, view, "id");
    SHOW_OBJECT(out, "status", show_status, view);
    show_metadata(out, view);
    SHOW_TIMES (SHAPE_IF(out, view->has_artifacts), "artifacts", artifacts,
                view->result.data || view->output.count > 0)
        show_artifact(&artifacts.element, view);
    SHOW_TIMES (SHAPE_IF(out, history->count > 0), "history", messages, history->count) {
        const struct task_message message = history->at[history->count - messages.count];
        if (task_is_prompt(message))
            show_prompt(&messages.element, view, message);
        else
            show_original(&messages.element, view, message.json);
    }
}

void a2a_show_page(struct shape *out, const struct a2a_reply *reply, int64_t page_size)
{
    char token[48] = "";
    if (reply->page.has_more && reply->page.count > 0) {
        const struct task *last = &reply->page.at[reply->page.count - 1].task;
        snprintf(token, sizeof token, "%" PRId64 "-%" PRId64, last->updated_at, last->turn);
    }
    SHOW_EACH(out, "tasks", a2a_show_task, &reply->page);
    SHOW(out, ALWAYS, text, "nextPageToken", token, NULL);
    SHOW(out, ALWAYS, integer, "pageSize", page_size, NULL);
    SHOW(out, ALWAYS, integer, "totalSize", reply->page.total, NULL);
}

void a2a_show_task_event(struct shape *out, const struct a2a_view *view)
{
    SHOW_OBJECT(out, "task", a2a_show_task, view);
}

void a2a_show_status_event(struct shape *out, const struct a2a_view *view)
{
    SHOW_INSIDE (out, "statusUpdate", update) {
        show_ids(&update, view, "taskId");
        SHOW_OBJECT(&update, "status", show_status, view);
        show_metadata(&update, view);
    }
}

void a2a_show_artifact_event(struct shape *out, const struct a2a_view *view)
{
    const bool is_result = view->result.data;
    SHOW_INSIDE (out, "artifactUpdate", update) {
        show_ids(&update, view, "taskId");
        SHOW_OBJECT(&update, "artifact", show_artifact, view);
        SHOW(&update, ALWAYS, boolean, "append",
             !is_result && view->output.count > 0 && view->output.at->cursor.count > 1, NULL);
        SHOW(&update, ALWAYS, boolean, "lastChunk", is_result, NULL);
    }
}
