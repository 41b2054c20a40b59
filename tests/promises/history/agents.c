#include "promises/history/agents.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "promises/history/client.h"
#include "support/api.h"

enum {
    USERS = 3,
    RUNNERS = 2,
    LONGEST_PAUSE = 150, /* a user's, in milliseconds */
    LONGEST_STEP = 15,
};

static const char *const step_names[JOURNAL_STEPS] = {"first", "call", "second"};

static const char *conversation_path(int conversation)
{
    return scratch_text("/v1/conversations/agent-%d", conversation);
}

/* A user's `subject` is its conversation, and `stage` the call that it is making. */
enum intent {
    USER_SUBMITS,
    USER_INTERRUPTS,
    USER_DELETES,
};

static struct http_call *begin_use(struct clients *all, struct client *client)
{
    struct journal_history *journal = &all->history->journal;
    const struct caller caller = client_anywhere(all, all->agent);
    const char *path = conversation_path(client->subject);
    if (client->stage == USER_DELETES)
        return http_start(caller, (struct http_request){.method = "DELETE", .path = path});
    if (!client->pending && all->winding_down)
        return NULL;
    if (!client->pending) {
        client->pending = true;
        client->record = journal->turns.count;
        ARENA_PUSH(&all->history->arena, &journal->turns)->conversation = client->subject;
    }
    return http_start_post(caller, scratch_text("%s/turns", path),
                           "{'queue':'agent','payload':%zu,'idempotencyKey':'%zu','ifBusy':'%s'}",
                           client->record, client->record,
                           client->stage == USER_INTERRUPTS ? "interrupt" : "reject");
}

static void note_stop(struct journal_history *journal, int conversation, int64_t interrupted)
{
    for (size_t i = 0; i < journal->turns.count; i++) {
        struct journal_turn *turn = &journal->turns.at[i];
        if (interrupted ? turn->item != interrupted : turn->conversation != conversation)
            continue;
        *(interrupted ? &turn->interrupted : &turn->deleted) = true;
        turn->stopped_at = clock_earlier(turn->stopped_at, clock_wall());
    }
}

static void note_submit(struct clients *all, struct client *client, struct reply reply)
{
    struct journal_history *journal = &all->history->journal;
    struct journal_turn *turn = &journal->turns.at[client->record];
    assert_in_range(reply.status, 200, 202);
    turn->item = history_item_at(reply.body, "id");
    turn->reading = client_follow(all, turn->item, true);
    for (size_t i = 0; json_at(reply.body, scratch_text("interrupted.%zu", i)); i++)
        note_stop(journal, 0, history_item_at(reply.body, scratch_text("interrupted.%zu", i)));
}

static void finish_use(struct clients *all, struct client *client, struct reply reply)
{
    struct journal_history *journal = &all->history->journal;
    client_rest(client, LONGEST_PAUSE);
    const bool is_busy = json_matches(reply.body, json_format("{'error':'busy'}"));
    if (is_busy && client_one_in(8))
        client->stage = USER_INTERRUPTS;
    if (is_busy || client_is_in_doubt(reply))
        return;
    const bool has_deleted = client->stage == USER_DELETES;
    if (has_deleted) {
        assert_status(reply, 204);
        note_stop(journal, client->subject, 0);
    } else {
        note_submit(all, client, reply);
    }
    client->pending = false;
    client->stage = client_one_in(3) ? USER_INTERRUPTS : USER_SUBMITS;
    if (has_deleted || client_one_in(5))
        client->subject = journal->conversations++;
    else if (client_one_in(8))
        client->stage = USER_DELETES;
}

static const struct role user = {begin_use, .finish = finish_use, .owes_reply = true};

/* A holder's `stage`. Its `subject` counts the chunks that it has written, repeats included. */
enum stage {
    WRITES_OPENING,
    WRITES_IN_FIRST,
    APPENDS,
    RECORDS_FIRST,
    CALLS,
    WAITS,
    WRITES_BRIDGE,
    WRITES_IN_SECOND,
    RECORDS_SECOND,
    ACKS,
    RELEASES,
    HAS_LEFT,
};

static const struct {
    const char *verb;
    enum journal_step step; /* that it is part of, or JOURNAL_STEPS */
} stages[] = {
    [WRITES_OPENING] = {"output", JOURNAL_STEPS}, [WRITES_IN_FIRST] = {"output", JOURNAL_FIRST},
    [APPENDS] = {"transcript", JOURNAL_FIRST},    [RECORDS_FIRST] = {"steps", JOURNAL_FIRST},
    [CALLS] = {"children", JOURNAL_CALL},         [WAITS] = {"suspend", JOURNAL_CALL},
    [WRITES_BRIDGE] = {"output", JOURNAL_STEPS},  [WRITES_IN_SECOND] = {"output", JOURNAL_SECOND},
    [RECORDS_SECOND] = {"steps", JOURNAL_SECOND}, [ACKS] = {"ack", JOURNAL_STEPS},
    [RELEASES] = {"release", JOURNAL_STEPS},
};

static const char *fields_of_stage(const struct client *client, const struct journal_run *run)
{
    const size_t mark = client->record + 1;
    const enum journal_step step = stages[client->stage].step;
    switch (client->stage) {
    case WRITES_OPENING:
    case WRITES_BRIDGE:
        return json_format("'chunks':[%d],'offset':%d",
                           client->stage == WRITES_OPENING ? JOURNAL_OPENING : JOURNAL_BRIDGE,
                           client->subject);
    case WRITES_IN_FIRST:
    case WRITES_IN_SECOND:
        return json_format("'chunks':[%zu],'offset':%d,'step':'%s'", mark, client->subject,
                           step_names[step]);
    case APPENDS:
        return json_format("'items':[%zu],'offset':0,'step':'%s'", mark, step_names[step]);
    case RECORDS_FIRST:
    case RECORDS_SECOND:
        return json_format("'name':'%s','result':%zu", step_names[step], mark);
    case CALLS:
        return json_format("'name':'%s','payload':%zu", step_names[step], run->turn);
    case WAITS:
        return json_format("'children':['%s']", id_format(ID_TURN, run->child).text);
    default:
        return client->stage == ACKS && run->of_child
                   ? json_format("'result':%d", JOURNAL_CHILDS_RESULT)
                   : "";
    }
}

static struct http_call *begin_stage(struct clients *all, struct client *client)
{
    if (client->stage == HAS_LEFT)
        return NULL;
    return http_start_post(
        client_anywhere(all, all->agent),
        scratch_text("/v1/leases/%s/%s", client->receipt.text, stages[client->stage].verb), "{%s}",
        fields_of_stage(client, &all->history->journal.runs.at[client->record]));
}

static bool is_skipped(const struct journal_run *run, int stage)
{
    const enum journal_step step = stages[stage].step;
    return step != JOURNAL_STEPS &&
           (run->given[step] || (step == JOURNAL_CALL && !journal_calls_child(run->turn)));
}

static int next_stage(const struct clients *all, const struct journal_run *run, int stage)
{
    if (stage == WAITS || stage >= ACKS)
        return HAS_LEFT;
    if (!all->winding_down && client_one_in(12))
        return client_one_in(15) ? HAS_LEFT : RELEASES;
    while (is_skipped(run, ++stage))
        continue;
    return stage;
}

static void finish_stage(struct clients *all, struct client *client, struct reply reply)
{
    struct journal_history *journal = &all->history->journal;
    struct journal_run *run = &journal->runs.at[client->record];
    if (client_is_in_doubt(reply))
        return;
    if (reply.status != 200 && reply.status != 202) {
        const bool is_cancelled = json_matches(reply.body, json_format("{'error':'cancelled'}"));
        assert_refused(reply, 409, is_cancelled ? "cancelled" : "lease_lost");
        client->stage = is_cancelled && client->stage != RELEASES ? RELEASES : HAS_LEFT;
        return;
    }
    const char *verb = stages[client->stage].verb;
    client->subject += strcmp(verb, "output") == 0;
    if (strcmp(verb, "steps") == 0) {
        run->recorded[stages[client->stage].step] = (int64_t)client->record + 1;
        journal->steps_after_stop += json_at(reply.body, "cancelled") != NULL;
    }
    if (client->stage == CALLS)
        run->child = history_item_at(reply.body, "id");
    run->waited = client->stage == WAITS;
    run->acked = client->stage == ACKS;
    client->stage = next_stage(all, run, client->stage);
    client_rest(client, LONGEST_STEP);
}

static const struct role holder = {begin_stage, .finish = finish_stage, .owes_reply = true};

/* Of a claim, or of a list of steps. A call's is its child's, or 0 if that was cancelled. */
static void note_results(const char *document, int64_t results[JOURNAL_STEPS])
{
    const struct json_items steps =
        json_at(document, "steps") ? json_items(document, "steps") : (struct json_items){0};
    for (size_t i = 0; i < steps.count; i++) {
        for (enum journal_step step = 0; step < JOURNAL_STEPS; step++) {
            const char *path = step == JOURNAL_CALL ? "result.result" : "result";
            if (json_matches(steps.at[i], json_format("{'name':'%s'}", step_names[step])) &&
                json_at(steps.at[i], path))
                results[step] = json_int(steps.at[i], path);
        }
    }
}

static void take_turn(struct clients *all, const char *turn)
{
    struct journal_history *journal = &all->history->journal;
    struct journal_run *run = ARENA_PUSH(&all->history->arena, &journal->runs);
    run->turn = (size_t)json_int(turn, "payload");
    run->of_child = json_at(turn, "parent") != NULL;
    run->granted_at = json_int(turn, "leaseExpiresAt") - HISTORY_LEASE;
    note_results(turn, run->given);
    struct client *client = client_enlist(all, &holder, 0);
    if (!client)
        return;
    client->record = journal->runs.count - 1;
    client->stage = !run->of_child ? WRITES_OPENING : client_one_in(3) ? RELEASES : ACKS;
    snprintf(client->receipt.text, sizeof client->receipt.text, "%s", json_text(turn, "receipt"));
    client_rest(client, run->of_child ? LONGEST_PAUSE / 2 : 1);
}

static struct http_call *begin_claim(struct clients *all, struct client *client)
{
    (void)client;
    return http_start_post(client_anywhere(all, all->agent), "/v1/queues/agent/claim",
                           "{'max':2,'waitSeconds':1}");
}

static void finish_claim(struct clients *all, struct client *client, struct reply reply)
{
    (void)client;
    if (client_is_in_doubt(reply))
        return;
    const struct json_items turns = json_items(assert_status(reply, 200), "turns");
    for (size_t i = 0; i < turns.count; i++)
        take_turn(all, turns.at[i]);
}

static const struct role runner = {begin_claim, .finish = finish_claim};

void agents_join(struct clients *clients)
{
    for (int i = 0; i < USERS; i++)
        client_enlist(clients, &user, clients->history->journal.conversations++);
    for (int i = 0; i < RUNNERS; i++)
        client_enlist(clients, &runner, 0);
}

static enum journal_end end_of(const char *turn)
{
    const char *state = json_text(turn, "state");
    return strcmp(state, "completed") == 0   ? JOURNAL_COMPLETED
           : strcmp(state, "cancelled") == 0 ? JOURNAL_CANCELLED
                                             : JOURNAL_OTHER_END;
}

static void read_turn(struct journal_turn *turn, struct caller agent)
{
    struct journal_stored *stored = &turn->stored;
    const struct id_text id = id_format(ID_TURN, turn->item);
    const struct reply own = http_get(agent, "/v1/turns/%s", id.text);
    if (own.status == 404)
        return;
    stored->end = end_of(assert_status(own, 200));
    stored->has_payload = json_at(own.body, "payload") != NULL;
    note_results(assert_status(http_get(agent, "/v1/turns/%s/steps", id.text), 200),
                 stored->results);

    const struct json_items children =
        json_items(assert_status(http_get(agent, "/v1/turns/%s/children", id.text), 200), "turns");
    for (size_t i = 0; i < children.count; i++) {
        stored->children++;
        stored->child = history_item_at(children.at[i], "id");
        stored->childs_end = end_of(children.at[i]);
        stored->has_payload |= json_at(children.at[i], "payload") != NULL;
    }

    const struct reply transcript =
        http_get(agent, "%s/transcript?limit=500", conversation_path(turn->conversation));
    const struct json_items items = json_items(assert_status(transcript, 200), "items");
    for (size_t i = 0; i < items.count; i++) {
        if (history_item_at(items.at[i], "turnId") != turn->item)
            continue;
        stored->items++;
        stored->item = json_int(items.at[i], "item");
    }
}

void agents_read_store(struct journal_history *journal, const struct stack *stack)
{
    for (size_t i = 0; i < journal->turns.count; i++, scratch_reset()) {
        if (journal->turns.at[i].item)
            read_turn(&journal->turns.at[i], stack->agent);
    }
}
