/* Making and changing teams. Each call needs the team's own address. */
#ifndef RESTANTE_SERVICE_TEAMS_H
#define RESTANTE_SERVICE_TEAMS_H

#include "mailbox/team.h"
#include "service/call.h"

struct teams_request {
    const char *address;
    struct name_list members; /* put */
    const char *member;       /* join, leave */
    enum team_fanout fanout;  /* put; and join, if that makes the team */
};

struct teams_view {
    struct team team;
    struct name_list live;
    int64_t queued;
};

struct teams_page {
    struct teams_view *at;
    size_t count;
    const char *next;
};

/* teams_request -> teams_view */
extern const struct service teams_get, teams_put, teams_join, teams_leave;

extern const struct service teams_delete; /* teams_request -> call_nothing; its mail stays */
extern const struct service teams_list;   /* call_page -> teams_page */

#endif
