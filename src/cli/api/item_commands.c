#include "cli/api/item_commands.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/id.h"
#include "cli/api/turn_steps.h"
#include "cli/cause.h"
#include "cli/duration.h"
#include "cli/input.h"
#include "cli/listing.h"
#include "cli/output.h"
#include "cli/table.h"
#include "cli/terminal.h"
#include "cli/waiting.h"

static bool is_turn(const char *id)
{
    return id_parse(ID_TURN, id) != 0;
}

static const char *id_operand(struct invocation *call, size_t index)
{
    const char *id = input_operand(call, "id", index);
    if (!is_turn(id) && id_parse(ID_MESSAGE, id) == 0)
        invocation_refuse(call,
                          "'%s' is not the id of a message or a turn, such as msg-7 or turn-7", id);
    return id;
}

const char *item_commands_turn_operand(struct invocation *call)
{
    const char *id = input_operand(call, "id", 0);
    if (!is_turn(id))
        invocation_refuse(call, "'%s' is not the id of a turn, such as turn-7", id);
    return id;
}

static const char *path_of(struct invocation *call, const char *id, const char *rest)
{
    return remote_in_workspace(
        call, remote_path(call, "/v1/%s/%s%s", is_turn(id) ? "turns" : "messages", id, rest));
}

enum result_exit item_commands_await_answer(struct invocation *call, const char *id, int64_t limit)
{
    struct waiting waiting = waiting_start(call, limit);
    do {
        struct client_reply reply;
        if (waiting_poll(&waiting, path_of(call, id, "/answer"), &reply) && reply.status == 200) {
            output_member(call, reply.json, "payload");
            return RESULT_EXIT_OK;
        }
    } while (waiting_continues(&waiting));
    json_object *open = json_out_object();
    json_out_text(open, "id", id);
    json_out_text(open, "gate", "open");
    output_member(call, compose_json(&call->arena, open), "payload");
    terminal_note("no answer yet; `restante wait %s` goes on waiting", id);
    return RESULT_EXIT_TIMEOUT;
}

void item_commands_note_suspension(const char *id, struct bytes suspension)
{
    struct arena arena = {0};
    struct buffer details = {0};
    const struct bytes prompt = json_scan_find(suspension, "prompt");
    if (prompt.data)
        terminal_escape_lines(&details, output_text_of(&arena, prompt), "    ");
    for (struct bytes rest = pluck_array(suspension, "choices"), choice;
         json_scan_element(&rest, &choice);) {
        buffer_add_text(&details, "      - ");
        output_add_value(&details, choice);
        buffer_add_text(&details, "\n");
    }
    const char *question = pluck_text(&arena, suspension, "questionId");
    const int64_t until = pluck_int(suspension, "until");
    if (question)
        terminal_note("%s is suspended until its question %s is answered", id, question);
    else if (!prompt.data && until > 0)
        terminal_note("%s is suspended until %s at the latest; `restante resume %s` lets it go on",
                      id, duration_format_time(until).text, id);
    else if (prompt.data || pluck_is(suspension, "forClient", "true"))
        terminal_note("%s is suspended; `restante resume %s` lets it go on", id, id);
    else /* a client is shown neither, and may not resume it */
        terminal_note("%s is suspended, and waits for its children or for `restante resume %s` "
                      "with an agent's token",
                      id, id);
    fputs(buffer_bytes(&details).data, stderr);
    buffer_free(&details);
    arena_free(&arena);
}

enum result_exit item_commands_report_end(struct invocation *call, const char *id,
                                          struct bytes item)
{
    if (pluck_is(item, "outputCut", "true"))
        terminal_note("the output of %s is not whole: some of it was too large, or had no room",
                      id);
    if (pluck_is(item, "state", is_turn(id) ? "\"completed\"" : "\"handled\""))
        return RESULT_EXIT_OK;
    if (pluck_is(item, "state", "\"dead\"")) {
        const char *error = pluck_text(&call->arena, item, "error");
        terminal_note("%s is dead%s%s", id, error ? ": " : "", error ? error : "");
        return RESULT_EXIT_FAILED;
    }
    const char *state = pluck_text(&call->arena, item, "state");
    terminal_note("%s ended as %s", id, state ? state : "unknown");
    return RESULT_EXIT_CONFLICT;
}

static bool is_finished(struct bytes item)
{
    return !pluck_is(item, "state", "\"queued\"") && !pluck_is(item, "state", "\"running\"") &&
           !pluck_is(item, "state", "\"delivering\"");
}

/* The item once it has ended, or as it is after `limit`. Tells of each suspension on the way. */
static struct bytes await_end(struct invocation *call, const char *id, int64_t limit)
{
    struct waiting waiting = waiting_start(call, limit);
    struct client_reply reply;
    int64_t told = 0;
    do {
        const char *path =
            compose_query(&call->arena, path_of(call, id, ""), "suspensionAfter",
                          is_turn(id) ? arena_printf(&call->arena, "%" PRId64, told) : NULL);
        if (waiting_poll(&waiting, path, &reply) && is_finished(reply.json))
            break;
        const struct bytes suspension = json_scan_find(reply.json, "suspension");
        if (pluck_int(suspension, "number") > told) {
            told = pluck_int(suspension, "number");
            item_commands_note_suspension(id, suspension);
        }
    } while (waiting_continues(&waiting));
    return reply.json;
}

enum result_exit item_commands_await_result(struct invocation *call, const char *id, int64_t limit)
{
    const struct bytes item = await_end(call, id, limit);
    output_member(call, item, "result");
    if (json_scan_find(item, "reached").data)
        terminal_note(
            "%s was copied to its team; `restante messages --thread %s` shows the results", id, id);
    if (is_finished(item))
        return item_commands_report_end(call, id, item);
    const char *state = json_scan_find(item, "suspension").data
                            ? "suspended"
                            : pluck_text(&call->arena, item, "state");
    terminal_note("%s is still %s; `restante wait %s` goes on waiting", id, state, id);
    const char *cause = cause_in_full(&call->arena, item);
    if (cause && !json_scan_find(item, "suspension").data)
        terminal_note("why it waits: %s", cause);
    return RESULT_EXIT_TIMEOUT;
}

/* It outlasts an outage as the wait that follows would. */
static bool is_question(struct invocation *call, const char *id, int64_t limit)
{
    if (is_turn(id))
        return false;
    const struct client_request request = {"GET", .path = path_of(call, id, "")};
    struct waiting waiting = waiting_start(call, limit);
    struct client_reply reply;
    while (!waiting_try(&waiting, &request, &reply))
        continue;
    return pluck_is(reply.json, "kind", "\"question\"");
}

enum result_exit item_commands_await(struct invocation *call, const char *id, int64_t limit)
{
    return is_question(call, id, limit) ? item_commands_await_answer(call, id, limit)
                                        : item_commands_await_result(call, id, limit);
}

static enum result_exit wait_for(struct invocation *call)
{
    return item_commands_await(call, id_operand(call, 0),
                               invocation_number(call, "timeout", WAITING_FOREVER));
}

const struct command item_commands_wait = {
    .name = "wait",
    .operands = "ID",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Wait for an answer, or a turn's or a message's result",
    .details = "Goes on where `ask` or a --wait stopped. The status is 1 if the turn or the\n"
               "message is dead, and 5 if it was cancelled or expired. It waits through a\n"
               "suspension, and shows the prompt on stderr.",
    .example = "restante wait msg-7 --timeout 10m",
    .options = COMMAND_OPTIONS(ITEM_COMMANDS_TIMEOUT_OPTION),
    .reach = COMMAND_AGENT,
    .run = wait_for,
};

static void show_history(struct invocation *call, const char *id)
{
    const struct bytes reply = remote_get(call, path_of(call, id, "/events"));
    if (output_is_json(call)) {
        output_record(call, reply);
        return;
    }
    struct table table = {
        .columns = TABLE_COLUMNS({"TIME", "at", TABLE_TIME}, {"EVENT", "type", TABLE_VALUE},
                                 {"ATTEMPT", "attempt", TABLE_VALUE}, {"BY", "actor", TABLE_VALUE},
                                 {"DETAIL", "detail", TABLE_EXCERPT})};
    for (struct bytes rest = pluck_array(reply, "events"), event; json_scan_element(&rest, &event);)
        table_add(&table, event);
    struct buffer out = {0};
    table_finish(&table, &out);
    output_finish(&out);
}

static void show_part(struct invocation *call, const char *id, bool is_steps)
{
    if (!is_turn(id))
        invocation_refuse(call, "only a turn has steps and children");
    if (output_is_json(call)) {
        listing_print(call, path_of(call, id, is_steps ? "/steps" : "/children"),
                      is_steps ? "steps" : "turns", NULL);
        return;
    }
    struct buffer out = {0};
    (is_steps ? turn_steps_add : turn_steps_add_children)(call, id, &out);
    if (out.size == 0)
        terminal_note("there are none");
    output_finish(&out);
}

static void show_whole(struct invocation *call, const char *id)
{
    const struct bytes item = remote_get(call, path_of(call, id, ""));
    output_record(call, item);
    if (output_is_json(call))
        return;
    struct buffer out = {0};
    if (pluck_int(item, "steps") > 0) {
        buffer_add_text(&out, "\n");
        turn_steps_add(call, id, &out);
    }
    if (pluck_int(item, "children") > 0) {
        buffer_add_text(&out, "\n");
        turn_steps_add_children(call, id, &out);
    }
    output_finish(&out);
}

static enum result_exit show(struct invocation *call)
{
    invocation_exclude(call, "history", "steps");
    invocation_exclude(call, "history", "children");
    invocation_exclude(call, "steps", "children");
    const char *id = id_operand(call, 0);
    if (invocation_has(call, "history"))
        show_history(call, id);
    else if (invocation_has(call, "steps") || invocation_has(call, "children"))
        show_part(call, id, invocation_has(call, "steps"));
    else
        show_whole(call, id);
    return RESULT_EXIT_OK;
}

const struct command item_commands_show = {
    .name = "show",
    .operands = "ID",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Show a message, or a turn with its steps and children",
    .example = "restante show turn-7 --history",
    .options = COMMAND_OPTIONS(
        {"history", COMMAND_FLAG, .help = "show its events instead"},
        {"steps", COMMAND_FLAG, .help = "show only its steps; with --json, whole"},
        {"children", COMMAND_FLAG, .help = "show only its children"}, REMOTE_WORKSPACE_OPTION),
    .reach = COMMAND_AGENT,
    .run = show,
};

static enum result_exit cancel(struct invocation *call)
{
    for (size_t i = 0; i < call->operands.count; i++)
        id_operand(call, i);
    enum result_exit status = RESULT_EXIT_OK;
    for (size_t i = 0; i < call->operands.count; i++) {
        const char *id = id_operand(call, i);
        if (remote_one_of_many(call, "DELETE", path_of(call, id, ""), NULL, &status))
            output_done(call, "id", id, "cancelled");
    }
    return status;
}

const struct command item_commands_cancel = {
    .name = "cancel",
    .operands = "ID...",
    .least_operands = 1,
    .most_operands = COMMAND_ANY_NUMBER,
    .summary = "Cancel messages, questions or turns",
    .details = "If `restante work` is running one of them, it stops the command.",
    .example = "restante cancel turn-7",
    .reach = COMMAND_AGENT,
    .run = cancel,
};
