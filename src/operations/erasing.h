/* An operator's ways to make room: erasing mail or turns, and deleting a workspace. */
#ifndef RESTANTE_OPERATIONS_ERASING_H
#define RESTANTE_OPERATIONS_ERASING_H

#include "coordinator/clearance.h"
#include "operations/admin.h"

struct erasing_request {
    const char *workspace;
    struct clearance_filter filter;
    const char *token;
};

extern const struct operation erasing_mail, erasing_turns; /* erasing_request -> admin_count */
extern const struct operation erasing_workspace;           /* erasing_request -> call_nothing */

#endif
