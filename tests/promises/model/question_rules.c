/* Questions and their gates. */
#include "promises/model/rules.h"
#include "promises/model/story.h"

struct world_gate *questions_gate(struct world *world, const struct world_item *item)
{
    struct world_item *original = world_item(world, item->origin ? item->origin : item->id);
    return original && item->kind == ITEM_QUESTION ? &original->gate : NULL;
}

enum gate_state questions_gate_state(struct world *world, const struct world_item *item)
{
    const struct world_gate *gate = questions_gate(world, item);
    if (gate && gate->answer)
        return GATE_ANSWERED;
    return gate && !gate->cancelled && gate->expires_at > world->now ? GATE_OPEN : GATE_CLOSED;
}

bool questions_withdraw(struct world *world, struct world_item *item)
{
    if (item->origin || questions_gate_state(world, item) != GATE_OPEN)
        return false;
    item->gate.cancelled = true;
    item->gate.expires_at = item->gate.closed_at = world->now;
    return true;
}

bool questions_expiry_is_untold(struct world *world, const struct world_item *item)
{
    return item->kind == ITEM_QUESTION && !item->origin && item->reply_to != WORLD_NOWHERE &&
           questions_gate_state(world, item) == GATE_CLOSED && !item->gate.cancelled &&
           !item->gate.expiry_told && item->state != ITEM_DEAD;
}

static enum result find(struct world *world, int64_t id, struct world_item **question)
{
    *question = world_own_item(world, id);
    if (!*question || (*question)->kind == ITEM_TURN)
        return RESULT_NOT_FOUND;
    if ((*question)->kind != ITEM_QUESTION)
        return RESULT_INVALID_REQUEST;
    return questions_gate_state(world, *question) == GATE_CLOSED ? RESULT_GATE_CLOSED : RESULT_OK;
}

enum result questions_rule_answer(struct world *world, int64_t id, int from, int tag)
{
    struct world_item *question;
    CALL_TRY(find(world, id, &question));
    WORLD_EACH (world, copy) {
        if (copy->origin == id && copy->lane == from)
            question = copy;
    }
    struct world_gate *gate = questions_gate(world, question);
    from = from == WORLD_NOWHERE ? question->lane : from;
    if (gate->answer && (gate->answer != tag || gate->answered_by != from))
        return RESULT_ALREADY_ANSWERED;
    if (!gate->answer && question->has_choices && !question->erased && tag != WORLD_CHOICE)
        return RESULT_INVALID_REQUEST;
    if (world_is_open(question->state) || question->state == ITEM_DEAD) {
        world_end(world, question, ITEM_DONE);
        question->ack_is_due = true;
    }
    if (!gate->answer) {
        gate->answer = tag;
        gate->answered_by = from;
        gate->expires_at = gate->closed_at = world->now;
        world_owe(world, question, (struct world_reply){0, ITEM_ANSWER, from, tag});
    }
    return RESULT_OK;
}

enum result questions_rule_get_answer(struct world *world, int64_t id, const struct gate *gate)
{
    struct world_item *question;
    CALL_TRY(find(world, id, &question));
    AGREE(gate->state, questions_gate_state(world, question));
    AGREE(world_tag_of(gate->answer), questions_gate(world, question)->answer);
    return RESULT_OK;
}
