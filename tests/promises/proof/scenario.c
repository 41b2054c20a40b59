#include "promises/proof/scenario.h"

#include "base/memory.h"
#include "operations/a2a/a2a_tasks.h"
#include "operations/a2a/cards.h"
#include "operations/admin.h"
#include "operations/conversations.h"
#include "operations/dead_letters.h"
#include "operations/journal/steps.h"
#include "operations/journal/streaming.h"
#include "operations/journal/suspending.h"
#include "operations/journal/transcripts.h"
#include "operations/leases.h"
#include "operations/questions.h"
#include "operations/queues.h"
#include "operations/receiving.h"
#include "operations/sessions.h"
#include "operations/teams.h"
#include "operations/tokens.h"
#include "operations/turns.h"
#include "promises/proof/dice.h"
#include "support/scratch.h"
#include "upkeep/sweep.h"

struct scene {
    struct scenario *scenario;
    struct rig *rig;
    const char *name; /* the step's address, conversation or id */
};

/* For a step that has no use for its reply. */
static enum result act(const struct scene *scene, const struct operation *operation,
                       const void *request)
{
    const char *secret = operation->access == CALL_ADMIN ? NULL : scene->scenario->agent.text;
    return rig_call(scene->rig, secret, operation, request, scratch_new(operation->reply_size));
}

static enum result make_workspace(const struct scene *scene)
{
    return act(scene, &admin_put_workspace,
               &(struct admin_request){.workspace = scene->name, .retention_days = 1});
}

static enum result make_token(const struct scene *scene)
{
    const struct tokens_create_request request = {
        .name = bytes_of("builder"), .role = TOKEN_AGENT, .claim = true, .workspace = scene->name};
    struct tokens_view view;
    CALL_TRY(rig_call(scene->rig, NULL, &tokens_create, &request, &view));
    scene->scenario->agent = view.secret;
    return RESULT_OK;
}

static enum result make_team(const struct scene *scene)
{
    const char *members[SCENARIO_TEAM_SIZE] = {"run:1", "run:2", "run:3"};
    return act(scene, &teams_put,
               &(struct teams_request){.address = scene->name,
                                       .members = {members, SCENARIO_TEAM_SIZE},
                                       .fanout = TEAM_FANOUT_ALL});
}

static enum result send_keyed(const struct scene *scene)
{
    return act(scene, &sending_one,
               &(struct mail){.to = scene->name,
                              .from = "task:boss",
                              .reply_to = "task:boss",
                              .key = {"k\0ey", 4},
                              .payload = bytes_of("[1.10, -0, \"\xc3\xa9\"]")});
}

/* One of them is longer than a page. */
static enum result send_batch(const struct scene *scene)
{
    struct mail batch[] = {
        {.to = scene->name, .payload = bytes_of(scratch_repeat("7", 6000))},
        {.to = scene->name, .payload = bytes_of("\"brief\""), .ttl = CLOCK_SECOND},
        {.to = scene->name, .payload = bytes_of("\"later\""), .delay = CLOCK_HOUR},
    };
    return act(scene, &sending_many, &(struct sending_list){batch, COUNT_OF(batch)});
}

static enum result ask(const struct scene *scene)
{
    const struct mail mail = {
        .to = scene->name, .kind = ITEM_QUESTION, .payload = bytes_of("\"Ship it?\"")};
    struct sending_sent sent;
    CALL_TRY(rig_call(scene->rig, scene->scenario->agent.text, &sending_one, &mail, &sent));
    scene->scenario->question = id_format(ID_MESSAGE, sent.id);
    return RESULT_OK;
}

static enum result answer(const struct scene *scene)
{
    return act(scene, &questions_answer,
               &(struct questions_answer_request){.id = scene->scenario->question.text,
                                                  .payload = bytes_of("\"yes\"")});
}

static enum result keep_receipt(struct id_text *receipt, const struct claim *claim)
{
    if (claim->count != 1)
        return RESULT_NOT_FOUND;
    *receipt = item_receipt_text(&claim->at->item);
    return RESULT_OK;
}

static enum result receive(const struct scene *scene)
{
    const struct receiving_request request = {.address = scene->name, .terms.max = 1};
    struct receiving_reply reply;
    CALL_TRY(
        rig_call(scene->rig, scene->scenario->agent.text, &receiving_receive, &request, &reply));
    return keep_receipt(&scene->scenario->receipt, &reply.claim);
}

static enum result submit(const struct scene *scene)
{
    return act(scene, &turns_submit,
               &(struct conversation_turn){.conversation = scene->name,
                                           .queue = "default",
                                           .payload = bytes_of("{\"text\": \"hello\"}"),
                                           .max_retries = -1});
}

static enum result claim_into(const struct scene *scene, struct id_text *receipt)
{
    const struct turns_claim_request request = {.queue = scene->name, .terms.max = 1};
    struct claim reply;
    CALL_TRY(rig_call(scene->rig, scene->scenario->agent.text, &turns_claim, &request, &reply));
    return keep_receipt(receipt, &reply);
}

static enum result claim(const struct scene *scene)
{
    return claim_into(scene, &scene->scenario->receipt);
}

static enum result ack_and_send(const struct scene *scene)
{
    struct mail next = {.to = scene->name, .payload = bytes_of("\"next\"")};
    return act(scene, &leases_ack,
               &(struct leases_request){.receipt = scene->scenario->receipt.text,
                                        .result = bytes_of("\"done\""),
                                        .send = {&next, 1}});
}

static enum result give_up(const struct scene *scene)
{
    return act(scene, &leases_fail,
               &(struct leases_request){.receipt = scene->scenario->receipt.text,
                                        .failure.error = bytes_of("it broke")});
}

static enum result replay(const struct scene *scene)
{
    return act(scene, &dead_letters_replay, &(struct dead_letters_request){.id = scene->name});
}

static enum result start_session(const struct scene *scene)
{
    return act(scene, &sessions_create, &(struct sessions_create_request){.name = scene->name});
}

static enum result end_session(const struct scene *scene)
{
    return act(scene, &sessions_end, &(struct sessions_request){scene->name});
}

static enum result set_ceiling(const struct scene *scene)
{
    return act(
        scene, &admin_set_ceiling,
        &(struct admin_request){.workspace = "lab", .address = scene->name, .max_queued = 9});
}

static enum result pause_queue(const struct scene *scene)
{
    return act(scene, &queues_put_as_admin,
               &(struct queues_request){.workspace = "lab", .queue = scene->name, .paused = true});
}

static enum result sweep(const struct scene *scene)
{
    scene->rig->call = scene->scenario->sweep;
    const enum result result = act(scene, &sweep_stride, &(struct call_nothing){0});
    scene->scenario->sweep = scene->rig->call;
    return result;
}

static enum result freeze(const struct scene *scene)
{
    return act(scene, &admin_set_freeze,
               &(struct admin_request){.frozen = true, .reason = bytes_of(scene->name)});
}

static enum result make_client(const struct scene *scene)
{
    const struct tokens_client_request request = {
        .queue = "agents", .conversation_prefix = scene->name, .ttl = CLOCK_DAY};
    struct tokens_view view;
    CALL_TRY(
        rig_call(scene->rig, scene->scenario->agent.text, &tokens_create_client, &request, &view));
    scene->scenario->client = view.secret;
    return RESULT_OK;
}

static enum result interrupt(const struct scene *scene)
{
    const struct conversation_turn request = {.conversation = scene->name,
                                              .payload = bytes_of("\"Refund it\""),
                                              .max_retries = -1,
                                              .if_busy = CONVERSATION_INTERRUPT};
    return rig_call(scene->rig, scene->scenario->client.text, &turns_submit, &request,
                    &(struct turns_submitted){0});
}

static enum result run_turn(const struct scene *scene)
{
    return claim_into(scene, &scene->scenario->runner_receipt);
}

static enum result write_output(const struct scene *scene)
{
    struct bytes chunks[] = {bytes_of("\"One moment\""), bytes_of("{\"tool\":1}")};
    return act(scene, &streaming_write,
               &(struct streaming_write_request){.receipt = scene->scenario->runner_receipt.text,
                                                 .values = {chunks, COUNT_OF(chunks)},
                                                 .offset = -1,
                                                 .step = bytes_of(scene->name)});
}

static enum result suspend(const struct scene *scene)
{
    const char *choices[] = {"approve", "refuse"};
    const struct suspending_request request = {.receipt = scene->scenario->runner_receipt.text,
                                               .checkpoint = bytes_of("{\"step\":2}"),
                                               .prompt = bytes_of("\"May I?\""),
                                               .choices = {choices, COUNT_OF(choices)},
                                               .to = scene->name,
                                               .for_client = !scene->name};
    struct items_view view;
    CALL_TRY(
        rig_call(scene->rig, scene->scenario->agent.text, &suspending_suspend, &request, &view));
    scene->scenario->suspended_turn = item_id_text(&view.item);
    scene->scenario->approval = id_format(ID_MESSAGE, view.suspension.question);
    return RESULT_OK;
}

static enum result approve(const struct scene *scene)
{
    return act(scene, &questions_answer,
               &(struct questions_answer_request){.id = scene->scenario->approval.text,
                                                  .payload = bytes_of("\"approve\"")});
}

static enum result resume(const struct scene *scene)
{
    return act(scene, &suspending_resume,
               &(struct suspending_resume_request){.id = scene->scenario->suspended_turn.text,
                                                   .payload = bytes_of("\"approve\""),
                                                   .key = bytes_of("once")});
}

static enum result ack_with_memory(const struct scene *scene)
{
    return act(scene, &leases_ack,
               &(struct leases_request){.receipt = scene->scenario->runner_receipt.text,
                                        .result = bytes_of("\"Refunded\""),
                                        .memory = bytes_of("{\"refunds\":1}")});
}

static enum result delete_conversation(const struct scene *scene)
{
    return act(scene, &conversations_delete, &(struct conversations_request){.id = scene->name});
}

static enum result limit_queue(const struct scene *scene)
{
    return act(scene, &queues_put,
               &(struct queues_request){.queue = scene->name, .limits = {9, 1, 600}});
}

static enum result submit_in_group(const struct scene *scene, int64_t delay)
{
    return act(scene, &turns_submit,
               &(struct conversation_turn){.conversation = scene->name,
                                           .queue = "shop",
                                           .payload = bytes_of("1"),
                                           .group = "acme",
                                           .delay = delay});
}

static enum result order(const struct scene *scene)
{
    return submit_in_group(scene, 0);
}

static enum result order_later(const struct scene *scene)
{
    return submit_in_group(scene, CLOCK_HOUR);
}

static enum result set_card(const struct scene *scene)
{
    return act(scene, &cards_put, &(struct cards_card){.queue = scene->name});
}

static enum result send_message(const struct scene *scene, const char *task)
{
    const struct a2a_request request = {
        .queue = "agents",
        .id = task,
        .context = "trip",
        .message = bytes_of(
            scratch_text("{\"messageId\":\"%s\",\"parts\":[{\"text\":\"approve\"}]}", scene->name)),
        .message_id = bytes_of(scene->name),
        .payload = bytes_of("\"approve\"")};
    return rig_call(scene->rig, scene->scenario->client.text, &a2a_tasks_send, &request,
                    &(struct a2a_reply){0});
}

static enum result start_task(const struct scene *scene)
{
    return send_message(scene, NULL);
}

static enum result answer_task(const struct scene *scene)
{
    return send_message(scene, scene->scenario->suspended_turn.text);
}

static enum result ask_caller(const struct scene *scene)
{
    CALL_TRY(suspend(scene));
    scene->scenario->task = scene->scenario->suspended_turn;
    return RESULT_OK;
}

static enum result submit_to_crew(const struct scene *scene)
{
    return act(scene, &turns_submit,
               &(struct conversation_turn){.conversation = scene->name,
                                           .queue = "crew",
                                           .payload = bytes_of("1"),
                                           .max_retries = -1});
}

static enum result append(const struct scene *scene, const char *step, bool is_summary)
{
    struct bytes item = bytes_of("{\"role\":\"tool\"}");
    const struct streaming_write_request write = {
        scene->scenario->runner_receipt.text, {&item, 1}, -1, bytes_of(step)};
    return act(scene, &transcripts_append, &(struct transcripts_request){write, is_summary});
}

static enum result append_item(const struct scene *scene)
{
    return append(scene, scene->name, false);
}

static enum result summarize(const struct scene *scene)
{
    return append(scene, NULL, true);
}

static enum result record_step(const struct scene *scene)
{
    return act(scene, &steps_record,
               &(struct steps_request){.receipt = scene->scenario->runner_receipt.text,
                                       .name = bytes_of(scene->name),
                                       .result = bytes_of("{\"charged\":true}"),
                                       .usage = bytes_of("{\"cents\":2.5}")});
}

static enum result withdraw_step(const struct scene *scene)
{
    return act(scene, &steps_record,
               &(struct steps_request){.receipt = scene->scenario->runner_receipt.text,
                                       .name = bytes_of(scene->name),
                                       .withdraw = true});
}

static enum result call_child(const struct scene *scene)
{
    const struct steps_child_request request = {scene->scenario->runner_receipt.text,
                                                bytes_of(scene->name),
                                                {.payload = bytes_of("2"), .max_retries = -1}};
    struct turns_submitted reply;
    CALL_TRY(
        rig_call(scene->rig, scene->scenario->agent.text, &steps_submit_child, &request, &reply));
    scene->scenario->child = item_id_text(&reply.turn);
    scene->scenario->parent = id_format(ID_TURN, reply.turn.parent);
    return RESULT_OK;
}

static enum result await_child(const struct scene *scene)
{
    const char *child = scene->scenario->child.text;
    return act(scene, &suspending_suspend,
               &(struct suspending_request){.receipt = scene->scenario->runner_receipt.text,
                                            .children = {&child, 1}});
}

static enum result nap(const struct scene *scene)
{
    return act(scene, &suspending_suspend,
               &(struct suspending_request){.receipt = scene->scenario->runner_receipt.text,
                                            .step = bytes_of(scene->name),
                                            .duration = 1});
}

static const struct {
    enum result (*run)(const struct scene *scene);
    const char *name;
    int64_t pause; /* after it */
} steps[] = {
    {make_workspace, "lab", 0},
    {make_token, "lab", 0},
    {make_team, "team:all", 0},
    {send_keyed, "task:old", 0},
    {receive, "task:old", 0},
    {ack_and_send, "task:old", CLOCK_DAY},
    {send_keyed, "team:all", 0},
    {send_batch, "team:all", 0},
    {receive, "run:1", 0},
    {ack_and_send, "team:all", 0},
    {receive, "run:2", 0},
    {give_up, NULL, 0},
    {receive, "run:3", 0},
    {ask, "human:oncall", 0},
    {answer, NULL, 0},
    {ask, "human:oncall", 0},
    {submit, "chat", 0},
    {submit, "chat", 0},
    {submit, "chat", 0},
    {claim, "default", 0},
    {give_up, NULL, 0},
    {replay, "dl-2", 0},
    {claim, "default", 0},
    {give_up, NULL, 0},
    {start_session, "session:gone", 0},
    {send_keyed, "session:gone", 0},
    {end_session, "session:gone", 0},
    {set_ceiling, "task:boss", 0},
    {pause_queue, "night", CLOCK_HOUR},
    {sweep, NULL, 0},
    {send_batch, "task:1", 0},
    {claim, "default", 0},
    {make_client, "ann:", 0},
    {interrupt, "ann:old", 0},
    {run_turn, "agents", 0},
    {write_output, NULL, 0},
    {suspend, "human:boss", 0},
    {approve, NULL, 0},
    {run_turn, "agents", 0},
    {ack_with_memory, NULL, 0},
    {delete_conversation, "ann:old", 0},
    {set_card, "agents", 0},
    {start_task, "m-1", 0},
    {run_turn, "agents", 0},
    {ask_caller, NULL, 0},
    {answer_task, "m-2", 0},
    {run_turn, "agents", 0},
    {write_output, NULL, 0},
    {ask_caller, NULL, 0},
    {interrupt, "ann:new", 0},
    {run_turn, "agents", 0},
    {write_output, NULL, 0},
    {suspend, NULL, 0},
    {resume, NULL, 0},
    {run_turn, "agents", 0},
    {ack_with_memory, NULL, 0},
    {interrupt, "ann:new", 0},
    {interrupt, "ann:new", 0},
    {run_turn, "agents", 0},
    {write_output, NULL, 0},
    {suspend, NULL, 0},
    {limit_queue, "shop", 0},
    {order_later, "acme:1", 0},
    {order, "acme:1", 0},
    {order, "acme:2", 0},
    {run_turn, "shop", 0},
    {submit_to_crew, "plan", 0},
    {run_turn, "crew", 0},
    {write_output, "fails", 0},
    {write_output, "pay", 0},
    {append_item, "pay", 0},
    {record_step, "pay", 0},
    {withdraw_step, "fails", 0},
    {append_item, "cut short", 0},
    {nap, "rest", 1},
    {run_turn, "crew", 0}, /* which wakes it, and takes that item back */
    {call_child, "first", 0},
    {await_child, NULL, 0},
    {run_turn, "crew", 0},
    {record_step, "look", 0},
    {ack_with_memory, NULL, 0},
    {run_turn, "crew", 0},
    {summarize, NULL, 0},
    {call_child, "second", 0},
    {await_child, NULL, 0},
    {freeze, "moving house", 0},
};

bool scenario_is_over(const struct scenario *scenario)
{
    return scenario->step == COUNT_OF(steps);
}

enum result scenario_step(struct scenario *scenario, struct rig *rig)
{
    dice_seed_server(scenario->step);
    rig->now = RIG_EPOCH + scenario->elapsed;
    rig->call.again = false;
    CALL_TRY(steps[scenario->step].run(&(struct scene){scenario, rig, steps[scenario->step].name}));
    if (!rig->call.again)
        scenario->elapsed += steps[scenario->step++].pause;
    return RESULT_OK;
}

int64_t scenario_partial_fanouts(struct rig *rig)
{
    return rig_number(rig,
                      scratch_text("SELECT count(*) FROM items i JOIN lanes l ON l.id = i.lane_id "
                                   "WHERE l.name = 'team:all' AND %d * (state = %d) != "
                                   "(SELECT count(*) FROM items WHERE origin_id = i.id)",
                                   SCENARIO_TEAM_SIZE, ITEM_DONE));
}
