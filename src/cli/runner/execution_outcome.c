#include "cli/runner/execution_outcome.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>
#include <sysexits.h>

#include "base/bounds.h"
#include "base/json_scan.h"
#include "base/memory.h"
#include "cli/compose.h"
#include "client/pluck.h"

enum {
    HEADLINE_BYTES = 300
};

/* A carriage return ends a line too, as in a progress bar. */
static struct bytes take_last_line(struct bytes *text)
{
    size_t start = text->size;
    while (start > 0 && text->data[start - 1] != '\n' && text->data[start - 1] != '\r')
        start--;
    const struct bytes line = {text->data + start, text->size - start};
    text->size = start > 0 ? start - 1 : 0;
    return line;
}

static bool has_words(struct bytes line)
{
    for (size_t i = 0; i < line.size; i++) {
        if (isalnum((uint8_t)line.data[i]) || (uint8_t)line.data[i] >= 0x80)
            return true;
    }
    return false;
}

/* What Node.js, Java and Rust print after the message of a crash, the same for every error. */
static bool is_trailer(struct bytes line)
{
    static const char *const starts[] = {"Node.js v", "    at ", "\tat ", "\t... ",
                                         "note: run with `RUST_BACKTRACE"};

    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        if (bytes_start_with(line, bytes_of(starts[i])))
            return true;
    }
    return false;
}

/* The offset of the first of `words` in `line`, in any case, or else SIZE_MAX. */
static size_t first_of(struct bytes line, const char *const *words)
{
    for (size_t at = 0; at < line.size; at++) {
        for (const char *const *word = words; *word; word++) {
            if (line.size - at >= strlen(*word) &&
                strncasecmp(line.data + at, *word, strlen(*word)) == 0)
                return at;
        }
    }
    return SIZE_MAX;
}

static bool is_warning(struct bytes line)
{
    static const char *const mild[] = {"warn", "deprecat", "notice", NULL};
    static const char *const grave[] = {"error", "exception", "fatal", "panic", NULL};

    return first_of(line, mild) < first_of(line, grave);
}

/* The indented lines under a warning are part of it, as the source that Python quotes. */
static bool ends_in_a_warning(struct bytes text)
{
    struct bytes line = take_last_line(&text);
    while (text.size > 0 && line.size > 0 && isblank((uint8_t)line.data[0]))
        line = take_last_line(&text);
    return is_warning(line);
}

/* The last line that says something, or none. Lists of errors show only their first lines. */
static struct bytes headline_of(struct bytes text, bool takes_warnings)
{
    bool in_trace = false;
    for (struct bytes rest = text; rest.size > 0;) {
        const bool is_wanted = takes_warnings || !ends_in_a_warning(rest);
        const struct bytes line = take_last_line(&rest);
        if (is_trailer(line))
            in_trace = true;
        else if (is_wanted && has_words(line) && !(in_trace && isblank((uint8_t)line.data[0])))
            return bytes_trim(line);
    }
    return takes_warnings ? bytes_trim(take_last_line(&text)) : (struct bytes){0};
}

struct execution_outcome execution_outcome_failure(struct arena *arena,
                                                   const struct program *program,
                                                   enum execution_outcome_kind kind,
                                                   const char *reason)
{
    const struct bytes errors = bytes_trim(buffer_bytes(&program->errors_end));
    const struct bytes output = kind == EXECUTION_OUTCOME_REJECT
                                    ? (struct bytes){0}
                                    : bytes_trim(buffer_bytes(&program->output_end));
    struct bytes headline = headline_of(errors, false);
    if (headline.size == 0)
        headline = headline_of(output.size > 0 ? output : errors, true);
    headline = bytes_cut(headline, HEADLINE_BYTES);
    struct buffer error = {0};
    buffer_printf(&error, "%s%s", reason, headline.size > 0 ? ": " : "");
    compose_add_utf8(&error, headline);
    if (errors.size > 0 && !bytes_equal(errors, headline)) {
        buffer_add_text(&error, "\n");
        compose_add_utf8(&error, errors);
    }
    if (output.size > 0 && !bytes_equal(output, headline)) {
        buffer_add_text(&error, errors.size > 0 ? "\n--- stdout ---\n" : "\n");
        compose_add_utf8(&error, output);
    }
    const struct execution_outcome outcome = {kind, .reason = reason,
                                              .error = arena_copy(arena, buffer_bytes(&error))};
    buffer_free(&error);
    return outcome;
}

static bool is_suspension(struct bytes recorded)
{
    return pluck_is(recorded, "verb", "\"suspend\"");
}

static const char *prompt_of(struct arena *arena, struct bytes suspension)
{
    const struct bytes prompt = bytes_cut(json_scan_find(suspension, "prompt"), HEADLINE_BYTES);
    return prompt.size > 0 ? arena_copy(arena, prompt).data : "one with no prompt";
}

/* Were the last to count, its answer could be taken for the answer to each of them. */
static struct execution_outcome first_suspension(struct arena *arena, struct bytes_list recorded)
{
    struct execution_outcome outcome = {.kind = EXECUTION_OUTCOME_SUSPEND};
    for (size_t i = 0; i < recorded.count; i++) {
        const struct bytes body = json_scan_find(recorded.at[i], "body");
        if (!is_suspension(recorded.at[i]) || bytes_equal(body, outcome.suspension))
            continue;
        if (!outcome.suspension.data) {
            outcome.suspension = body;
        } else if (!bytes_equal(json_scan_find(body, "checkpoint"),
                                json_scan_find(outcome.suspension, "checkpoint"))) {
            outcome.reason = "the command suspended again, and only its first question is asked";
        } else {
            const char *error =
                arena_printf(arena,
                             "the command ran `restante suspend` for %s and for %s; give each a "
                             "--checkpoint, so that the next run knows which was answered",
                             prompt_of(arena, outcome.suspension), prompt_of(arena, body));
            return (struct execution_outcome){EXECUTION_OUTCOME_REJECT,
                                              .reason = "the command suspended twice",
                                              .error = bytes_of(error)};
        }
    }
    return outcome;
}

struct execution_outcome execution_outcome_recorded(struct arena *arena,
                                                    const struct program *program,
                                                    struct bytes_list recorded)
{
    const struct bytes last = recorded.at[recorded.count - 1], body = json_scan_find(last, "body"),
                       error = json_scan_find(body, "error");
    if (is_suspension(last))
        return first_suspension(arena, recorded);
    struct execution_outcome outcome = {EXECUTION_OUTCOME_RELEASE,
                                        .reason = "the command ran `restante release`"};
    if (!pluck_is(last, "verb", "\"release\"")) {
        outcome = execution_outcome_failure(arena, program, EXECUTION_OUTCOME_FAIL,
                                            "the command ran `restante fail`");
        if (pluck_is(body, "retry", "false"))
            outcome.kind = EXECUTION_OUTCOME_REJECT;
        if (error.data && json_scan_kind(error) == JSON_SCAN_STRING)
            outcome.error = json_scan_text(arena, error, NULL);
    }
    outcome.delay = json_scan_find(body, "delaySeconds");
    outcome.pause = json_scan_find(body, "pauseQueueSeconds");
    return outcome;
}

static struct bytes without_last(struct bytes text, char last)
{
    text.size -= text.size > 0 && text.data[text.size - 1] == last;
    return text;
}

static struct bytes result_of(struct arena *arena, struct bytes output, bool as_text)
{
    struct bytes json;
    struct json_scan_fault fault;
    if (output.size == 0)
        return (struct bytes){0};
    if (!as_text && json_scan(output, &json, &fault) && json_scan_depth(json) <= BOUNDS_NESTING)
        return arena_copy(arena, json);
    struct buffer text = {0};
    compose_add_utf8(&text, without_last(without_last(output, '\n'), '\r'));
    json = compose_string(arena, buffer_bytes(&text));
    buffer_free(&text);
    return json;
}

struct execution_outcome execution_outcome_of(struct arena *arena, const struct program *program,
                                              bool as_text)
{
    if (program->signal != 0)
        return execution_outcome_failure(
            arena, program, EXECUTION_OUTCOME_FAIL,
            arena_printf(arena, "killed by signal %d", program->signal));
    if (program->exit_status != 0)
        return execution_outcome_failure(
            arena, program,
            program->exit_status == EX_TEMPFAIL ? EXECUTION_OUTCOME_RELEASE
                                                : EXECUTION_OUTCOME_FAIL,
            arena_printf(arena, "exit status %d", program->exit_status));
    const struct bytes result = result_of(arena, buffer_bytes(&program->output), as_text);
    if (program->overflowed || result.size > BOUNDS_PAYLOAD_BYTES)
        return execution_outcome_failure(
            arena, program, EXECUTION_OUTCOME_REJECT,
            "exit status 0, but its output is over the 1 MiB of a result");
    return (struct execution_outcome){EXECUTION_OUTCOME_ACK, .result = result};
}
