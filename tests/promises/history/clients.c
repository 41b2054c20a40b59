#include "promises/history/clients.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "promises/history/client.h"
#include "support/api.h"

enum {
    RUNNERS = 4,
    /* Milliseconds. */
    LONGEST_THOUGHT = 40,
    USUAL_WORK = 10,
    SLOW_WORK = 300,
    LONGEST_NAP = 800,
    RETRY_DELAY = 40,
    LONGEST_SUSPENSION = 250, /* so that the timeout often races the answer */
};

struct client *client_enlist(struct clients *all, const struct role *role, int subject)
{
    for (struct client *client = all->at; client < all->at + CLIENT_PLACES; client++) {
        if (!client->role) {
            *client = (struct client){.role = role, .subject = subject};
            return client;
        }
    }
    return NULL;
}

struct caller client_anywhere(const struct clients *all, const char *token)
{
    struct caller caller = all->hosts->at[history_random((int64_t)all->hosts->count)]->nobody;
    caller.token = token;
    return caller;
}

void client_rest(struct client *client, int64_t longest)
{
    client->wake_at = clock_steady() + history_random(longest);
}

bool client_one_in(int64_t times)
{
    return history_random(times) == 0;
}

bool client_is_in_doubt(struct reply reply)
{
    return reply.status == 0 || reply.status == 503;
}

static void finish_stream(struct clients *all, struct client *client, struct reply reply)
{
    (void)all;
    (void)client;
    if (!client_is_in_doubt(reply))
        assert_status(reply, 200);
}

static struct http_call *begin_output(struct clients *all, struct client *client)
{
    const struct history_reading *reading = &all->history->readings.at[client->record];
    if (reading->ended)
        return NULL;
    const char *path =
        scratch_text("/v1/turns/%s/output%s%s", id_format(ID_TURN, reading->item).text,
                     *client->position ? "?after=" : "", client->position);
    return http_start(client_anywhere(all, all->agent), (struct http_request){.path = path});
}

static void read_output(struct clients *all, struct client *client, struct sse_frame frame)
{
    struct history_reading *reading = &all->history->readings.at[client->record];
    if (frame.id)
        snprintf(client->position, sizeof client->position, "%s", frame.id);
    if (strcmp(frame.event, "chunk") == 0 && reading->count++ < HISTORY_MOST_CHUNKS)
        reading->chunks[reading->count - 1] = json_int(frame.data, "");
    if (strcmp(frame.event, "reset") == 0) {
        reading->count = json_int(frame.data, "keep");
        all->history->resets++;
    }
    reading->ended |= strcmp(frame.event, "end") == 0;
}

static const struct role output_reader = {begin_output, read_output, finish_stream,
                                          .owes_reply = true};

/* The turns that are streamed, and followed from their submit. */
static bool is_streamed(size_t send)
{
    return send % 4 == 0;
}

size_t client_follow(struct clients *all, int64_t turn, bool of_agent)
{
    struct history *history = all->history;
    struct client *client = client_enlist(all, &output_reader, 0);
    assert_non_null(client);
    client->record = history->readings.count;
    *ARENA_PUSH(&history->arena, &history->readings) =
        (struct history_reading){.item = turn, .of_agent = of_agent};
    return client->record;
}

/* Every turn has a key, so that a conversation has one right order. So have most messages.
 * A send with a key is repeated until it is acknowledged, and one without goes out once. */
static struct http_call *begin_send(struct clients *all, struct client *client)
{
    struct history *history = all->history;
    const int lane = client->subject;
    if (!client->pending && all->winding_down)
        return NULL;
    if (!client->pending) {
        client->pending = true;
        client->keyed = history_is_conversation(lane) || !client_one_in(8);
        client->record = history->sends.count;
        ARENA_PUSH(&history->arena, &history->sends)->lane = lane;
    }
    const char *name = history_lane_name(lane);
    const bool is_turn = history_is_conversation(lane);
    const char *body =
        json_format("{%s%s'payload':%zu}", is_turn ? "" : json_format("'to':'%s',", name),
                    client->keyed ? json_format("'idempotencyKey':'%zu',", client->record) : "",
                    client->record);
    /* On a kept connection that has died, curl would itself send it a second time. */
    return http_start(
        client_anywhere(all, all->agent),
        (struct http_request){
            .path = is_turn ? scratch_text("/v1/conversations/%s/turns", name) : "/v1/messages",
            .body = bytes_of(body),
            .new_connection = !client->keyed,
        });
}

static void finish_send(struct clients *all, struct client *client, struct reply reply)
{
    struct history *history = all->history;
    struct history_send *send = &history->sends.at[client->record];
    client_rest(client, LONGEST_THOUGHT);
    client->pending = client->keyed;
    if (reply.status == 429 && !client->keyed)
        send->outcome = HISTORY_REFUSED;
    if (reply.status == 429 || client_is_in_doubt(reply))
        return;
    const bool repeat = client->keyed && reply.status == 200;
    assert_reply(reply,
                 repeat                                ? 200
                 : history_is_conversation(send->lane) ? 202
                                                       : 201,
                 "{'duplicate':%s}", repeat ? "true" : "false");
    send->outcome = HISTORY_ACKNOWLEDGED;
    send->item = history_item_at(reply.body, "id");
    client->pending = false;
    history->acknowledged++;
    history->duplicate_replies += repeat;
    if (history_is_conversation(send->lane) && is_streamed(client->record))
        client_follow(all, send->item, false);
}

static const struct role sender = {begin_send, .finish = finish_send, .owes_reply = true};

static struct http_call *begin_answer(struct clients *all, struct client *client)
{
    if (!*client->question.text)
        return NULL;
    return http_start_post(client_anywhere(all, all->agent),
                           scratch_text("/v1/messages/%s/answer", client->question.text),
                           "{'payload':'yes'}");
}

static void finish_answer(struct clients *all, struct client *client, struct reply reply)
{
    if (client_is_in_doubt(reply))
        return;
    if (reply.status != 200)
        assert_refused(reply, 410, "gate_closed");
    all->history->deliveries.at[client->record].answered = reply.status == 200;
    client->question = (struct id_text){""};
}

static const struct role approver = {begin_answer, .finish = finish_answer, .owes_reply = true};

static const char *fields_of_verb(const struct client *client,
                                  const struct history_delivery *delivery)
{
    if (strcmp(client->verb, "fail") == 0)
        return json_format("'error':'no luck','delaySeconds':0.01");
    if (strcmp(client->verb, "suspend") == 0)
        return json_format("'to':'human:boss','prompt':1,'checkpoint':%zu,'seconds':%g",
                           client->record + 1,
                           clock_seconds(1 + history_random(LONGEST_SUSPENSION)));
    if (strcmp(client->verb, "ack") == 0 && history_is_conversation(delivery->lane))
        return json_format("'memory':%" PRId64, delivery->memory + 1);
    return "";
}

static struct http_call *begin_verb(struct clients *all, struct client *client)
{
    struct history_delivery *delivery = &all->history->deliveries.at[client->record];
    const char *lease = scratch_text("/v1/leases/%s/", delivery->receipt.text);
    if (client->chunks_left > 0)
        return http_start_post(client_anywhere(all, all->agent), scratch_text("%soutput", lease),
                               "{'chunks':[%" PRId64 "],'offset':%d}",
                               history_chunk(client->record, delivery->chunks), delivery->chunks);
    if (!client->verb)
        return NULL;
    delivery->let_go_at = clock_earlier(delivery->let_go_at, clock_wall());
    return http_start_post(client_anywhere(all, all->agent),
                           scratch_text("%s%s", lease, client->verb), "{%s}",
                           fields_of_verb(client, delivery));
}

static void finish_verb(struct clients *all, struct client *client, struct reply reply)
{
    struct history_delivery *delivery = &all->history->deliveries.at[client->record];
    if (client_is_in_doubt(reply))
        return;
    if (reply.status != 200) {
        assert_refused(reply, 409, "lease_lost");
        all->history->void_receipts++;
        client->chunks_left = 0;
    } else if (client->chunks_left > 0) {
        delivery->chunks++;
        client->chunks_left--;
        return;
    } else if (strcmp(client->verb, "ack") == 0) {
        delivery->acked = true;
    } else if (strcmp(client->verb, "suspend") == 0) {
        delivery->suspended = true;
        client->role = &approver;
        client->question = id_format(ID_MESSAGE, history_item_at(reply.body, "questionId"));
    }
    client->verb = NULL;
}

static const struct role holder = {begin_verb, .finish = finish_verb, .owes_reply = true};

/* NULL is to walk away, and let the lease lapse. */
static const char *choose_verb(const struct clients *all, const struct history_delivery *delivery)
{
    if (all->winding_down)
        return "ack";
    if (history_is_conversation(delivery->lane) && !delivery->woken && client_one_in(6))
        return "suspend";
    const int64_t luck = history_random(200);
    return luck < 183 ? "ack" : luck < 191 ? "release" : luck < 199 ? "fail" : NULL;
}

static void note_turn(struct history_delivery *delivery, const char *turn)
{
    delivery->memory = json_at(turn, "memory") ? json_int(turn, "memory") : 0;
    delivery->checkpoint = json_at(turn, "checkpoint") ? json_int(turn, "checkpoint") : 0;
    if (json_matches(turn, json_format("{'resumed':{'reason':'answered','payload':'yes'}}")))
        delivery->woken = HISTORY_ANSWERED;
    if (json_matches(turn, json_format("{'resumed':{'reason':'timeout'}}")))
        delivery->woken = HISTORY_TIMED_OUT;
}

static void take_delivery(struct clients *all, const char *item, const char *lane_field)
{
    struct history *history = all->history;
    struct history_delivery *delivery = ARENA_PUSH(&history->arena, &history->deliveries);
    delivery->lane = history_lane_named(json_text(item, lane_field));
    delivery->send = (size_t)json_int(item, "payload");
    delivery->item = history_item_at(item, "id");
    snprintf(delivery->receipt.text, sizeof delivery->receipt.text, "%s",
             json_text(item, "receipt"));
    delivery->let_go_at = delivery->lease_end = json_int(item, "leaseExpiresAt");
    const bool is_turn = history_is_conversation(delivery->lane);
    if (is_turn)
        note_turn(delivery, item);

    struct client *client = client_enlist(all, &holder, delivery->lane);
    if (!client)
        return;
    client->record = history->deliveries.count - 1;
    client->verb = choose_verb(all, delivery);
    client->chunks_left = is_turn && is_streamed(delivery->send) ? HISTORY_CHUNKS : 0;
    client_rest(client, client_one_in(20) ? SLOW_WORK : USUAL_WORK);
}

static void take_deliveries(struct clients *all, struct reply reply, const char *list,
                            const char *lane_field)
{
    if (client_is_in_doubt(reply))
        return;
    const struct json_items items = json_items(assert_status(reply, 200), list);
    for (size_t i = 0; i < items.count; i++)
        take_delivery(all, items.at[i], lane_field);
}

static struct http_call *begin_receive(struct clients *all, struct client *client)
{
    return http_start_post(
        client_anywhere(all, all->agent),
        scratch_text("/v1/mailboxes/%s/receive", history_lane_name(client->subject)),
        "{'waitSeconds':1}");
}

/* A member sometimes stays away for longer than its presence lasts. */
static void finish_receive(struct clients *all, struct client *client, struct reply reply)
{
    take_deliveries(all, reply, "messages", "to");
    if (history_is_member(client->subject) && client_one_in(20))
        client_rest(client, LONGEST_NAP);
}

static const struct role receiver = {begin_receive, .finish = finish_receive};

static struct http_call *begin_claim(struct clients *all, struct client *client)
{
    return http_start_post(client_anywhere(all, all->agent), "/v1/queues/default/claim",
                           "{'max':%d,'waitSeconds':1}", 1 + client->subject % 2);
}

static void finish_claim(struct clients *all, struct client *client, struct reply reply)
{
    (void)client;
    take_deliveries(all, reply, "turns", "conversationId");
}

static const struct role runner = {begin_claim, .finish = finish_claim};

static struct http_call *begin_channel(struct clients *all, struct client *client)
{
    const char *path = scratch_text("/v1/mailboxes/%s/channel", history_lane_name(client->subject));
    return http_start(client_anywhere(all, all->agent), (struct http_request){.path = path});
}

static void read_channel(struct clients *all, struct client *client, struct sse_frame frame)
{
    (void)client;
    if (strcmp(frame.event, "message") == 0)
        take_delivery(all, frame.data, "to");
}

static const struct role listener = {begin_channel, read_channel, .finish = finish_stream};

static struct http_call *begin_view(struct clients *all, struct client *client)
{
    const char *resume = scratch_text("Last-Event-ID: %" PRId64, client->cursor);
    return http_start(client_anywhere(all, all->viewers[client->subject]),
                      (struct http_request){.path = "/v1/view/events", .headers = STRINGS(resume)});
}

/* Like a browser, it resumes from the last id of any frame. */
static void read_view(struct clients *all, struct client *client, struct sse_frame frame)
{
    struct history *history = all->history;
    if (frame.id)
        client->cursor = strtoll(frame.id, NULL, 10);
    history->gap_frames += strcmp(frame.event, "system.gap") == 0;
    history->resumes += strcmp(frame.event, "system.ready") == 0;
    if (!strchr(frame.event, '.') || strstr(frame.event, "system.") == frame.event)
        return;
    const bool delivered = strcmp(frame.event, "message.delivered") == 0;
    const bool resumed = strcmp(frame.event, "turn.resumed") == 0;
    *ARENA_PUSH(&history->arena, &history->seen[client->subject]) =
        (struct history_event){json_int(frame.data, "seq"), json_int(frame.data, "at"),
                               delivered ? history_item_at(frame.data, "id") : 0,
                               resumed ? history_item_at(frame.data, "id") : 0};
}

static const struct role view_reader = {begin_view, read_view, .finish = finish_stream};

/* Runs turns in another workspace, whose commits take their numbers in among those that are judged.
 * Its `subject` is its next step. None of its events or chunks may reach a reader. */
enum neighbour_step {
    NEIGHBOUR_SUBMITS,
    NEIGHBOUR_CLAIMS,
    NEIGHBOUR_WRITES,
    NEIGHBOUR_ACKS,
    NEIGHBOUR_STEPS
};

static struct http_call *begin_next_door(struct clients *all, struct client *client)
{
    const struct caller caller = client_anywhere(all, all->neighbour);
    const char *lease = scratch_text("/v1/leases/%s", client->receipt.text);
    if (all->winding_down)
        return NULL;
    if (client->subject == NEIGHBOUR_SUBMITS)
        return http_start_post(caller, "/v1/conversations/chat-a/turns", "{'payload':-1}");
    if (client->subject == NEIGHBOUR_CLAIMS)
        return http_start_post(caller, "/v1/queues/default/claim", "{}");
    if (client->subject == NEIGHBOUR_WRITES)
        return http_start_post(caller, scratch_text("%s/output", lease), "{'chunks':[-1]}");
    return http_start_post(caller, scratch_text("%s/ack", lease), "{}");
}

static void finish_next_door(struct clients *all, struct client *client, struct reply reply)
{
    client_rest(client, LONGEST_THOUGHT);
    if (reply.status == 409 || reply.status == 429) {
        client->subject = NEIGHBOUR_CLAIMS;
        return;
    }
    if (client_is_in_doubt(reply))
        return;
    assert_status(reply, client->subject == NEIGHBOUR_SUBMITS ? 202 : 200);
    if (client->subject == NEIGHBOUR_CLAIMS) {
        const struct json_items turns = json_items(reply.body, "turns");
        if (turns.count == 0) {
            client->subject = NEIGHBOUR_SUBMITS;
            return;
        }
        snprintf(client->receipt.text, sizeof client->receipt.text, "%s",
                 json_text(turns.at[0], "receipt"));
    }
    all->history->turns_next_door += client->subject == NEIGHBOUR_ACKS;
    client->subject = (client->subject + 1) % NEIGHBOUR_STEPS;
}

static const struct role neighbour = {begin_next_door, .finish = finish_next_door,
                                      .owes_reply = true};

static void make_team(struct caller agent, int lane, const char *fanout)
{
    assert_status(http_put(agent, scratch_text("/v1/teams/%s", history_lane_name(lane)),
                           "{'members':['run:a','run:b','run:c'],'fanout':'%s'}", fanout),
                  200);
}

struct clients *clients_start(const struct history_hosts *hosts, struct history *history)
{
    const struct stack *stack = hosts->at[0];
    struct clients *all = arena_new(&history->arena, sizeof *all);
    all->history = history;
    all->hosts = hosts;
    all->agent = stack->agent.token;
    assert_status(http_put(stack->admin, "/administration/workspaces/default/mailboxes/human:boss",
                           "{'maxQueued':1000}"),
                  200);
    make_team(stack->agent, HISTORY_TEAM_OF_ALL, "all");
    make_team(stack->agent, HISTORY_TEAM_OF_LIVE, "live");
    const struct caller narrow =
        api_token(stack, stack->agent, "'role':'viewer','addresses':['run:*']");
    all->viewers[HISTORY_NARROW_VIEW] = arena_printf(&history->arena, "%s", narrow.token);
    all->viewers[HISTORY_WHOLE_VIEW] = stack->admin.token;
    all->neighbour = arena_printf(&history->arena, "%s", api_workspace(stack).token);
    client_enlist(all, &neighbour, NEIGHBOUR_SUBMITS);

    for (int lane = 0; lane < HISTORY_LANES; lane++) {
        if (!history_is_member(lane))
            client_enlist(all, &sender, lane);
    }
    /* Each task has both kinds of receiver, which compete. Each member has one. */
    for (int lane = HISTORY_FIRST_TASK; lane <= HISTORY_FIRST_MEMBER; lane++)
        client_enlist(all, &listener, lane);
    for (int lane = HISTORY_FIRST_TASK; lane < HISTORY_TEAM_OF_ALL; lane++) {
        if (lane != HISTORY_FIRST_MEMBER)
            client_enlist(all, &receiver, lane);
    }
    for (int i = 0; i < RUNNERS; i++)
        client_enlist(all, &runner, i);
    for (int view = 0; view < HISTORY_VIEWS; view++)
        client_enlist(all, &view_reader, view);
    return all;
}

static void step(struct clients *all, struct client *client)
{
    const struct role *role = client->role;
    struct sse *stream = &client->stream;
    for (struct sse_frame frame; stream->call && role->frame && sse_poll(stream, &frame, 0);)
        role->frame(all, client, frame);
    if (stream->call && http_done(stream->call)) {
        const struct reply reply = http_finish(stream->call);
        *stream = (struct sse){0};
        role->finish(all, client, reply);
        if (client_is_in_doubt(reply)) {
            all->history->unknown_replies++;
            client->wake_at = clock_steady() + RETRY_DELAY + history_random(RETRY_DELAY);
        }
    }
    if (!stream->call && clock_steady() >= client->wake_at) {
        stream->call = client->role->begin(all, client);
        if (!stream->call)
            client->role = NULL;
    }
}

void clients_step(struct clients *clients)
{
    for (struct client *client = clients->at; client < clients->at + CLIENT_PLACES; client++) {
        if (client->role)
            step(clients, client);
    }
}

void clients_wind_down(struct clients *clients)
{
    clients->winding_down = true;
}

bool clients_busy(const struct clients *clients)
{
    for (size_t i = 0; i < CLIENT_PLACES; i++) {
        if (clients->at[i].role && clients->at[i].role->owes_reply)
            return true;
    }
    return false;
}

bool clients_have_viewed(const struct clients *clients, int64_t seq)
{
    for (size_t i = 0; i < CLIENT_PLACES; i++) {
        if (clients->at[i].role == &view_reader && clients->at[i].cursor < seq)
            return false;
    }
    return true;
}
