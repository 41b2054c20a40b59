/* Turns under runners that die, readers that drop and submits that race. */
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/id.h"
#include "base/memory.h"
#include "support/api.h"
#include "support/sse.h"

enum {
    WORDS = 30,
    INTERRUPTS = 16,
    CONVERSATIONS = 20,
    COUNTED_TURNS = 1000,
    COUNTERS = 6,
    TURNS_BETWEEN_KILLS = 200,
};

static struct stack *shared(void)
{
    return stack_shared(STRINGS(STACK_NO_FALLBACKS, "pool.workers=2"));
}

static int64_t roll(int64_t count)
{
    return id_random() / 2 % count;
}

struct reader {
    struct caller caller;
    const char *path, *position;
    struct sse stream;
    const char *words[2 * WORDS];
    size_t count;
    unsigned workers; /* a bit for each that has served it */
    int resets;
    bool ended;
};

/* A worker goes with nginx's kept connection, so several are opened and any one is kept. */
static void reconnect(struct reader *reader)
{
    if (reader->stream.call)
        http_abandon(reader->stream.call);
    const char *resume =
        reader->position ? scratch_text("Last-Event-ID: %s", reader->position) : NULL;
    const struct http_request request = {.path = reader->path, .headers = STRINGS(resume)};
    struct sse both[] = {sse_adopt(http_start(reader->caller, request)),
                         sse_adopt(http_start(reader->caller, request))};
    const int64_t kept = roll(2);
    http_abandon(both[!kept].call);
    reader->stream = both[kept];
    reader->workers |=
        1U << strtol(http_header(reader->stream.head, "Restante-Worker"), NULL, 10) % 32;
}

static void read_event(struct reader *reader)
{
    if (!reader->stream.call || roll(3) == 0)
        reconnect(reader);
    const struct sse_frame frame = sse_next(&reader->stream);
    reader->position = frame.id ? frame.id : reader->position;
    if (strcmp(frame.event, "chunk") == 0) {
        assert_in_range(reader->count, 0, COUNT_OF(reader->words) - 1);
        reader->words[reader->count++] = json_text(frame.data, "");
    } else if (strcmp(frame.event, "reset") == 0) {
        reader->count = (size_t)json_int(frame.data, "keep");
        reader->resets++;
    }
    reader->ended = strcmp(frame.event, "end") == 0;
}

static struct reply write_word(struct caller agent, const char *turn, const char *attempt,
                               int place)
{
    return api_lease(agent, turn, "output", "{'chunks':['%s %d'],'offset':%d}", attempt, place,
                     place);
}

/* Gives the workers that served the reader. */
static unsigned follow_a_takeover(struct caller agent)
{
    /* On a busy machine the first lease lapses between writes, and each lapse is an attempt. */
    const char *id = json_text(
        http_post(agent, "/v1/conversations/chat/turns", "{'payload':1,'maxRetries':1000}").body,
        "id");
    struct reader reader = {.caller = agent, .path = scratch_text("/v1/turns/%s/output", id)};
    const char *first = json_at(api_claim(agent, "default", "{'leaseSeconds':0.05}"), "turns.0");
    const int written = 1 + (int)roll(WORDS);
    for (int i = 0; i < written; i++)
        assert_status(write_word(agent, first, "first", i), 200);
    for (int64_t seen = 1 + roll(written); (int64_t)reader.count < seen;)
        read_event(&reader);

    const char *second = api_claim_one(agent, "default");
    assert_json(second, "{'id':'%s'}", id);
    for (int i = 0; i < WORDS; i++) {
        assert_status(write_word(agent, second, "second", i), 200);
        if (roll(2) == 0)
            read_event(&reader);
    }
    assert_refused(write_word(agent, first, "first", written), 409, "lease_lost");
    api_ack(agent, second);
    while (!reader.ended)
        read_event(&reader);
    http_abandon(reader.stream.call);

    assert_int_equal(reader.resets, 1);
    assert_int_equal(reader.count, WORDS);
    for (int i = 0; i < WORDS; i++)
        assert_string_equal(reader.words[i], scratch_text("second %d", i));
    return reader.workers;
}

static void after_a_takeover_a_reader_that_keeps_dropping_has_exactly_the_second_text(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    for (int on_both_workers = 0, rounds = 0; on_both_workers < 3; rounds++) {
        assert_in_range(rounds, 0, 100);
        const unsigned workers = follow_a_takeover(agent);
        on_both_workers += (workers & (workers - 1)) != 0;
    }
}

/* One turn runs and writes, and then many interrupts come at once while another runner waits. */
static void interrupt_at_once(struct caller agent)
{
    api_submit(agent, "chat", "0");
    const char *running = json_at(api_claim(agent, "default", "{'leaseSeconds':600}"), "turns.0");
    assert_status(api_lease(agent, running, "output", "{'chunks':['Half']}"), 200);
    struct http_call *rival =
        http_start_post(agent, "/v1/queues/default/claim", "{'waitSeconds':300}");
    struct http_call *submits[INTERRUPTS];
    for (int i = 0; i < INTERRUPTS; i++)
        submits[i] = http_start_post(agent, "/v1/conversations/chat/turns",
                                     "{'payload':%d,'ifBusy':'interrupt'}", i);
    const char *ids[INTERRUPTS], *interrupted = "";
    for (int i = 0; i < INTERRUPTS; i++) {
        const char *made = assert_status(http_finish(submits[i]), 202);
        assert_int_equal(json_items(made, "interrupted").count, 1);
        ids[i] = json_at(made, "id");
        assert_lacks(interrupted, json_at(made, "interrupted.0"));
        interrupted = scratch_text("%s%s", interrupted, json_at(made, "interrupted.0"));
    }
    assert_refused(api_lease(agent, running, "output", "{'chunks':['Late']}"), 409, "cancelled");
    assert_json(api_claim(agent, "default", "{}"), "{'turns':[]}");
    assert_false(http_done(rival));

    assert_refused(api_lease(agent, running, "ack", "{}"), 409, "cancelled");
    const char *survivor = json_at(http_finish(rival).body, "turns.0");
    for (int i = 0; i < INTERRUPTS; i++) {
        const bool survives = strcmp(ids[i], json_at(survivor, "id")) == 0;
        assert_int_equal(strstr(interrupted, ids[i]) == NULL, survives);
        assert_string_equal(api_state(agent, json_text(ids[i], "")),
                            survives ? "running" : "cancelled");
    }
    api_ack(agent, survivor);
    struct sse stream =
        sse_open(agent, scratch_text("/v1/turns/%s/output", json_text(running, "id")), NULL);
    assert_string_equal(sse_await(&stream, "chunk").data, "\"Half\"");
    assert_json(sse_next(&stream).data, "{'state':'cancelled'}");
}

static void of_concurrent_interrupts_one_survives_and_runs_alone(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    for (int round = 0; round < 3; round++)
        interrupt_at_once(agent);
}

struct counting {
    struct caller agent;
    atomic_int claims;
    atomic_bool stop;
};

/* It dies with one turn in thirty, and so does whichever call a kill cuts off. */
static void *count_turns(void *data)
{
    struct counting *counting = data;
    while (!counting->stop) {
        const struct reply claim = http_post(counting->agent, "/v1/queues/default/claim",
                                             "{'leaseSeconds':0.2,'waitSeconds':0.2}");
        const char *turn = claim.status == 200 ? json_at(claim.body, "turns.0") : NULL;
        if (claim.status != 200)
            http_idle(20);
        counting->claims += turn != NULL;
        if (!turn || roll(30) == 0)
            continue;
        const char *memory = json_at(turn, "memory");
        api_lease(counting->agent, turn, "ack", "{'memory':%ld}",
                  memory ? strtol(memory, NULL, 10) + 1 : 1);
    }
    http_close_all();
    return NULL;
}

static void submit_counted_turns(struct caller agent)
{
    for (int conversation = 0; conversation < CONVERSATIONS; conversation++) {
        const char *call = json_format("{'method':'POST','path':'/v1/conversations/c%d/"
                                       "turns','body':{'payload':1,'maxRetries':1000}}",
                                       conversation);
        const char *more =
            scratch_repeat(scratch_text(",%s", call), COUNTED_TURNS / CONVERSATIONS - 1);
        assert_status(http_post(agent, "/v1/batch", "{'calls':[%s%s]}", call, more), 200);
    }
}

static bool all_have_ended(const struct stack *stack)
{
    const struct reply scrape = http_get(stack->nobody, "/metrics");
    return scrape.status == 200 && api_metric_in(scrape.body, "eddi_coordinator_queue_depth") == 0;
}

static void a_counter_kept_in_memory_is_exact_after_1000_turns_with_kills(UNIT_STATE)
{
    struct stack *stack = stack_start(STRINGS("pool.workers=3"));
    submit_counted_turns(stack->agent);
    static struct counting counting;
    counting.agent = stack->agent;
    pthread_t runners[COUNTERS];
    for (int i = 0; i < COUNTERS; i++)
        assert_int_equal(pthread_create(&runners[i], NULL, count_turns, &counting), 0);
    for (int passed = 0; passed < COUNTED_TURNS; passed += TURNS_BETWEEN_KILLS) {
        const int64_t moment = passed + roll(TURNS_BETWEEN_KILLS);
        struct process_list workers = {0};
        WAIT_UNTIL(counting.claims >= moment &&
                   (workers = process_children(stack_pid(stack, STACK_POOL))).count > 1);
        kill(workers.at[roll((int64_t)workers.count)], SIGKILL);
    }
    WAIT_UNTIL(all_have_ended(stack));
    counting.stop = true;
    for (int i = 0; i < COUNTERS; i++)
        pthread_join(runners[i], NULL);

    stack_crash(stack);
    stack_resume(stack);
    assert_true(counting.claims > COUNTED_TURNS);
    for (int conversation = 0; conversation < CONVERSATIONS; conversation++)
        assert_reply(http_get(stack->agent, "/v1/conversations/c%d", conversation), 200,
                     "{'memory':%d}", COUNTED_TURNS / CONVERSATIONS);
}

int main(void)
{
    id_init();
    const struct CMUnitTest tests[] = {
        STACK_TEST(after_a_takeover_a_reader_that_keeps_dropping_has_exactly_the_second_text),
        STACK_TEST(of_concurrent_interrupts_one_survives_and_runs_alone),
        STACK_TEST(a_counter_kept_in_memory_is_exact_after_1000_turns_with_kills),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
