/* A turn's steps and children: its runner records and submits them, and its readers list them. */
#ifndef RESTANTE_OPERATIONS_JOURNAL_STEPS_H
#define RESTANTE_OPERATIONS_JOURNAL_STEPS_H

#include "operations/turns.h"
#include "queue/journal/step.h"

struct steps_request {
    const char *receipt;
    struct bytes name;
    struct bytes result, usage;
    int64_t duration;
    bool withdraw;
};

struct steps_recorded {
    struct step step;
    bool duplicate, cancelled;
    int64_t lease_expires_at;
};

struct steps_child_request {
    const char *receipt;
    struct bytes name;
    struct conversation_turn turn;
};

struct steps_query {
    const char *id;
    struct items_query items;
};

struct steps_page {
    struct step_page steps;
    const char *next;
};

extern const struct operation steps_record;        /* steps_request -> steps_recorded */
extern const struct operation steps_list;          /* steps_query -> steps_page */
extern const struct operation steps_submit_child;  /* steps_child_request -> turns_submitted */
extern const struct operation steps_list_children; /* steps_query -> items_page */

/* RESULT_INVALID_REQUEST, for that field, if the turn has a step of that name. */
enum result steps_need_new_name(struct call *call, const struct item *turn, const char *field,
                                const char *name);

#endif
