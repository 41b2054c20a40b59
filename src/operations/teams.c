#include "operations/teams.h"

#include "base/bounds.h"
#include "mailbox/drain.h"
#include "mailbox/fanout.h"
#include "mailbox/mailbox.h"
#include "mailbox/presence.h"
#include "mailbox/session.h"
#include "operations/item_shapes.h"

enum {
    CHANGES = CALL_WRITES | CALL_FREEZES
};

static enum result check_team(struct call *call, const char *address)
{
    if (name_kind_of(address) != NAME_TEAM)
        return txn_refuse_field(call->txn, RESULT_INVALID_REQUEST, "address",
                                "a team's address starts with team:, and %s does not", address);
    return call_need_address(call, address);
}

static enum result check_member(struct call *call, const char *field, const char *member)
{
    if (name_kind_of(member) == NAME_TEAM)
        return txn_refuse_field(call->txn, RESULT_INVALID_REQUEST, field,
                                "%s is a team, and a team cannot be a member", member);
    return session_check(call->txn, call->workspace.id, member);
}

static enum result find(struct call *call, const char *address, struct team *team)
{
    CALL_TRY(check_team(call, address));
    if (team_find(call->txn, call->workspace.id, address, team))
        return RESULT_OK;
    return txn_refuse_advising(call->txn, RESULT_NOT_FOUND, REFUSAL_CREATE_TEAM, address,
                               "there is no team %s", address);
}

static enum result get(struct call *call, const struct teams_request *request,
                       struct teams_view *view)
{
    CALL_TRY(find(call, request->address, &view->team));
    view->live = presence_live_among(call->txn, call->workspace.id, &view->team.members);
    struct mailbox mailbox;
    if (mailbox_find(call->txn, call->workspace.id, request->address, &mailbox)) {
        view->queued = mailbox.lane->queued;
        view->waiting = waiting_of_lane(call->txn, mailbox.lane);
    }
    return RESULT_OK;
}

static const char *const fanouts[] = {"live", "all", NULL};

static void show_team(struct shape *out, const struct teams_view *view)
{
    shape_title(out, "Team", NULL);
    SHOW(out, ALWAYS, text, "address", view->team.address, NULL);
    SHOW(out, ALWAYS, names, "members", &view->team.members, NULL);
    SHOW(out, ALWAYS, names, "live", &view->live, "The members that are receiving.");
    SHOW_CHOICE(out, "fanout", fanouts, view->team.fanout, NULL);
    SHOW(out, ALWAYS, integer, "queued", view->queued, "Messages that are not copied yet.");
    item_shapes_waiting(out, &view->waiting);
}

#define TEAM_FIELD \
    FIELD("address", ADDRESS, teams_request, address, "The team, such as team:reviewers.", REQUIRED)
#define MEMBER_FIELD \
    FIELD("member", ADDRESS, teams_request, member, "The member's address.", REQUIRED)
#define FANOUT_FIELD \
    FIELD("fanout", CHOICE, teams_request, fanout, "Which members get copies.", .choices = fanouts)

OPERATION(teams_get, get, teams_request, teams_view, show_team, CALL_READER, 0,
          ROUTE(GET, "/v1/teams/{address}", "getTeam", "Show a team"),
          FIELDS(TEAM_FIELD, FIELD_OF_WORKSPACE), 200);

/* Mail that was waiting may now have someone to go to, or no full member in its way. */
static enum result after_change(struct call *call, const struct teams_request *request,
                                struct teams_view *view)
{
    struct lane *lane = mailbox_open(call->txn, call->workspace.id, request->address).lane;
    if (lane->queued > 0) {
        drain_unattended(call->txn, lane);
        fanout_announce_delays(call->txn, lane);
    }
    return get(call, request, view);
}

static enum result put(struct call *call, const struct teams_request *request,
                       struct teams_view *view)
{
    CALL_TRY(check_team(call, request->address));
    for (size_t i = 0; i < request->members.count; i++)
        CALL_TRY(check_member(call, "members", request->members.at[i]));
    team_put(call->txn, &(struct team){call->workspace.id, request->address, request->fanout,
                                       request->members});
    return after_change(call, request, view);
}

OPERATION(teams_put, put, teams_request, teams_view, show_team, CALL_AGENT, CHANGES | CALL_ADDS,
          ROUTE(PUT, "/v1/teams/{address}", "putTeam", "Make or replace a team"),
          FIELDS(TEAM_FIELD,
                 FIELD("members", ADDRESSES, teams_request, members, "All of its members.",
                       REQUIRED, BETWEEN(0, BOUNDS_TEAM_MEMBERS)),
                 FANOUT_FIELD),
          200);

static enum result join(struct call *call, const struct teams_request *request,
                        struct teams_view *view)
{
    CALL_TRY(check_team(call, request->address));
    CALL_TRY(check_member(call, "member", request->member));
    struct team team;
    if (!team_find(call->txn, call->workspace.id, request->address, &team)) {
        team.fanout = request->fanout;
        team_put(call->txn, &team);
    }
    if (team.members.count >= BOUNDS_TEAM_MEMBERS && !name_covered(&team.members, request->member))
        return txn_refuse_field(call->txn, RESULT_INVALID_REQUEST, "member",
                                "%s has %d members, which is the limit; remove one first",
                                team.address, BOUNDS_TEAM_MEMBERS);
    team_join(call->txn, team.workspace, team.address, request->member);
    return after_change(call, request, view);
}

OPERATION(teams_join, join, teams_request, teams_view, show_team, CALL_AGENT, CHANGES | CALL_ADDS,
          ROUTE(PUT, "/v1/teams/{address}/members/{member}", "joinTeam",
                "Add a member, making the team if it is new"),
          FIELDS(TEAM_FIELD, MEMBER_FIELD, FANOUT_FIELD), 200);

static enum result leave(struct call *call, const struct teams_request *request,
                         struct teams_view *view)
{
    CALL_TRY(find(call, request->address, &view->team));
    team_leave(call->txn, call->workspace.id, request->address, request->member);
    return after_change(call, request, view);
}

OPERATION(teams_leave, leave, teams_request, teams_view, show_team, CALL_AGENT, CHANGES,
          ROUTE(DELETE, "/v1/teams/{address}/members/{member}", "leaveTeam", "Remove a member"),
          FIELDS(TEAM_FIELD, MEMBER_FIELD), 204);

static enum result disband(struct call *call, const struct teams_request *request,
                           struct call_nothing *reply)
{
    (void)reply;
    struct team team;
    CALL_TRY(find(call, request->address, &team));
    team_delete(call->txn, call->workspace.id, request->address);
    return RESULT_OK;
}

OPERATION(teams_delete, disband, teams_request, call_nothing, shape_nothing, CALL_AGENT, CHANGES,
          ROUTE(DELETE, "/v1/teams/{address}", "deleteTeam", "Delete a team"), FIELDS(TEAM_FIELD),
          204);

static enum result list(struct call *call, const struct call_page *query, struct teams_page *page)
{
    struct name_list addresses = team_list(call->txn, call->workspace.id,
                                           query->after ? query->after : "", query->limit + 1);
    page->next = call_page_of_names(query, &addresses);
    for (size_t i = 0; i < addresses.count; i++) {
        if (team_job_has_read_enough(call->txn)) {
            page->next = addresses.at[i - 1];
            break;
        }
        if (call_has_address(call, addresses.at[i]))
            CALL_TRY(get(call, &(struct teams_request){.address = addresses.at[i]},
                         ARENA_PUSH(call->txn->arena, page)));
    }
    return RESULT_OK;
}

static void show_page(struct shape *out, const struct teams_page *page)
{
    SHOW_EACH(out, "teams", show_team, page);
    shape_next_page(out, page->next);
}

OPERATION(teams_list, list, call_page, teams_page, show_page, CALL_READER, 0,
          ROUTE(GET, "/v1/teams", "listTeams", "List teams"),
          FIELDS(FIELDS_OF_PAGE(call_page, limit, after), FIELD_OF_WORKSPACE), 200);
