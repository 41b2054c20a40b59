/* Setting and reading the card that makes a queue an A2A agent. */
#ifndef RESTANTE_OPERATIONS_A2A_CARDS_H
#define RESTANTE_OPERATIONS_A2A_CARDS_H

#include "call/call.h"

struct cards_skill {
    struct bytes id, name, description;
    struct name_list tags, examples, input_modes, output_modes;
};

struct cards_card {
    const char *queue;
    struct bytes name, description, version;
    struct {
        struct cards_skill *at;
        size_t count;
    } skills;
    struct name_list input_modes, output_modes;
    bool is_public;
    const char *url; /* these two are in a reply */
    int64_t updated_at;
};

/* cards_card -> cards_card. Those that do not put take only its `queue`. */
extern const struct operation cards_put, cards_put_as_admin, cards_get;

/* cards_card -> call_nothing */
extern const struct operation cards_delete, cards_delete_as_admin;

/* Reads a card of `call->workspace`, whatever the caller's rights. RESULT_NOT_FOUND if there is
 * none. */
enum result cards_find(struct call *call, const char *queue, struct cards_card *card);

/* The same as a check, with the caller's right to the queue. */
enum result cards_need_agent(struct call *call, const char *queue);

/* The agent's URL, or NULL if the queue has no card. */
const char *cards_url(struct call *call, int64_t workspace, const char *queue);

void cards_show_skill(struct shape *out, const struct cards_skill *skill);

#endif
