#include "cli/verdict.h"

#include <sysexits.h>

#include "base/bounds.h"
#include "base/json_scan.h"
#include "cli/compose.h"

/* Each byte that is not UTF-8 becomes U+FFFD, since JSON cannot carry it. */
static void add_as_utf8(struct buffer *out, struct bytes text)
{
    while (text.size > 0) {
        const size_t length = bytes_utf8_length(text), taken = length > 0 ? length : 1;
        buffer_add(out, length > 0 ? (struct bytes){text.data, length} : bytes_of("\xEF\xBF\xBD"));
        text = (struct bytes){text.data + taken, text.size - taken};
    }
}

struct verdict verdict_failure(struct arena *arena, const struct program *program,
                               enum verdict_kind kind, const char *reason)
{
    const struct bytes errors = bytes_trim(buffer_bytes(&program->errors));
    struct buffer error = {0};
    buffer_printf(&error, "%s%s", reason, errors.size > 0 ? ": " : "");
    add_as_utf8(&error, errors);
    const struct verdict verdict = {kind, .reason = reason,
                                    .error = arena_copy(arena, buffer_bytes(&error))};
    buffer_free(&error);
    return verdict;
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
    add_as_utf8(&text, without_last(without_last(output, '\n'), '\r'));
    json = compose_string(arena, buffer_bytes(&text));
    buffer_free(&text);
    return json;
}

struct verdict verdict_of(struct arena *arena, const struct program *program, bool as_text)
{
    if (program->signal != 0)
        return verdict_failure(arena, program, VERDICT_FAIL,
                               arena_printf(arena, "killed by signal %d", program->signal));
    if (program->exit_status != 0)
        return verdict_failure(arena, program,
                               program->exit_status == EX_TEMPFAIL ? VERDICT_RELEASE : VERDICT_FAIL,
                               arena_printf(arena, "exit status %d", program->exit_status));
    const struct bytes result = result_of(arena, buffer_bytes(&program->output), as_text);
    if (program->overflowed || result.size > BOUNDS_PAYLOAD_BYTES)
        return verdict_failure(arena, program, VERDICT_REJECT,
                               "exit status 0, but its output is over the 1 MiB of a result");
    return (struct verdict){VERDICT_ACK, .result = result};
}
