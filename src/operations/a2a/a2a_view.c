#include "operations/a2a/a2a_view.h"

#include "operations/items.h"

/* A runner's error may hold anything, so an outside party is told only that there was one. */
static struct bytes failure_of(const struct call *call, const struct item *turn,
                               const struct task *task)
{
    if (turn->state == ITEM_EXPIRED && !task->replayed)
        return bytes_of("The task expired before it was finished.");
    if (turn->state == ITEM_DEAD && !task->replayed && turn->error.size > 0 &&
        call->caller.role != TOKEN_CLIENT)
        return turn->error;
    return bytes_of("The agent could not finish the task.");
}

struct a2a_view a2a_view_of(struct call *call, const struct item *turn, int64_t history_length)
{
    struct txn *txn = call->txn;
    struct a2a_view view = {.task = task_get(txn, turn->id),
                            .context =
                                turn->lane->name + bytes_of(call->caller.conversation_prefix).size};
    if (view.task.state == TASK_INPUT_REQUIRED) {
        const struct step suspension = items_suspension_as_seen(call, turn);
        view.prompt = (struct task_message){task_number_of_prompt(turn->suspensions),
                                            suspension.prompt, suspension.for_client};
        view.choices = suspension.choices;
    }
    if (view.task.state == TASK_FAILED)
        view.remark = failure_of(call, turn, &view.task);
    view.is_cut = turn->output_cut && !view.task.replayed &&
                  !(view.task.state == TASK_COMPLETED && item_result(txn, turn).data);
    if (view.is_cut && view.task.state == TASK_COMPLETED)
        view.remark = bytes_of("The output is not whole: some of it could not be stored.");
    if (history_length > 0)
        view.history =
            task_history(txn, turn->id, history_length, call->caller.role == TOKEN_CLIENT);
    view.bytes = view.prompt.json.size + view.remark.size + view.history.bytes;
    return view;
}

static void add_result(struct txn *txn, const struct item *turn, struct a2a_view *view)
{
    view->has_artifacts = true;
    view->output.is_last = true;
    if (view->task.state == TASK_COMPLETED)
        view->result = item_result(txn, turn);
    view->bytes += view->result.size;
}

void a2a_view_add_artifact(struct txn *txn, const struct item *turn, struct a2a_view *view)
{
    add_result(txn, turn, view);
    struct output_cursor cursor = {0};
    for (bool done = view->result.data || view->task.replayed; !done;) {
        const struct output_page page = output_read(txn, turn, cursor);
        for (size_t i = 0; i < page.count; i++) {
            *ARENA_PUSH(txn->arena, &view->output) = page.at[i];
            view->bytes += page.at[i].data.size + sizeof page.at[i];
            cursor = page.at[i].cursor;
        }
        done = page.is_last;
    }
}

void a2a_view_add_page(struct txn *txn, const struct item *turn, struct output_cursor cursor,
                       struct a2a_view *view)
{
    add_result(txn, turn, view);
    if (view->task.replayed)
        return;
    view->output = output_read(txn, turn, cursor);
    if (!view->output.resets)
        return;
    view->output = output_read(txn, turn, (struct output_cursor){0});
    view->output.resets = true;
}
