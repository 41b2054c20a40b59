/* Why a call is refused: a message for a person, and what a program needs to say it another way. */
#ifndef RESTANTE_BASE_REFUSAL_H
#define RESTANTE_BASE_REFUSAL_H

#include <stdint.h>

#include "base/arena.h"

/* Advice that names a call, and so differs between REST, the CLI and MCP. */
enum refusal_action {
    REFUSAL_SEE_RIGHTS,
    REFUSAL_OMIT_WORKSPACE,
    REFUSAL_LIST_WORKSPACES,
    REFUSAL_LIST_TOKENS,
    REFUSAL_CREATE_WORKSPACE,
    REFUSAL_CREATE_TEAM,
    REFUSAL_SET_CARD,
    REFUSAL_RAISE_CEILING,
    REFUSAL_RAISE_QUOTA,
    REFUSAL_ACTION_COUNT
};

/* As the API spells them, and then NULL. */
extern const char *const refusal_action_names[];

struct refusal_remedy {
    enum refusal_action action;
    const char *name; /* of what to act on, or NULL */
    const char *text; /* the end of the message. NULL if there is no remedy */
};

struct refusal {
    const char *message; /* what is wrong, and what to do */
    const char *field;   /* at fault, or NULL. Without an index, the message starts with it */
    int64_t index;       /* of the element that was refused, or -1 */
    struct refusal_remedy remedy;
};

/* How one interface words an action: the name, if there is one, goes between the two. */
struct refusal_wording {
    const char *before, *after;
};

static inline struct refusal refusal_of(const char *message)
{
    return (struct refusal){.message = message, .index = -1};
}

/* Ends the message with the remedy, in the words of REST. */
void refusal_advise(struct refusal *refusal, struct arena *arena, enum refusal_action action,
                    const char *name);

/* Puts its remedy in other words, if `wordings` has them for that action. */
void refusal_reword(struct refusal *refusal, struct arena *arena,
                    const struct refusal_wording wordings[REFUSAL_ACTION_COUNT]);

#endif
