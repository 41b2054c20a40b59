#include "cli/api/follow.h"

#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "cli/api/item_commands.h"
#include "cli/output.h"
#include "cli/printout.h"
#include "cli/terminal.h"
#include "cli/waiting.h"
#include "client/subscription.h"

struct follower {
    struct invocation *call;
    const char *id;
    int64_t started; /* steady */
    struct printout printout;
    int64_t suspensions; /* the number of the last one told of; a new connection repeats it */
};

/* A descriptor that is readable after `limit`, or -1 for no limit. */
static int open_timer(int64_t limit)
{
    if (limit == WAITING_FOREVER)
        return -1;
    /* Even with no time to wait, what is there already is to be printed. */
    return waiting_open_timer(limit > CLOCK_SECOND ? limit : CLOCK_SECOND);
}

static void print_as_json(const struct frames_event *event)
{
    struct arena arena = {0};
    struct buffer out = {0};
    json_object *line = json_out_object();
    json_out_text(line, "type", event->type);
    json_out_raw(line, "data", event->data);
    output_add_json(&out, compose_json(&arena, line), true);
    arena_free(&arena);
    output_finish(&out);
}

static void note_reset(const struct follower *follower)
{
    const struct bytes kept = printout_last_words(&follower->printout);
    if (kept.size == 0)
        terminal_note("%s starts over; disregard what it wrote above", follower->id);
    else
        terminal_note("%s starts over in part; disregard what it wrote after '%.*s'", follower->id,
                      (int)kept.size, kept.data);
}

static void print_as_text(struct follower *follower, const struct frames_event *event)
{
    struct printout *printout = &follower->printout;
    if (strcmp(event->type, "chunk") == 0) {
        printout_add(printout, event->data);
    } else if (strcmp(event->type, "reset") == 0) {
        if (!printout_reset(printout, (size_t)pluck_int(event->data, "keep")))
            note_reset(follower);
    } else if (strcmp(event->type, "suspended") == 0 &&
               pluck_int(event->data, "number") != follower->suspensions) {
        follower->suspensions = pluck_int(event->data, "number");
        printout_suspend(printout);
        item_commands_note_suspension(follower->id, event->data);
    }
}

static enum result_exit conclude(struct follower *follower, struct bytes end)
{
    struct invocation *call = follower->call;
    const char *id = follower->id;
    const struct bytes result = json_scan_find(end, "result");
    const bool is_shown =
        output_is_json(call) || !result.data || printout_complete(&follower->printout, result);
    printout_finish(&follower->printout);
    if (pluck_is(end, "outputGone", "true"))
        terminal_note("the output of %s is not kept any more", id);
    if (!is_shown)
        terminal_note("%s also has a result, which `restante wait %s` prints", id, id);
    /* The stream does not carry the error. */
    if (pluck_is(end, "state", "\"dead\"")) {
        const char *path = remote_in_workspace(call, remote_path(call, "/v1/turns/%s", id));
        const struct bytes turn = remote_attempt(call, "GET", path, NULL).json;
        end = pluck_is(turn, "state", "\"dead\"") ? turn : end;
    }
    const enum result_exit status = item_commands_report_end(call, id, end);
    const bool lacks_reply = pluck_is(end, "outputCut", "true") && !result.data;
    return status == RESULT_EXIT_OK && lacks_reply ? RESULT_EXIT_FAILED : status;
}

static enum result_exit read_stream(struct follower *follower, struct subscription *stream,
                                    int64_t limit)
{
    struct frames_event event;
    struct client_reply failure;
    while (subscription_next(stream, &event, &failure)) {
        if (output_is_json(follower->call))
            print_as_json(&event);
        else
            print_as_text(follower, &event);
        if (strcmp(event.type, "end") == 0)
            return conclude(follower, event.data);
    }
    printout_finish(&follower->printout);
    failure.uncertain = false;
    if (failure.result != RESULT_UNAVAILABLE || clock_steady() - follower->started < limit)
        return remote_report(follower->call, &failure);
    terminal_note("%s has not been seen to end; `restante follow %s` prints it from its start",
                  follower->id, follower->id);
    return RESULT_EXIT_TIMEOUT;
}

enum result_exit follow_turn(struct invocation *call, const char *id, int64_t limit)
{
    struct follower follower = {call, id, .started = clock_steady()};
    const char *path = remote_in_workspace(call, remote_path(call, "/v1/turns/%s/output", id));
    struct client *client = remote_client(call);
    const int timer = open_timer(limit);
    client_interrupt_on(client, timer);
    struct subscription *stream = subscription_open(client, path, remote_patience(call, limit));
    const enum result_exit status = read_stream(&follower, stream, limit);
    subscription_close(stream);
    client_interrupt_on(client, -1);
    if (timer >= 0)
        close(timer);
    return status;
}

static enum result_exit follow(struct invocation *call)
{
    return follow_turn(call, item_commands_turn_operand(call),
                       invocation_number(call, "timeout", WAITING_FOREVER));
}

const struct command follow_command = {
    .name = "follow",
    .operands = "ID",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Print a turn's output as it comes",
    .details = "Prints from the turn's start to its end, through suspensions and lost\n"
               "connections. If the turn is run again, a file is cut back, and a terminal or a\n"
               "pipe gets a new line and a note on stderr. The status is as for `restante wait`,\n"
               "but 1 if the output was cut and there is no result in its place.",
    .example = "restante follow turn-7",
    .options = COMMAND_OPTIONS(ITEM_COMMANDS_TIMEOUT_OPTION, REMOTE_WORKSPACE_OPTION),
    .reach = COMMAND_AGENT,
    .run = follow,
};
