#include "cli/api/message_commands.h"

#include "cli/api/item_commands.h"
#include "cli/api/posting.h"
#include "cli/api/thread.h"
#include "cli/input.h"
#include "cli/inside/journal_commands.h"
#include "cli/listing.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "cli/waiting.h"

#define IN_REPLY_TO_OPTION                                                              \
    {                                                                                   \
        "in-reply-to", COMMAND_TEXT, "ID", .help = "follow that message, in its thread" \
    }

static struct posting post_message(struct invocation *call, const char *kind)
{
    const char *to = input_operand(call, "address", 0);
    const struct bytes payload = input_payload(call, 1);
    const char *from = remote_from(call);
    const char *reply_to = input_name(call, "address", invocation_text(call, "reply-to"));
    const char *in_reply_to = input_name(call, "id", invocation_text(call, "in-reply-to"));

    json_object *body = json_out_object();
    json_out_text(body, "to", to);
    json_out_raw(body, "payload", payload);
    json_out_text(body, "kind", kind);
    json_out_text(body, "from", from);
    json_out_text(body, "replyTo", reply_to);
    json_out_text(body, "inReplyTo", in_reply_to);
    input_add_choices(call, body);
    compose_option(body, "delaySeconds", call, "delay");
    const struct posting posted = posting_make(call, "/v1/messages", body);
    if (!posted.is_lost && pluck_is(posted.reply, "recipient", "\"unknown\""))
        terminal_note("nobody has ever received at %s, so %s waits there; if the address is "
                      "mistyped, run `restante cancel %s`",
                      to, posted.id, posted.id);
    return posted;
}

static enum result_exit send_message(struct invocation *call)
{
    const struct posting posted = post_message(call, invocation_text(call, "kind"));
    if (!invocation_has(call, "wait"))
        return posting_print_id(call, posted);
    if (!posted.is_lost)
        terminal_note("sent %s; waiting for its result", posted.id);
    return item_commands_await(call, posted.id, invocation_number(call, "wait", WAITING_FOREVER));
}

const struct command message_commands_send = {
    .name = "send",
    .operands = "ADDRESS [TEXT]",
    .least_operands = 1,
    .most_operands = 2,
    .summary = "Send a message, and print its id",
    .details = "TEXT is sent as a JSON string. Once the id is printed, the message is on disk.",
    .example = "restante send task:review 'Please look at the parser'",
    .options = COMMAND_OPTIONS(
        INPUT_PAYLOAD_OPTIONS, POSTING_FROM_OPTION,
        {"kind", COMMAND_CHOICE, "message|result|question", .help = "default: message"},
        INPUT_CHOICE_OPTION,
        {"reply-to", COMMAND_TEXT, "ADDRESS", .help = "have the outcome mailed to ADDRESS"},
        IN_REPLY_TO_OPTION,
        {"wait", COMMAND_OPTIONAL_TIME, "TIME", .help = "print its result, waiting at most TIME"},
        {"delay", COMMAND_TIME, "TIME", .help = "deliver it no sooner than this"},
        POSTING_TTL_OPTION, POSTING_KEY_OPTION),
    .reach = COMMAND_AGENT,
    .run = send_message,
};

static enum result_exit ask(struct invocation *call)
{
    if (invocation_has(call, "step"))
        return journal_commands_ask(call);
    if (invocation_has(call, "for-client"))
        invocation_refuse(call, "--for-client goes with --step");
    if (call->operands.count == 0)
        invocation_refuse(call, "ask needs ADDRESS [TEXT]");
    const struct posting posted = post_message(call, "question");
    const char *id = posted.id;
    /* A person can answer from the list of questions, even one that no receiver could handle. */
    if (posted.is_lost && !posted.is_answered)
        return RESULT_EXIT_CONFLICT;
    /* Whoever kills a long wait still needs the id. */
    terminal_note("asked %s; waiting for the answer", id);
    return item_commands_await_answer(call, id,
                                      invocation_number(call, "timeout", WAITING_FOREVER));
}

const struct command message_commands_ask = {
    .name = "ask",
    .operands = "ADDRESS [TEXT]",
    .most_operands = 2,
    .summary = "Ask a question, wait, and print the answer",
    .details = "The question stays open if this command times out or is killed. Its id goes to\n"
               "stderr at once, and `restante wait ID` takes up the wait.\n"
               "\n"
               "With --step, a program that `restante work` runs for a turn ends here, and holds\n"
               "no runner. After the answer or --timeout it is run again from its start, and this\n"
               "then prints the answer. With no ADDRESS, `restante resume` answers.",
    .example = "restante ask human:oncall 'May I drop the old table?' --timeout 10m",
    .options = COMMAND_OPTIONS(
        INPUT_PAYLOAD_OPTIONS, INPUT_CHOICE_OPTION, ITEM_COMMANDS_TIMEOUT_OPTION,
        POSTING_FROM_OPTION, IN_REPLY_TO_OPTION,
        {"reply-to", COMMAND_TEXT, "ADDRESS", .help = "have the answer mailed to ADDRESS too"},
        {"ttl", COMMAND_TIME, "TIME", .help = "close the question after TIME"}, POSTING_KEY_OPTION,
        {"step", COMMAND_TEXT, "NAME", .help = "in a program: wait with no runner, as this step"},
        {"for-client", COMMAND_FLAG, .help = "with --step: ask the end user, and no ADDRESS"}),
    .reach = COMMAND_AGENT,
    .run = ask,
};

static enum result_exit answer(struct invocation *call)
{
    const char *id = input_operand(call, "id", 0);
    const struct bytes payload = input_payload(call, 1);
    const char *from = remote_from(call);
    json_object *body = json_out_object();
    json_out_raw(body, "payload", payload);
    json_out_text(body, "from", from);
    const char *path = remote_path(call, "/v1/messages/%s/answer", id);
    output_line(call, remote_send(call, "POST", path, body), "%s answered", id);
    return RESULT_EXIT_OK;
}

const struct command message_commands_answer = {
    .name = "answer",
    .operands = "ID [TEXT]",
    .least_operands = 1,
    .most_operands = 2,
    .summary = "Answer a question",
    .details = "The first answer counts. An answered question needs no ack.",
    .example = "restante answer msg-7 'Yes, it is backed up'",
    .options = COMMAND_OPTIONS(INPUT_PAYLOAD_OPTIONS, POSTING_FROM_OPTION),
    .reach = COMMAND_AGENT,
    .run = answer,
};

static enum result_exit messages(struct invocation *call)
{
    if (invocation_has(call, "thread"))
        return thread_print(call);
    const char *path =
        compose_query(&call->arena, "/v1/messages", "address", remote_own_address(call, 0));
    return listing_print(
        call, listing_filtered(call, path), "messages",
        TABLE_COLUMNS({"ID", "id", TABLE_VALUE}, {"AGE", "createdAt", TABLE_AGE},
                      {"FROM", "from", TABLE_VALUE}, {"TO", "to", TABLE_VALUE},
                      {"KIND", "kind", TABLE_VALUE}, {"STATE", "state", TABLE_VALUE},
                      {"THREAD", "thread", TABLE_VALUE}, {"PAYLOAD", "payload", TABLE_EXCERPT}));
}

const struct command message_commands_list = {
    .name = "messages",
    .operands = "[ADDRESS]",
    .most_operands = 1,
    .summary = "List the messages of an address, or show a thread",
    .example = "restante messages task:review --state queued",
    .options = COMMAND_OPTIONS(
        {"state", COMMAND_CHOICE, "queued|delivering|handled|expired|cancelled|dead",
         .help = "only those in this state"},
        {"thread", COMMAND_TEXT, "ID", .help = "show that message's whole thread, as a tree"},
        LISTING_NEWEST_OPTION, LISTING_LIMIT_OPTION, REMOTE_WORKSPACE_OPTION),
    .reach = COMMAND_AGENT,
    .run = messages,
};

static enum result_exit questions(struct invocation *call)
{
    return listing_print(call, listing_filtered(call, "/v1/questions"), "messages",
                         TABLE_COLUMNS({"ID", "id", TABLE_VALUE}, {"AGE", "createdAt", TABLE_AGE},
                                       {"FROM", "from", TABLE_VALUE}, {"TO", "to", TABLE_VALUE},
                                       {"CHOICES", "choices", TABLE_EXCERPT},
                                       {"QUESTION", "payload", TABLE_EXCERPT}));
}

const struct command message_commands_questions = {
    .name = "questions",
    .summary = "List the open questions to or from you",
    .example = "restante questions",
    .options = COMMAND_OPTIONS(LISTING_LIMIT_OPTION, REMOTE_WORKSPACE_OPTION),
    .reach = COMMAND_AGENT,
    .run = questions,
};
