#include "cli/api/team_commands.h"

#include "cli/input.h"
#include "cli/listing.h"
#include "cli/output.h"

/* An agent in the middle of a step is not live, and "live" would leave it out. */
static const char new_team_fanout[] = "all";

/* The operand may leave out "team:". */
static const char *team_address(struct invocation *call)
{
    const char *given = input_operand(call, "team", 0);
    return name_kind_meant(given) == NAME_OTHER ? arena_printf(&call->arena, "team:%s", given)
                                                : given;
}

static const char *team_path(struct invocation *call)
{
    return remote_path(call, "/v1/teams/%s", team_address(call));
}

static enum result_exit list(struct invocation *call)
{
    return listing_print(call, remote_in_workspace(call, "/v1/teams"), "teams",
                         TABLE_COLUMNS({"TEAM", "address", TABLE_VALUE},
                                       {"FANOUT", "fanout", TABLE_VALUE},
                                       {"QUEUED", "queued", TABLE_VALUE},
                                       {"MEMBERS", "members", TABLE_VALUE}, TABLE_WAITING_COLUMN));
}

const struct command team_commands_list = {
    .name = "team list",
    .summary = "List the teams",
    .example = "restante team list",
    .options = COMMAND_OPTIONS(LISTING_LIMIT_OPTION, REMOTE_WORKSPACE_OPTION),
    .reach = COMMAND_AGENT,
    .run = list,
};

static enum result_exit show(struct invocation *call)
{
    output_record(call, remote_get(call, remote_in_workspace(call, team_path(call))));
    return RESULT_EXIT_OK;
}

const struct command team_commands_show = {
    .name = "team show",
    .operands = "TEAM",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Show a team's members, and which are live",
    .example = "restante team show team:build",
    .options = COMMAND_OPTIONS(REMOTE_WORKSPACE_OPTION),
    .reach = COMMAND_AGENT,
    .run = show,
};

static const char *fanout_to_keep(struct invocation *call, const char *path)
{
    const struct client_reply reply = remote_attempt(call, "GET", path, NULL);
    if (reply.result == RESULT_NOT_FOUND)
        return new_team_fanout;
    return pluck_text(&call->arena, remote_accept(call, reply), "fanout");
}

static enum result_exit set(struct invocation *call)
{
    const char *path = team_path(call);
    struct name_list members = {0};
    for (size_t i = 1; i < call->operands.count; i++)
        *ARENA_PUSH(&call->arena, &members) = input_operand(call, "member", i);
    const char *fanout = invocation_text(call, "fanout");
    if (!fanout)
        fanout = fanout_to_keep(call, path);
    json_object *body = json_out_object();
    json_out_names(body, "members", &members);
    json_out_text(body, "fanout", fanout);
    output_record(call, remote_send(call, "PUT", path, body));
    return RESULT_EXIT_OK;
}

const struct command team_commands_set = {
    .name = "team set",
    .operands = "TEAM MEMBER...",
    .least_operands = 2,
    .most_operands = COMMAND_ANY_NUMBER,
    .summary = "Make a team, or replace its members",
    .details = "A new team copies each message to all its members. With --fanout live, it copies\n"
               "only to those that are receiving at that moment.",
    .example = "restante team set team:build task:compile task:test",
    .options = COMMAND_OPTIONS({"fanout", COMMAND_CHOICE, "all|live", .help = "who gets a copy"}),
    .reach = COMMAND_AGENT,
    .run = set,
};

static enum result_exit join(struct invocation *call)
{
    const char *path = team_path(call), *member = remote_own_address(call, 1);
    json_object *body = json_out_object();
    json_out_text(body, "fanout", new_team_fanout);
    const struct bytes reply =
        remote_send(call, "PUT", remote_path(call, "%s/members/%s", path, member), body);
    output_line(call, reply, "%s is in %s", member, team_address(call));
    return RESULT_EXIT_OK;
}

const struct command team_commands_join = {
    .name = "team join",
    .operands = "TEAM [MEMBER]",
    .least_operands = 1,
    .most_operands = 2,
    .summary = "Join a team, making it if there is none",
    .details = "MEMBER defaults to your own address.",
    .example = "restante team join team:build task:docs",
    .reach = COMMAND_AGENT,
    .run = join,
};

static bool has_member(struct invocation *call, struct bytes team, const char *address)
{
    const struct bytes quoted = bytes_of(arena_printf(&call->arena, "\"%s\"", address));
    for (struct bytes rest = pluck_array(team, "members"), member;
         json_scan_element(&rest, &member);) {
        if (bytes_equal(member, quoted))
            return true;
    }
    return false;
}

static enum result_exit leave(struct invocation *call)
{
    const char *path = team_path(call), *member = remote_own_address(call, 1);
    const bool was_in = has_member(call, remote_get(call, path), member);
    const struct bytes reply =
        remote_send(call, "DELETE", remote_path(call, "%s/members/%s", path, member), NULL);
    output_line(call, reply, "%s %s %s", member, was_in ? "has left" : "was not in",
                team_address(call));
    return RESULT_EXIT_OK;
}

const struct command team_commands_leave = {
    .name = "team leave",
    .operands = "TEAM [MEMBER]",
    .least_operands = 1,
    .most_operands = 2,
    .summary = "Leave a team",
    .example = "restante team leave team:build task:docs",
    .reach = COMMAND_AGENT,
    .run = leave,
};

static enum result_exit delete_team(struct invocation *call)
{
    remote_send(call, "DELETE", team_path(call), NULL);
    output_done(call, "address", team_address(call), "deleted");
    return RESULT_EXIT_OK;
}

const struct command team_commands_delete = {
    .name = "team delete",
    .operands = "TEAM",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Delete a team",
    .example = "restante team delete team:build",
    .reach = COMMAND_AGENT,
    .run = delete_team,
};
