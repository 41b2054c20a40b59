#include "operations/a2a/cards.h"

#include "access/quota.h"
#include "call/decode.h"
#include "queue/turn_queue.h"
#include "task/card.h"

enum {
    CARD_BYTES = 64 << 10,
    DESCRIPTION_BYTES = 8 << 10,
    LIST_ENTRIES = 100,
};

/* clang-format off */
#define LIST_FIELD(name, tag, member, ...) FIELD(name, LABELS, tag, member, __VA_ARGS__, BETWEEN(0, LIST_ENTRIES))

static const struct field_element skill_element = {"NewSkill", FIELDS(
    FIELD("id", LABEL, cards_skill, id, "Unique in the card.", REQUIRED),
    FIELD("name", LABEL, cards_skill, name, "By default, its id."),
    FIELD("description", TEXT, cards_skill, description, "By default, its name.",
          BETWEEN(1, DESCRIPTION_BYTES)),
    LIST_FIELD("tags", cards_skill, tags, "Keywords. By default, its id."),
    LIST_FIELD("examples", cards_skill, examples, "Requests that it can handle."),
    LIST_FIELD("inputModes", cards_skill, input_modes, "In place of the card's."),
    LIST_FIELD("outputModes", cards_skill, output_modes, "In place of the card's.")),
    sizeof(struct cards_skill)};

#define QUEUE_FIELD FIELD("queue", NAME, cards_card, queue, "The queue.", REQUIRED)
#define CARD_FIELDS \
    FIELD("name", LABEL, cards_card, name, "What the agent is called. By default, its queue."), \
    FIELD("description", TEXT, cards_card, description, \
          "What it does, for those who choose an agent. By default, its name.", \
          BETWEEN(1, DESCRIPTION_BYTES)), \
    FIELD("version", LABEL, cards_card, version, "The agent's own. By default, 1.0.0."), \
    FIELD_LIST("skills", cards_skill, cards_card, skills.at, \
               "With none, callers are shown one that is made from the name and the description.", \
               .element = &skill_element, BETWEEN(0, LIST_ENTRIES)), \
    LIST_FIELD("defaultInputModes", cards_card, input_modes, \
               "The media types that it takes. If they are given, a part of any other is refused."), \
    LIST_FIELD("defaultOutputModes", cards_card, output_modes, "The media types that it gives."), \
    FIELD("public", BOOLEAN, cards_card, is_public, \
          "The card can be read with no token. Calls still need one.")

/* The card has a `name` of its own. */
#define WORKSPACE_FIELD \
    {.name = "workspace", .type = FIELD_WORKSPACE, .description = "A workspace.", REQUIRED}
/* clang-format on */

void cards_show_skill(struct shape *out, const struct cards_skill *skill)
{
    shape_title(out, "Skill", NULL);
    SHOW(out, ALWAYS, bytes, "id", skill->id, NULL);
    SHOW(out, ALWAYS, bytes, "name", skill->name, NULL);
    SHOW(out, ALWAYS, bytes, "description", skill->description, NULL);
    SHOW(out, ALWAYS, names, "tags", &skill->tags, NULL);
    SHOW(out, IF_ANY, names, "examples", &skill->examples, NULL);
    SHOW(out, IF_ANY, names, "inputModes", &skill->input_modes, NULL);
    SHOW(out, IF_ANY, names, "outputModes", &skill->output_modes, NULL);
}

/* It is stored in this form, and read back as a request is. */
static void show_own_part(struct shape *out, const struct cards_card *card)
{
    SHOW(out, ALWAYS, bytes, "name", card->name, NULL);
    SHOW(out, ALWAYS, bytes, "description", card->description, NULL);
    SHOW(out, ALWAYS, bytes, "version", card->version, NULL);
    SHOW_EACH(out, "skills", cards_show_skill, &card->skills);
    SHOW(out, IF_ANY, names, "defaultInputModes", &card->input_modes, NULL);
    SHOW(out, IF_ANY, names, "defaultOutputModes", &card->output_modes, NULL);
    SHOW(out, ALWAYS, boolean, "public", card->is_public, "It can be read with no token.");
}

static void show_card(struct shape *out, const struct cards_card *card)
{
    shape_title(out, "Card", NULL);
    SHOW(out, ALWAYS, text, "url", card->url,
         "The agent's URL, which is what an A2A client is given.");
    show_own_part(out, card);
}

static enum result refuse_no_card(struct call *call, const char *queue)
{
    return txn_refuse_advising(call->txn, RESULT_NOT_FOUND, REFUSAL_SET_CARD, queue,
                               "the queue %s has no card, and so is no A2A agent", queue);
}

/* With the slash, a client that resolves the card's path against it stays below it. */
static const char *url_of(const struct call *call, const char *workspace, const char *queue)
{
    const char *host = call->credentials.host ? call->credentials.host : "localhost";
    return arena_printf(call->txn->arena, "https://%s/a2a/%s/%s/", host, workspace, queue);
}

const char *cards_url(struct call *call, int64_t workspace, const char *queue)
{
    return card_exists(call->txn, workspace, queue)
               ? url_of(call, workspace_get(call->txn, workspace).name, queue)
               : NULL;
}

enum result cards_find(struct call *call, const char *queue, struct cards_card *card)
{
    static const struct field fields[] = {CARD_FIELDS, {0}};

    struct txn *txn = call->txn;
    const struct card stored = card_get(txn, call->workspace.id, queue);
    if (!stored.json.data)
        return refuse_no_card(call, queue);
    *card = (struct cards_card){.queue = queue,
                                .url = url_of(call, call->workspace.name, queue),
                                .updated_at = stored.updated_at};
    struct decoding decoding = decode_begin(txn->arena, fields, card);
    if (!decode_document(&decoding, stored.json))
        store_damaged(txn->store, "the card of the queue %s cannot be read", queue);
    return RESULT_OK;
}

enum result cards_need_agent(struct call *call, const char *queue)
{
    CALL_TRY(call_need_queue(call, queue));
    return card_exists(call->txn, call->workspace.id, queue) ? RESULT_OK
                                                             : refuse_no_card(call, queue);
}

static struct bytes or_else(struct bytes given, struct bytes fallback)
{
    return given.data ? given : fallback;
}

/* A2A requires all of these. */
static struct cards_card with_defaults(struct arena *arena, const struct cards_card *given)
{
    struct cards_card card = *given;
    card.name = or_else(card.name, bytes_of(card.queue));
    card.description = or_else(card.description, card.name);
    card.version = or_else(card.version, bytes_of("1.0.0"));
    card.skills.at = NULL;
    card.skills.count = 0;
    for (size_t i = 0; i < given->skills.count; i++) {
        struct cards_skill skill = given->skills.at[i];
        skill.name = or_else(skill.name, skill.id);
        skill.description = or_else(skill.description, skill.name);
        if (skill.tags.count == 0)
            skill.tags = name_list_of_lines(arena, skill.id.data);
        *ARENA_PUSH(arena, &card.skills) = skill;
    }
    return card;
}

static enum result check_skills(struct txn *txn, const struct cards_card *card)
{
    for (size_t i = 0; i < card->skills.count; i++) {
        for (size_t j = 0; j < i; j++) {
            if (bytes_equal(card->skills.at[i].id, card->skills.at[j].id))
                return txn_refuse_field(txn, RESULT_INVALID_REQUEST, "skills",
                                        "two have the id '%s'", card->skills.at[i].id.data);
        }
    }
    return RESULT_OK;
}

static struct bytes stored_form(struct arena *arena, const struct cards_card *given)
{
    const struct cards_card card = with_defaults(arena, given);
    struct buffer text = {0};
    SHAPE_PRINT(&text, show_own_part, &card);
    const struct bytes json = arena_copy(arena, buffer_bytes(&text));
    buffer_free(&text);
    return json;
}

static enum result need_right_to_change(struct call *call, const char *queue)
{
    return call->caller.role == TOKEN_ADMIN ? RESULT_OK : call_need_claim(call, queue);
}

static enum result put(struct call *call, const struct cards_card *request,
                       struct cards_card *reply)
{
    struct txn *txn = call->txn;
    const int64_t workspace = call->workspace.id;
    CALL_TRY(need_right_to_change(call, request->queue));
    CALL_TRY(check_skills(txn, request));
    const struct bytes json = stored_form(txn->arena, request);
    if (json.size > CARD_BYTES)
        return txn_refuse(txn, RESULT_TOO_LARGE, "the card has %zu bytes, and the limit is %d",
                          json.size, CARD_BYTES);
    /* One that does not grow can be made private in a full workspace too. */
    const struct bytes before = card_get(txn, workspace, request->queue).json;
    if (json.size > before.size + sizeof "false" - sizeof "true")
        CALL_TRY(quota_admit(txn, workspace, json.size - before.size));
    turn_queue_count(txn, workspace, request->queue, 0); /* so that it is listed */
    if (!bytes_equal(json, before)) /* a runner may put its card at each start */
        card_put(txn, workspace, request->queue, json);
    return cards_find(call, request->queue, reply);
}

OPERATION(cards_put, put, cards_card, cards_card, show_card, CALL_AGENT, CALL_WRITES,
          ROUTE(PUT, "/v1/queues/{queue}/card", "putCard",
                "Make a queue an A2A agent, or replace its card"),
          FIELDS(QUEUE_FIELD, CARD_FIELDS), 200);

OPERATION(cards_put_as_admin, put, cards_card, cards_card, show_card, CALL_ADMIN, CALL_WRITES,
          ROUTE(PUT, "/administration/workspaces/{workspace}/queues/{queue}/card", "putAnyCard",
                "Set a queue's card, as an operator"),
          FIELDS(WORKSPACE_FIELD, QUEUE_FIELD, CARD_FIELDS), 200);

static enum result get(struct call *call, const struct cards_card *request,
                       struct cards_card *reply)
{
    CALL_TRY(call_need_queue(call, request->queue));
    return cards_find(call, request->queue, reply);
}

OPERATION(cards_get, get, cards_card, cards_card, show_card, CALL_READER, 0,
          ROUTE(GET, "/v1/queues/{queue}/card", "getCard",
                "Show a queue's card and its agent's URL"),
          FIELDS(QUEUE_FIELD, FIELD_OF_WORKSPACE), 200);

static enum result withdraw(struct call *call, const struct cards_card *request,
                            struct call_nothing *reply)
{
    (void)reply;
    CALL_TRY(need_right_to_change(call, request->queue));
    card_delete(call->txn, call->workspace.id, request->queue);
    return RESULT_OK;
}

OPERATION(cards_delete, withdraw, cards_card, call_nothing, shape_nothing, CALL_AGENT, CALL_WRITES,
          ROUTE(DELETE, "/v1/queues/{queue}/card", "deleteCard", "Stop serving a queue over A2A"),
          FIELDS(QUEUE_FIELD), 204);

OPERATION(cards_delete_as_admin, withdraw, cards_card, call_nothing, shape_nothing, CALL_ADMIN,
          CALL_WRITES,
          ROUTE(DELETE, "/administration/workspaces/{workspace}/queues/{queue}/card",
                "deleteAnyCard", "Delete a queue's card, as an operator"),
          FIELDS(WORKSPACE_FIELD, QUEUE_FIELD), 204);
