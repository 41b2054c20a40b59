#include "chat.h"

#include <err.h>
#include <ev.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/id.h"
#include "base/list.h"
#include "base/memory.h"
#include "folder.h"
#include "restante.h"
#include "samples.h"
#include "trial.h"

enum {
    PACE_MICROS = 1000000 / CHAT_CHUNKS_A_SECOND,
    WARM_UP_CHUNKS = 10, /* of each turn, which are not timed */
    PATIENCE_SECONDS = 30,
    RUNNER_TURNS = 500,
    RUNNER_REQUESTS = 3, /* in flight, as in the libraries */
    FULL_BATCH = 400,    /* calls; the turn that passes it still fits in the server's 500 */
};

struct turn {
    struct chat *chat;
    struct runner *runner;
    struct restante_lease lease;
    int64_t made, written, read; /* chunks */
    int64_t zero;                /* when chunk 0 was due at this trial's pace, in microseconds */
    struct list link;            /* in its runner's line, in a request, or in neither */

    struct wire reader;
    ev_io readable;
    struct buffer events;
    size_t taken; /* of the wire's bytes */
};

struct request {
    struct chat *chat;
    struct system_client client;
    ev_io replied; /* active while it is in flight */
    struct list turns;
    int calls;
};

struct runner {
    struct list line; /* the turns that have something to write */
    struct request requests[RUNNER_REQUESTS];
};

struct chat {
    const struct system_server *server;
    struct ev_loop *loop;
    struct turn turns[CHAT_MOST_CONVERSATIONS];
    struct runner runners[CHAT_MOST_CONVERSATIONS / RUNNER_TURNS];
    int opened;

    /* Of the trial under way, in which the turns make their chunks in rotation. */
    int streaming;
    int64_t start;
    int64_t chunks, made, read;
    int64_t requests, answered;
    ev_timer pace;
    struct samples latencies;
};

static void add_call(struct request *request, struct buffer *body, const struct turn *turn,
                     const char *verb)
{
    buffer_printf(body, "%s{\"method\":\"POST\",\"path\":\"/v1/leases/%s/%s\",\"body\":",
                  request->calls++ ? "," : "{\"calls\":[", turn->lease.receipt, verb);
}

/* Its chunks as far as the end of a step, and then that step. The turns' steps end at different
 * times. */
static void add_writes(struct request *request, struct buffer *body, struct turn *turn)
{
    const int64_t phase = (turn - turn->chat->turns) % CHAT_CHUNKS_A_SECOND;
    const int64_t step = (turn->written + phase) / CHAT_CHUNKS_A_SECOND;
    const int64_t end = (step + 1) * CHAT_CHUNKS_A_SECOND - phase;
    add_call(request, body, turn, "output");
    buffer_printf(body, "{\"step\":\"step-%" PRId64 "\",\"offset\":%" PRId64 ",\"chunks\":", step,
                  turn->written);
    for (char before = '['; turn->written < turn->made && turn->written < end; before = ',')
        buffer_printf(body, "%c\"%" PRId64 " and a few words more\"", before, turn->written++);
    buffer_add_text(body, "]}}");
    if (turn->written < end)
        return;
    add_call(request, body, turn, "steps");
    buffer_printf(body, "{\"name\":\"step-%" PRId64 "\",\"result\":%s}}", step, work_payload());
}

static void send_batch(struct runner *runner, struct request *request)
{
    static struct buffer body;
    body.size = 0;
    request->calls = 0;
    while (!list_empty(&runner->line) && request->calls < FULL_BATCH) {
        struct turn *turn = CONTAINER_OF(runner->line.next, struct turn, link);
        list_remove(&turn->link);
        list_append(&request->turns, &turn->link);
        while (turn->written < turn->made)
            add_writes(request, &body, turn);
    }
    buffer_add_text(&body, "]}");
    restante_request(&request->client, "POST /v1/batch", buffer_bytes(&body));
    request->chat->requests++;
    ev_io_set(&request->replied, request->client.wire.fd, EV_READ);
    ev_io_start(request->chat->loop, &request->replied);
}

static void send_what_waits(struct chat *chat)
{
    for (int i = 0; i * RUNNER_TURNS < chat->streaming; i++) {
        struct runner *runner = &chat->runners[i];
        for (size_t j = 0; j < RUNNER_REQUESTS && !list_empty(&runner->line); j++) {
            if (!ev_is_active(&runner->requests[j].replied))
                send_batch(runner, &runner->requests[j]);
        }
    }
}

static void on_pace(struct ev_loop *loop, ev_timer *watcher, int events)
{
    (void)loop, (void)events;
    struct chat *chat = CONTAINER_OF(watcher, struct chat, pace);
    const int64_t due = (clock_steady_micros() - chat->start) * chat->streaming / PACE_MICROS;
    for (; chat->made <= due && chat->made < chat->chunks; chat->made++) {
        struct turn *turn = &chat->turns[chat->made % chat->streaming];
        turn->made++;
        if (list_empty(&turn->link))
            list_append(&turn->runner->line, &turn->link);
    }
    send_what_waits(chat);
}

static void on_replied(struct ev_loop *loop, ev_io *watcher, int events)
{
    (void)events;
    struct request *request = CONTAINER_OF(watcher, struct request, replied);
    const enum system_outcome outcome = restante_system.hear(&request->client, WORK_ACK);
    if (outcome == SYSTEM_PENDING)
        return;
    int successes = 0;
    for (const char *at = request->client.wire.in.data; (at = strstr(at, "\"status\":200")); at++)
        successes++;
    if (outcome == SYSTEM_FAILED || successes < request->calls)
        errx(EXIT_FAILURE, "a write was refused: %.800s", request->client.wire.in.data);
    ev_io_stop(loop, watcher);
    request->chat->answered++;
    LIST_EACH (node, &request->turns) {
        struct turn *turn = CONTAINER_OF(node, struct turn, link);
        list_remove(node);
        if (turn->written < turn->made)
            list_append(&turn->runner->line, node);
    }
    send_what_waits(request->chat);
}

static void note_chunk(struct turn *turn, int64_t number)
{
    struct chat *chat = turn->chat;
    if (number != turn->read++)
        errx(EXIT_FAILURE, "chunk %" PRId64 " came in place of %" PRId64, number, turn->read - 1);
    const int64_t due = turn->zero + number * PACE_MICROS;
    if (due >= chat->start + (int64_t)WARM_UP_CHUNKS * PACE_MICROS)
        samples_add(&chat->latencies, (double)(clock_steady_micros() - due) / 1e3);
    chat->read++;
}

static void drop_front(struct buffer *buffer, size_t size)
{
    buffer->size -= size;
    memmove(buffer->data, buffer->data + size, buffer->size + 1);
}

static void on_readable(struct ev_loop *loop, ev_io *watcher, int events)
{
    static const char mark[] = "data: \"";
    (void)loop, (void)events;
    struct turn *turn = CONTAINER_OF(watcher, struct turn, readable);
    wire_read(&turn->reader);
    http_take_chunks(&turn->reader, &turn->taken, &turn->events);
    drop_front(&turn->reader.in, turn->taken);
    turn->taken = 0;
    const char *rest = turn->events.data;
    for (const char *data, *end; (data = strstr(rest, mark)) && (end = strchr(data, '\n'));
         rest = end)
        note_chunk(turn, strtoll(data + strlen(mark), NULL, 10));
    drop_front(&turn->events, (size_t)(rest - turn->events.data));
}

static void open_runner(struct chat *chat, struct runner *runner)
{
    list_init(&runner->line);
    for (size_t i = 0; i < RUNNER_REQUESTS; i++) {
        struct request *request = &runner->requests[i];
        *request = (struct request){chat, .client = restante_connect(chat->server)};
        list_init(&request->turns);
        ev_init(&request->replied, on_replied);
    }
}

static void open_reader(struct chat *chat, struct turn *turn)
{
    char target[128];
    snprintf(target, sizeof target, "GET /v1/turns/%s/output",
             id_format(ID_TURN, id_parse_receipt(turn->lease.receipt).item).text);
    wire_open(&turn->reader, chat->server->port, WIRE_TLS);
    http_send(&turn->reader, target, chat->server->secret, (struct bytes){0});
    struct http_reply reply;
    while (!http_take_head(&turn->reader, &reply)) {
        wire_wait(&turn->reader);
        wire_read(&turn->reader);
    }
    if (reply.status != 200)
        errx(EXIT_FAILURE, "a turn's output was refused with %d", reply.status);
    turn->taken = reply.head.size;
    buffer_add_text(&turn->events, "");
    ev_io_init(&turn->readable, on_readable, turn->reader.fd, EV_READ);
    ev_io_start(chat->loop, &turn->readable);
}

static void open_turn(struct chat *chat)
{
    const int number = chat->opened++;
    struct runner *runner = &chat->runners[number / RUNNER_TURNS];
    if (number % RUNNER_TURNS == 0)
        open_runner(chat, runner);
    struct turn *turn = &chat->turns[number];
    *turn = (struct turn){chat, runner, .lease = restante_start_turn(&runner->requests[0].client)};
    list_init(&turn->link);
    open_reader(chat, turn);
}

struct chat *chat_open(const struct system_server *server)
{
    struct chat *chat = memory_new(sizeof *chat);
    chat->server = server;
    chat->loop = memory_checked(ev_loop_new(EVBACKEND_EPOLL));
    ev_timer_init(&chat->pace, on_pace, 0, 0.001);
    ev_timer_start(chat->loop, &chat->pace);
    return chat;
}

static void stream(struct chat *chat)
{
    const double seconds = chat->server->options->seconds;
    chat->chunks = chat->streaming * (WARM_UP_CHUNKS + (int64_t)(seconds * CHAT_CHUNKS_A_SECOND));
    chat->made = chat->read = chat->requests = chat->answered = 0;
    chat->start = clock_steady_micros();
    for (int64_t i = 0; i < chat->streaming; i++)
        chat->turns[i].zero =
            chat->start + i * PACE_MICROS / chat->streaming - chat->turns[i].made * PACE_MICROS;
    while (chat->read < chat->chunks || chat->answered < chat->requests) {
        ev_run(chat->loop, EVRUN_ONCE);
        if ((double)(clock_steady_micros() - chat->start) / 1e6 > seconds + PATIENCE_SECONDS)
            errx(EXIT_FAILURE, "some chunks had not come after %d s", PATIENCE_SECONDS);
    }
}

struct chat_times chat_run(struct chat *chat, int conversations)
{
    while (chat->opened < conversations)
        open_turn(chat);
    chat->streaming = conversations;
    folder_flush();
    const struct trial_cpu before = trial_cpu(chat->server);
    stream(chat);
    const struct chat_times times = {samples_quantile(&chat->latencies, 0.5),
                                     samples_quantile(&chat->latencies, 0.99)};
    samples_free(&chat->latencies);
    fprintf(stderr, "chat   %4d turns, %3.0f chunks to a request  p50 %6.1f ms  p99 %6.1f ms",
            conversations, (double)chat->chunks / (double)chat->requests, times.p50, times.p99);
    trial_print_cpu(chat->server, before, trial_cpu(chat->server), (double)chat->chunks);
    return times;
}

void chat_close(struct chat *chat)
{
    ev_loop_destroy(chat->loop);
    for (int i = 0; i < chat->opened; i++) {
        wire_close(&chat->turns[i].reader);
        buffer_free(&chat->turns[i].events);
        for (size_t j = 0; i % RUNNER_TURNS == 0 && j < RUNNER_REQUESTS; j++)
            wire_close(&chat->turns[i].runner->requests[j].client.wire);
    }
    free(chat);
}
