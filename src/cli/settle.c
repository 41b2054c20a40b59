#include "cli/settle.h"

#include "base/bounds.h"
#include "base/id.h"
#include "cli/duration.h"
#include "cli/input.h"
#include "cli/output.h"
#include "cli/remote.h"

static const char *verb_path(struct invocation *call)
{
    const char *receipt = input_operand(call, "receipt", 0);
    if (id_parse(ID_MESSAGE, receipt) != 0 || id_parse(ID_TURN, receipt) != 0)
        invocation_refuse(call, "%s is an id; give the receipt that `restante receive` printed",
                          receipt);
    return remote_path(call, "/v1/leases/%s/%s", receipt, call->command->name);
}

static enum result_exit settle(struct invocation *call, const char *path, json_object *body)
{
    const struct bytes reply = remote_send(call, "POST", path, body);
    output_line(call, reply, "%s %s", pluck_text(&call->arena, reply, "id"),
                pluck_text(&call->arena, reply, "state"));
    return RESULT_EXIT_OK;
}

static enum result_exit ack(struct invocation *call)
{
    const char *path = verb_path(call);
    const struct bytes result = input_optional_payload(call, 1);
    json_object *body = json_out_object();
    json_out_raw(body, "result", result);
    return settle(call, path, body);
}

const struct command settle_ack_command = {
    .name = "ack",
    .operands = "RECEIPT [TEXT]",
    .least_operands = 1,
    .most_operands = 2,
    .summary = "Say that a message is handled",
    .details = "TEXT is the result, which is mailed to the message's reply-to address. An ack\n"
               "does not answer a question.",
    .example = "restante ack rc-7-5d41402abc4b2a76 'Merged'",
    .options = COMMAND_OPTIONS(INPUT_PAYLOAD_OPTIONS),
    .reach = COMMAND_AGENT,
    .run = ack,
};

static enum result_exit release(struct invocation *call)
{
    const char *path = verb_path(call);
    json_object *body = json_out_object();
    compose_option(body, "delaySeconds", call, "delay");
    return settle(call, path, body);
}

const struct command settle_release_command = {
    .name = "release",
    .operands = "RECEIPT",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Put a message back, with no attempt counted",
    .example = "restante release rc-7-5d41402abc4b2a76 --delay 5m",
    .options = COMMAND_OPTIONS(
        {"delay", COMMAND_TIME, "TIME", .help = "deliver it again no sooner than this"}),
    .reach = COMMAND_AGENT,
    .run = release,
};

static enum result_exit fail(struct invocation *call)
{
    invocation_exclude(call, "no-retry", "delay");
    const char *path = verb_path(call);
    const char *error = input_text(call, "ERROR", invocation_operand(call, 1));
    json_object *body = json_out_object();
    json_out_text(body, "error", error);
    json_out_bool(body, "retry", !invocation_has(call, "no-retry"));
    compose_option(body, "delaySeconds", call, "delay");
    return settle(call, path, body);
}

const struct command settle_fail_command = {
    .name = "fail",
    .operands = "RECEIPT ERROR",
    .least_operands = 2,
    .most_operands = 2,
    .summary = "Say that handling a message failed",
    .details = "It is delivered again after a pause, and is a dead letter after too many tries.",
    .example = "restante fail rc-7-5d41402abc4b2a76 'No such branch' --no-retry",
    .options = COMMAND_OPTIONS(
        {"no-retry", COMMAND_FLAG, .help = "make it a dead letter now"},
        {"delay", COMMAND_TIME, "TIME", .help = "pause for TIME instead of the usual backoff"}),
    .reach = COMMAND_AGENT,
    .run = fail,
};

static enum result_exit extend(struct invocation *call)
{
    const char *path = verb_path(call);
    const int64_t lease = invocation_number(call, "lease", SETTLE_LONG_LEASE);
    json_object *body = json_out_object();
    compose_seconds(body, "leaseSeconds", lease);
    const struct bytes reply = remote_send(call, "POST", path, body);
    output_line(call, reply, "%s is yours for %s", pluck_text(&call->arena, reply, "id"),
                duration_format(lease).text);
    return RESULT_EXIT_OK;
}

const struct command settle_extend_command = {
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
