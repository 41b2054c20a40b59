#include "base/refusal.h"

#include <string.h>

const char *const refusal_action_names[REFUSAL_ACTION_COUNT + 1] = {
    [REFUSAL_SEE_RIGHTS] = "see_rights",
    [REFUSAL_OMIT_WORKSPACE] = "omit_workspace",
    [REFUSAL_LIST_WORKSPACES] = "list_workspaces",
    [REFUSAL_LIST_TOKENS] = "list_tokens",
    [REFUSAL_CREATE_WORKSPACE] = "create_workspace",
    [REFUSAL_CREATE_TEAM] = "create_team",
    [REFUSAL_SET_CARD] = "set_card",
    [REFUSAL_RAISE_CEILING] = "raise_ceiling",
    [REFUSAL_RAISE_QUOTA] = "raise_quota",
};

static const struct refusal_wording for_rest[REFUSAL_ACTION_COUNT] = {
    [REFUSAL_SEE_RIGHTS] = {.before = "GET /v1/whoami lists them"},
    [REFUSAL_OMIT_WORKSPACE] = {.before = "name no other in the URL"},
    [REFUSAL_LIST_WORKSPACES] = {.before = "GET /administration/workspaces lists them"},
    [REFUSAL_LIST_TOKENS] = {.before = "GET /administration/tokens lists the ids"},
    [REFUSAL_CREATE_WORKSPACE] = {"PUT /administration/workspaces/", " makes it"},
    [REFUSAL_CREATE_TEAM] = {"PUT /v1/teams/", " makes it"},
    [REFUSAL_SET_CARD] = {"PUT /v1/queues/", "/card sets one"},
    [REFUSAL_RAISE_CEILING] =
        {"send again after some are received, or have an operator raise maxQueued for ", ""},
    [REFUSAL_RAISE_QUOTA] = {"ask an operator to erase mail or turns, or to raise maxBytes for ",
                             ""},
};

static const char *worded(struct arena *arena, struct refusal_wording wording, const char *name)
{
    return wording.after && name
               ? arena_printf(arena, "%s%s%s", wording.before, name, wording.after)
               : wording.before;
}

void refusal_advise(struct refusal *refusal, struct arena *arena, enum refusal_action action,
                    const char *name)
{
    refusal->remedy = (struct refusal_remedy){action, name ? arena_printf(arena, "%s", name) : NULL,
                                              worded(arena, for_rest[action], name)};
    refusal->message = arena_printf(arena, "%s; %s", refusal->message, refusal->remedy.text);
}

void refusal_reword(struct refusal *refusal, struct arena *arena,
                    const struct refusal_wording wordings[REFUSAL_ACTION_COUNT])
{
    struct refusal_remedy *remedy = &refusal->remedy;
    if (!remedy->text || !wordings[remedy->action].before)
        return;
    const size_t whole = strlen(refusal->message), advice = strlen(remedy->text);
    if (advice > whole)
        return;
    remedy->text = worded(arena, wordings[remedy->action], remedy->name);
    refusal->message =
        arena_printf(arena, "%.*s%s", (int)(whole - advice), refusal->message, remedy->text);
}
