#include "cli/api/lease_commands.h"

#include <stdlib.h>

#include "base/bounds.h"
#include "base/clock.h"
#include "base/id.h"
#include "cli/duration.h"
#include "cli/input.h"
#include "cli/output.h"
#include "cli/remote.h"
#include "cli/runner/record.h"

#define MOST_DELAY_SECONDS (BOUNDS_RETENTION_DAYS * INT64_C(86400))

#define PAUSE_OPTION                                                \
    {                                                               \
        "pause-queue", COMMAND_TIME, "TIME",                        \
            .help = "for a turn: stop its queue for TIME, up to 1d" \
    }

static bool is_id(const char *text)
{
    return id_parse(ID_MESSAGE, text) != 0 || id_parse(ID_TURN, text) != 0;
}

static const char *verb_path(struct invocation *call)
{
    const char *receipt = input_operand(call, "receipt", 0);
    if (is_id(receipt))
        invocation_refuse(
            call, "%s is an id; give the receipt that `restante receive` printed%s", receipt,
            record_is_offered() ? ", or none to release, fail or suspend its own item" : "");
    return remote_path(call, "/v1/leases/%s/%s", receipt, call->command->name);
}

static enum result_exit settle(struct invocation *call, const char *path, json_object *body)
{
    const struct bytes reply = remote_send(call, "POST", path, body);
    output_line(call, reply, "%s %s", pluck_text(&call->arena, reply, "id"),
                pluck_text(&call->arena, reply, "state"));
    return RESULT_EXIT_OK;
}

/* Leaves the verb to the runner. Sent from here, it would let the retry start beside the program.
 * Nothing is printed, because stdout is the program's result. */
static enum result_exit record_outcome(struct invocation *call, json_object *body)
{
    json_object *outcome = json_out_object();
    json_out_text(outcome, "verb", call->command->name);
    json_out_add(outcome, "body", body);
    json_out_text(outcome, "within", getenv(RECORD_STEP_VARIABLE));
    record_add(RECORD_OUTCOME, compose_json(&call->arena, outcome));
    return RESULT_EXIT_OK;
}

/* Sends a release or a failure, or with no `path` leaves it to the runner. */
static enum result_exit put_back(struct invocation *call, const char *path, json_object *body)
{
    compose_option(body, "delaySeconds", call, "delay");
    /* It is often a provider's Retry-After, which a program passes on unseen. */
    const int64_t pause = invocation_number(call, "pause-queue", 0);
    const int64_t longest = BOUNDS_PAUSE_SECONDS * CLOCK_SECOND;
    if (pause > 0)
        compose_seconds(body, "pauseQueueSeconds", pause < longest ? pause : longest);
    if (path)
        return settle(call, path, body);
    if (invocation_has(call, "pause-queue") && !record_is_of_turn()) {
        json_object_put(body);
        invocation_refuse(call, "--pause-queue is for turns, and this run is of a message");
    }
    return record_outcome(call, body);
}

static enum result_exit ack(struct invocation *call)
{
    const char *path = verb_path(call);
    const struct bytes result = input_optional_payload(call, 1);
    const struct bytes memory = input_json(call, "memory");
    json_object *body = json_out_object();
    json_out_raw(body, "result", result);
    json_out_raw(body, "memory", memory);
    return settle(call, path, body);
}

const struct command lease_commands_ack = {
    .name = "ack",
    .operands = "RECEIPT [TEXT]",
    .least_operands = 1,
    .most_operands = 2,
    .summary = "Say that a message is handled",
    .details = "TEXT is the result, which is mailed to the message's reply-to address. An ack\n"
               "does not answer a question.",
    .example = "restante ack rc-7-5d41402abc4b2a76 'Merged'",
    .options = COMMAND_OPTIONS(INPUT_PAYLOAD_OPTIONS,
                               {"memory", COMMAND_TEXT, "JSON",
                                .help = "for a turn: what its conversation is to remember"}),
    .reach = COMMAND_AGENT,
    .run = ack,
};

static enum result_exit release(struct invocation *call)
{
    const bool own_item = call->operands.count == 0;
    if (own_item && !record_is_offered())
        invocation_refuse(call, "release needs RECEIPT, except in a command of `restante work`");
    const char *path = own_item ? NULL : verb_path(call);
    return put_back(call, path, json_out_object());
}

const struct command lease_commands_release = {
    .name = "release",
    .operands = "[RECEIPT]",
    .most_operands = 1,
    .summary = "Put a message back, with no attempt counted",
    .details = "A command that `restante work` runs gives no RECEIPT for its own turn or\n"
               "message. That is put back once the command has ended, whatever its exit status.",
    .example = "restante release rc-7-5d41402abc4b2a76 --delay 5m",
    .options = COMMAND_OPTIONS({"delay", COMMAND_TIME, "TIME",
                                "deliver it again no sooner than this", .most = MOST_DELAY_SECONDS},
                               PAUSE_OPTION),
    .reach = COMMAND_AGENT,
    .run = release,
};

/* A lone operand is the error, unless it shows that the error was forgotten. */
static bool fails_own_item(struct invocation *call)
{
    if (call->operands.count == 2)
        return false;
    if (!record_is_offered())
        invocation_refuse(call, "fail needs RECEIPT ERROR, except in a command of `restante work`");
    const char *word =
        arena_copy(&call->arena, bytes_trim(bytes_of(invocation_operand(call, 0)))).data;
    if (id_parse_receipt(word).item != 0 || is_id(word))
        invocation_refuse(call, "fail needs RECEIPT ERROR, or only ERROR to fail its own item");
    return true;
}

static enum result_exit fail(struct invocation *call)
{
    invocation_exclude(call, "no-retry", "delay");
    const bool own_item = fails_own_item(call);
    const char *path = own_item ? NULL : verb_path(call);
    const struct bytes error =
        bytes_of(input_text(call, "ERROR", invocation_operand(call, own_item ? 0 : 1)));
    json_object *body = json_out_object();
    if (!own_item || bytes_trim(error).size > 0)
        json_out_bytes(body, "error", bytes_cut(error, BOUNDS_ERROR_BYTES));
    json_out_bool(body, "retry", !invocation_has(call, "no-retry"));
    return put_back(call, path, body);
}

const struct command lease_commands_fail = {
    .name = "fail",
    .operands = "[RECEIPT] [ERROR]",
    .most_operands = 2,
    .summary = "Say that handling a message failed",
    .details = "It is delivered again after a pause, and is a dead letter after too many tries.\n"
               "A RECEIPT needs an ERROR. A command that `restante work` runs gives no RECEIPT\n"
               "for its own turn or message. That fails once the command has ended, whatever its\n"
               "exit status, with ERROR or else the end of what the command printed.",
    .example = "restante fail rc-7-5d41402abc4b2a76 'No such branch' --no-retry",
    .options =
        COMMAND_OPTIONS({"no-retry", COMMAND_FLAG, .help = "make it a dead letter now"},
                        {"delay", COMMAND_TIME, "TIME",
                         "pause for TIME instead of the usual backoff", .most = MOST_DELAY_SECONDS},
                        PAUSE_OPTION),
    .reach = COMMAND_AGENT,
    .run = fail,
};

static json_object *suspension_of(struct invocation *call)
{
    const char *prompt = input_text(call, "--prompt", invocation_text(call, "prompt"));
    const char *to = input_name(call, "address", invocation_text(call, "to"));
    if (to && !prompt)
        invocation_refuse(call, "--to needs a --prompt, which is the question");
    invocation_exclude(call, "to", "for-client");
    const struct bytes checkpoint = input_json(call, "checkpoint");
    json_object *body = json_out_object();
    json_out_raw(body, "checkpoint", checkpoint);
    json_out_text(body, "prompt", prompt);
    json_out_text(body, "to", to);
    if (invocation_has(call, "for-client"))
        json_out_bool(body, "forClient", true);
    input_add_choices(call, body);
    compose_option(body, "seconds", call, "timeout");
    return body;
}

static enum result_exit suspend(struct invocation *call)
{
    if (call->operands.count == 0) {
        if (!record_is_of_turn())
            invocation_refuse(
                call,
                "suspend needs RECEIPT, except in a command that `restante work` runs for a turn");
        return record_outcome(call, suspension_of(call));
    }
    const struct bytes word = bytes_trim(bytes_of(invocation_operand(call, 0)));
    if (!name_is_valid(word))
        invocation_refuse(call, "the operand is a receipt; give the prompt with --prompt");
    const char *path = verb_path(call);
    const struct bytes reply = remote_send(call, "POST", path, suspension_of(call));
    const char *question = pluck_text(&call->arena, reply, "questionId");
    output_line(call, reply, "%s suspended%s%s", pluck_text(&call->arena, reply, "id"),
                question ? "; asked " : "", question ? question : "");
    return RESULT_EXIT_OK;
}

const struct command lease_commands_suspend = {
    .name = "suspend",
    .operands = "[RECEIPT]",
    .most_operands = 1,
    .summary = "Let a turn wait for a person or a time, with no runner",
    .details = "The turn keeps its place, and no attempt is counted. It runs again after\n"
               "`restante resume`, after the answer to the question that --to mails, or after\n"
               "--timeout. A command that `restante work` runs gives no RECEIPT for its own turn.\n"
               "That is suspended once the command has ended, whatever its exit status.",
    .example = "restante suspend rc-7-5d41402abc4b2a76 --prompt 'Refund it?' --to human:ada",
    .options = COMMAND_OPTIONS(
        {"prompt", COMMAND_TEXT, "TEXT", .help = "what it asks"}, INPUT_CHOICE_OPTION,
        {"to", COMMAND_TEXT, "ADDRESS", .help = "mail the prompt there as a question"},
        {"for-client", COMMAND_FLAG, .help = "let the end user's token see it and resume it"},
        {"checkpoint", COMMAND_TEXT, "JSON", .help = "for its next run; or @FILE, or - for stdin"},
        {"timeout", COMMAND_TIME, "TIME", "go on after TIME, if nothing has come",
         .most = MOST_DELAY_SECONDS}),
    .reach = COMMAND_AGENT,
    .run = suspend,
};

static enum result_exit extend(struct invocation *call)
{
    const char *path = verb_path(call);
    const int64_t lease = invocation_number(call, "lease", LEASE_COMMANDS_LONG_LEASE);
    json_object *body = json_out_object();
    compose_seconds(body, "leaseSeconds", lease);
    const struct bytes reply = remote_send(call, "POST", path, body);
    output_line(call, reply, "%s is yours for %s", pluck_text(&call->arena, reply, "id"),
                duration_format(lease).text);
    return RESULT_EXIT_OK;
}

const struct command lease_commands_extend = {
    .name = "extend",
    .operands = "RECEIPT",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Keep a message for longer",
    .example = "restante extend rc-7-5d41402abc4b2a76 --lease 2h",
    .options = COMMAND_OPTIONS(
        {"lease", COMMAND_TIME, "TIME", "from now (default: 30m)", .most = BOUNDS_LEASE_SECONDS}),
    .reach = COMMAND_AGENT,
    .run = extend,
};
