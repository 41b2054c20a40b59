#include "cli/manage.h"

#include <inttypes.h>
#include <string.h>

#include "base/bounds.h"
#include "cli/input.h"
#include "cli/listing.h"
#include "cli/output.h"
#include "cli/terminal.h"

#define WORKSPACES "/administration/workspaces"

#define WORKSPACE_OPTION                                                              \
    {                                                                                 \
        "workspace", COMMAND_TEXT, "NAME", .help = "its workspace (default: default)" \
    }
#define RETENTION_OPTION                                                                      \
    {                                                                                         \
        "retention-days", COMMAND_INTEGER, "N", "how long new mail is kept (default: 30)", 1, \
            BOUNDS_RETENTION_DAYS                                                             \
    }

static enum result_exit list_workspaces(struct invocation *call)
{
    return listing_print(call, WORKSPACES, "workspaces",
                         TABLE_COLUMNS({"WORKSPACE", "name", TABLE_VALUE},
                                       {"RETENTION-DAYS", "messageRetentionDays", TABLE_VALUE},
                                       {"CONVERSATIONS", "activeConversations", TABLE_VALUE},
                                       {"DEAD-TURNS", "deadTurns", TABLE_VALUE}));
}

const struct command manage_workspace_list_command = {
    .name = "workspace list",
    .summary = "List the workspaces",
    .example = "restante workspace list",
    .reach = COMMAND_ADMIN,
    .run = list_workspaces,
};

static bool workspace_exists(struct invocation *call, const char *name)
{
    const char *quoted = arena_printf(&call->arena, "\"%s\"", name);
    struct listing listing = {.call = call, .path = WORKSPACES, .member = "workspaces"};
    bool found = false;
    for (struct bytes entry; listing_next(&listing, &entry);)
        found = found || pluck_is(entry, "name", quoted);
    return found;
}

/* The API has one call for both, with which a slip would make a workspace or reset a retention. */
static enum result_exit put_workspace(struct invocation *call, bool is_new)
{
    const char *name = input_operand(call, "workspace", 0);
    const bool exists = workspace_exists(call, name);
    if (is_new && exists)
        terminal_fail(RESULT_EXIT_CONFLICT, "the workspace %s exists already", name);
    if (!is_new && !exists)
        terminal_fail(RESULT_EXIT_NOT_FOUND, "there is no workspace %s", name);
    json_object *body = json_out_object();
    compose_option(body, "messageRetentionDays", call, "retention-days");
    output_record(call, remote_send(call, "PUT", remote_path(call, WORKSPACES "/%s", name), body));
    return RESULT_EXIT_OK;
}

static enum result_exit create_workspace(struct invocation *call)
{
    return put_workspace(call, true);
}

const struct command manage_workspace_create_command = {
    .name = "workspace create",
    .operands = "NAME",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Make a workspace",
    .example = "restante workspace create research --retention-days 90",
    .options = COMMAND_OPTIONS(RETENTION_OPTION),
    .reach = COMMAND_ADMIN,
    .run = create_workspace,
};

static enum result_exit set_workspace(struct invocation *call)
{
    if (invocation_has(call, "retention-days") == invocation_has(call, "default-retention"))
        invocation_refuse(call, "give either --retention-days or --default-retention");
    return put_workspace(call, false);
}

const struct command manage_workspace_set_command = {
    .name = "workspace set",
    .operands = "NAME",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Change a workspace's retention",
    .details = "Mail that is already stored keeps its expiry.",
    .example = "restante workspace set research --retention-days 7",
    .options = COMMAND_OPTIONS(RETENTION_OPTION,
                               {"default-retention", COMMAND_FLAG, .help = "go back to 30 days"}),
    .reach = COMMAND_ADMIN,
    .run = set_workspace,
};

/* Of the mailbox or queue that the first operand names. */
static const char *admin_path(struct invocation *call, const char *collection, const char *what)
{
    const char *workspace = input_name(call, "workspace", invocation_text(call, "workspace"));
    return remote_path(call, WORKSPACES "/%s/%s/%s", workspace ? workspace : "default", collection,
                       input_operand(call, what, 0));
}

static struct bytes read_mailbox(struct invocation *call)
{
    const char *path = remote_path(call, "/v1/mailboxes/%s", input_operand(call, "address", 0));
    return remote_get(call, remote_in_workspace(call, path));
}

static enum result_exit show_mailbox(struct invocation *call)
{
    output_record(call, read_mailbox(call));
    return RESULT_EXIT_OK;
}

const struct command manage_mailbox_show_command = {
    .name = "mailbox show",
    .operands = "ADDRESS",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Show a mailbox's depth, ceiling and presence",
    .example = "restante mailbox show task:review",
    .options = COMMAND_OPTIONS(REMOTE_WORKSPACE_OPTION),
    .reach = COMMAND_AGENT,
    .run = show_mailbox,
};

static enum result_exit set_mailbox(struct invocation *call)
{
    const char *path = admin_path(call, "mailboxes", "address");
    if (!invocation_has(call, "max-queued"))
        invocation_refuse(call, "give --max-queued");
    json_object *body = json_out_object();
    compose_option(body, "maxQueued", call, "max-queued");
    output_record(call, remote_send(call, "PUT", path, body));
    return RESULT_EXIT_OK;
}

const struct command manage_mailbox_set_command = {
    .name = "mailbox set",
    .operands = "ADDRESS",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Change a mailbox's ceiling",
    .example = "restante mailbox set task:review --max-queued 500",
    .options = COMMAND_OPTIONS(
        {"max-queued", COMMAND_INTEGER, "N", "refuse sends while N are queued", 0, INT32_MAX},
        WORKSPACE_OPTION),
    .reach = COMMAND_ADMIN,
    .run = set_mailbox,
};

static enum result_exit purge_mailbox(struct invocation *call)
{
    const char *path = remote_path(call, "%s/messages", admin_path(call, "mailboxes", "address"));
    if (!invocation_has(call, "yes"))
        input_confirm(call, arena_printf(&call->arena,
                                         "cancel all that is queued for %s, which is now %" PRId64,
                                         input_operand(call, "address", 0),
                                         pluck_int(read_mailbox(call), "queued")));
    const struct bytes reply = remote_send_once(call, "DELETE", path, NULL);
    output_line(call, reply, "%" PRId64 " cancelled", pluck_int(reply, "cancelled"));
    return RESULT_EXIT_OK;
}

const struct command manage_mailbox_purge_command = {
    .name = "mailbox purge",
    .operands = "ADDRESS",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Cancel everything that is queued in a mailbox",
    .details = "It asks first. Messages that a receiver holds are left alone.",
    .example = "restante mailbox purge task:review",
    .options = COMMAND_OPTIONS(WORKSPACE_OPTION, INPUT_YES_OPTION),
    .reach = COMMAND_ADMIN,
    .run = purge_mailbox,
};

static enum result_exit set_paused(struct invocation *call, bool paused)
{
    const char *path = admin_path(call, "queues", "queue");
    json_object *body = json_out_object();
    json_out_bool(body, "paused", paused);
    output_line(call, remote_send(call, "PUT", path, body), "%s %s",
                input_operand(call, "queue", 0), paused ? "paused" : "resumed");
    return RESULT_EXIT_OK;
}

static enum result_exit pause_queue(struct invocation *call)
{
    return set_paused(call, true);
}

const struct command manage_queue_pause_command = {
    .name = "queue pause",
    .operands = "QUEUE",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Stop handing a queue's turns to runners",
    .details = "Submits still work, and running turns finish.",
    .example = "restante queue pause default",
    .options = COMMAND_OPTIONS(WORKSPACE_OPTION),
    .reach = COMMAND_ADMIN,
    .run = pause_queue,
};

static enum result_exit resume_queue(struct invocation *call)
{
    return set_paused(call, false);
}

const struct command manage_queue_resume_command = {
    .name = "queue resume",
    .operands = "QUEUE",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "End a queue's pause",
    .example = "restante queue resume default",
    .options = COMMAND_OPTIONS(WORKSPACE_OPTION),
    .reach = COMMAND_ADMIN,
    .run = resume_queue,
};
