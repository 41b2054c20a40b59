#include "mailbox/presence.h"

#include <string.h>

#include "mailbox/mailbox.h"
#include "mailbox/session.h"
#include "mailbox/team.h"

enum {
    MEMBERS_AT_A_TIME = 16
};

bool presence_is_recent(const struct txn *txn, int64_t time)
{
    return time > txn->now - txn->settings->mailbox_presence;
}

bool presence_is_live(struct txn *txn, const struct lane *lane)
{
    return presence_is_recent(txn, lane->attended_at) ||
           lane_has_lease_past(txn, lane, txn->now - txn->settings->mailbox_presence);
}

static bool is_live_at(struct txn *txn, int64_t workspace, const char *address)
{
    struct mailbox mailbox;
    return mailbox_find(txn, workspace, address, &mailbox) && presence_is_live(txn, mailbox.lane);
}

/* It reads the members a few at a time, since the first is usually enough. */
static enum presence survey_team(struct txn *txn, const struct lane *lane, const char *sender)
{
    for (const char *after = "";;) {
        const struct name_list members =
            team_members(txn, lane->workspace, lane->name, after, MEMBERS_AT_A_TIME);
        for (size_t i = 0; i < members.count; i++) {
            after = members.at[i];
            if ((!sender || strcmp(after, sender) != 0) && is_live_at(txn, lane->workspace, after))
                return PRESENCE_LIVE;
        }
        if (members.count < MEMBERS_AT_A_TIME)
            return team_exists(txn, lane->workspace, lane->name) ? PRESENCE_AWAY : PRESENCE_UNKNOWN;
    }
}

/* A batch asks for each of its messages, so a job keeps its answers. */
struct presence_answers {
    int64_t team;
    struct bytes sender;
    enum presence presence;
    struct presence_answers *next;
};

static enum presence presence_of_team(struct txn *txn, const struct lane *lane, const char *sender)
{
    struct presence_answers *known = txn->team_presence;
    while (known && (known->team != lane->id || !bytes_equal(known->sender, bytes_of(sender))))
        known = known->next;
    if (known)
        return known->presence;
    known = arena_new(txn->arena, sizeof *known);
    *known = (struct presence_answers){lane->id, bytes_of(sender), survey_team(txn, lane, sender),
                                       txn->team_presence};
    txn->team_presence = known;
    return known->presence;
}

enum presence presence_of(struct txn *txn, const struct lane *lane, const char *sender)
{
    if (name_kind_of(lane->name) == NAME_TEAM)
        return presence_of_team(txn, lane, sender);
    struct session session;
    const bool is_session = session_find(txn, lane->workspace, lane->name, &session);
    if (presence_is_live(txn, lane) && !(is_session && session.ended_at))
        return PRESENCE_LIVE;
    return is_session || lane->attended_at ? PRESENCE_AWAY : PRESENCE_UNKNOWN;
}

struct name_list presence_live_among(struct txn *txn, int64_t workspace,
                                     const struct name_list *addresses)
{
    struct name_list live = {0};
    for (size_t i = 0; i < addresses->count; i++) {
        if (is_live_at(txn, workspace, addresses->at[i]))
            *ARENA_PUSH(txn->arena, &live) = addresses->at[i];
    }
    return live;
}

static int64_t furthest_ahead(const struct txn *txn)
{
    return txn->now + txn->settings->mailbox_presence / 10;
}

/* It stores a time a little ahead, so that a receiver which polls an empty mailbox rarely needs
 * a write. A time further ahead than that is from before the clock stepped back. */
bool presence_advance(const struct txn *txn, int64_t *time)
{
    const int64_t ahead = furthest_ahead(txn);
    if (*time >= txn->now && *time <= ahead)
        return false;
    *time = ahead;
    return true;
}

void presence_renew(struct txn *txn, struct lane *lane)
{
    if (presence_advance(txn, &lane->attended_at))
        lane_mark_presence(txn, lane);
}

void presence_rewind(struct txn *txn, struct lane *lane)
{
    if (lane->attended_at > furthest_ahead(txn))
        presence_renew(txn, lane);
}

int64_t presence_renewal(const struct settings *settings)
{
    return settings->mailbox_presence / 2;
}
