/* The promises while many clients work at once. */
#include <string.h>

#include "base/id.h"
#include "support/api.h"

enum {
    RUNNERS = 8,
    CONVERSATIONS = 200,
    TURNS = 20,
    SENDERS = 32,
    CRASHES = 3,
    SENDS_PER_LIFE = 400,
    MOST_SENDS = CRASHES * (SENDS_PER_LIFE + 2 * SENDERS),
    PARKED = 500,
};

/* All runners are driven from one thread, so the order of what they see is certain. */
struct runner {
    struct http_call *call; /* a claim, or the verb that ends its turn */
    const char *turn;       /* NULL while it claims */
    int64_t busy_until;
};

struct conversation {
    int next_turn, attempt;
    bool held;
};

struct run {
    struct caller agent;
    struct conversation conversations[CONVERSATIONS];
    int ended, dead, retried;
};

static int random_below(int limit)
{
    return (int)(id_random() % limit);
}

static void submit_all(struct caller agent)
{
    struct http_call *calls[CONVERSATIONS];
    for (int turn = 0; turn < TURNS; turn++) {
        for (int first = 0; first < CONVERSATIONS; first += 25) {
            for (int i = first; i < first + 25; i++)
                calls[i] = http_start_post(agent, scratch_text("/v1/conversations/c%d/turns", i),
                                           "{'payload':[%d,%d]}", i, turn);
            for (int i = first; i < first + 25; i++)
                assert_status(http_finish(calls[i]), 202);
        }
    }
}

static void begin_turn(struct run *run, struct runner *runner, const char *turn)
{
    struct conversation *conversation = &run->conversations[json_int(turn, "payload.0")];
    assert_false(conversation->held);
    assert_int_equal(json_int(turn, "payload.1"), conversation->next_turn);
    assert_int_equal(json_int(turn, "attempt"), conversation->attempt + 1);
    conversation->held = true;
    runner->turn = turn;
    runner->busy_until = clock_steady() + random_below(4);
}

/* The books are settled as the verb goes out: from then on the server may hand out the next. */
static void end_turn(struct run *run, struct runner *runner)
{
    struct conversation *conversation = &run->conversations[json_int(runner->turn, "payload.0")];
    const int luck = random_below(100);
    const bool fails = luck < 15, releases = luck >= 95, retry = luck >= 2;
    const bool dies = fails && (!retry || ++conversation->attempt == 4);
    conversation->held = false;
    run->dead += dies;
    if (dies || (!fails && !releases)) {
        *conversation = (struct conversation){.next_turn = conversation->next_turn + 1};
        run->ended++;
    } else {
        run->retried++;
    }
    const char *path = scratch_text("/v1/leases/%s/%s", json_text(runner->turn, "receipt"),
                                    fails      ? "fail"
                                    : releases ? "release"
                                               : "ack");
    runner->call = fails ? http_start_post(run->agent, path, "{'error':'bad luck','retry':%s}",
                                           retry ? "true" : "false")
                         : http_start_post(run->agent, path, "{}");
    runner->turn = NULL;
}

static void step_runner(struct run *run, struct runner *runner)
{
    if (runner->call && http_done(runner->call)) {
        const char *turn = json_at(assert_status(http_finish(runner->call), 200), "turns.0");
        runner->call = NULL;
        if (turn)
            begin_turn(run, runner, turn);
    }
    if (runner->turn && clock_steady() >= runner->busy_until)
        end_turn(run, runner);
    else if (!runner->turn && !runner->call)
        runner->call = http_start_post(run->agent, "/v1/queues/default/claim",
                                       "{'waitSeconds':5,'leaseSeconds':3600}");
}

static void eight_runners_never_overlap_or_reorder_a_conversation(UNIT_STATE)
{
    const struct stack *stack =
        stack_start(STRINGS("coordinator.retry-backoff-seconds=0.002", "store.busy-seconds=60"));
    struct run run = {.agent = stack->agent};
    submit_all(run.agent);

    struct runner runners[RUNNERS] = {0};
    int64_t last_progress = clock_steady();
    while (run.ended < CONVERSATIONS * TURNS) {
        const int before = run.ended;
        for (int i = 0; i < RUNNERS; i++)
            step_runner(&run, &runners[i]);
        if (run.ended > before)
            last_progress = clock_steady();
        assert_true(clock_steady() - last_progress < PATIENCE);
        http_pump(1);
    }

    assert_true(run.dead > 0 && run.retried > 0);
    const char *expected =
        json_format("{'totalProcessed':%d,'totalDeadLettered':%d,'activeConversations':0}",
                    CONVERSATIONS * TURNS, run.dead);
    WAIT_UNTIL(
        json_matches(http_get(stack->admin, "/administration/coordinator/status").body, expected));
}

struct ledger {
    int sent;
    const char *ids[MOST_SENDS]; /* of the acknowledged ones */
};

struct sender {
    struct http_call *call;
    int number;
};

/* Half of the sends have a key. */
static struct http_call *start_send(struct caller agent, int number)
{
    const char *key = number % 2 ? json_format(",'idempotencyKey':'%d'", number) : "";
    return http_start_post(agent, "/v1/messages", "{'to':'task:1','payload':%d%s}", number, key);
}

static bool finish_send(struct ledger *ledger, const struct sender *sender)
{
    const struct reply reply = http_finish(sender->call);
    if (reply.status == 201)
        ledger->ids[sender->number] = json_text(reply.body, "id");
    return reply.status == 201;
}

static void send_until_crash(struct stack *stack, struct ledger *ledger)
{
    struct sender senders[SENDERS] = {0};
    for (const int goal = ledger->sent + SENDS_PER_LIFE; ledger->sent < goal; http_pump(10)) {
        for (struct sender *sender = senders; sender < senders + SENDERS; sender++) {
            if (sender->call && !http_done(sender->call))
                continue;
            assert_true(!sender->call || finish_send(ledger, sender));
            sender->number = ledger->sent++;
            sender->call = start_send(stack->agent, sender->number);
        }
    }
    stack_crash(stack);
    for (int i = 0; i < SENDERS; i++)
        finish_send(ledger, &senders[i]);
}

static void after_every_process_is_killed_each_acknowledged_send_is_there_once(UNIT_STATE)
{
    struct stack *stack =
        stack_start(STRINGS("mailbox.max-queued=100000", "store.busy-seconds=60"));
    struct ledger *ledger = scratch_new(sizeof *ledger);
    for (int life = 0; life < CRASHES; life++) {
        send_until_crash(stack, ledger);
        stack_resume(stack);
    }
    /* A sender that heard nothing tries again if it has a key. */
    for (int number = 1; number < ledger->sent; number += 2) {
        if (!ledger->ids[number])
            ledger->ids[number] =
                json_text(http_finish(start_send(stack->agent, number)).body, "id");
    }

    int *copies = scratch_new(MOST_SENDS * sizeof *copies);
    struct json_items page;
    while ((page = json_items(
                api_receive(stack->agent, "task:1", "{'max':500,'leaseSeconds':3600}"), "messages"))
               .count > 0) {
        for (size_t i = 0; i < page.count; i++) {
            const int64_t number = json_int(page.at[i], "payload");
            assert_int_equal(++copies[number], 1);
            if (ledger->ids[number])
                assert_string_equal(json_text(page.at[i], "id"), ledger->ids[number]);
        }
    }
    int stored = 0;
    for (int number = 0; number < ledger->sent; number++) {
        assert_true(copies[number] == 1 || !ledger->ids[number]);
        stored += copies[number];
    }
    assert_int_equal(api_metric(stack, "supacloud_mailbox_sent_total"), stored);
}

static size_t count_live(struct caller agent)
{
    const char *list = assert_status(http_get(agent, "/v1/mailboxes?limit=500"), 200);
    size_t live = 0;
    for (const char *rest = json_column(list, "mailboxes", "live"); (rest = strstr(rest, "true"));
         rest++)
        live++;
    return live;
}

static void with_500_receives_parked_on_2_workers_others_are_still_answered(UNIT_STATE)
{
    const struct stack *stack = stack_start(STRINGS("pool.workers=2", "store.busy-seconds=60"));
    assert_int_equal(process_children(stack_pid(stack, STACK_POOL)).count, 2);
    struct http_call *parked[PARKED];
    for (size_t count = 0; count < PARKED;) {
        parked[count] =
            http_start_post(stack->agent, scratch_text("/v1/mailboxes/task:%zu/receive", count),
                            "{'waitSeconds':300}");
        /* With all the handshakes under way at once, a busy machine would time some out. */
        if (++count % 50 == 0)
            WAIT_UNTIL(count_live(stack->agent) == count);
    }

    assert_status(http_get(stack->nobody, "/healthz"), 200);
    assert_status(http_get(stack->admin, "/administration/coordinator/status"), 200);
    api_submit(stack->agent, "chat", "1");
    api_ack(stack->agent, api_claim_one(stack->agent, "default"));
    api_send(stack->agent, "run:1", "1");
    api_ack(stack->agent, api_receive_one(stack->agent, "run:1"));

    const char *batch = "";
    for (int i = 0; i < PARKED; i++) {
        assert_false(http_done(parked[i]));
        batch = json_format("%s%s{'to':'task:%d','payload':%d}", batch, i ? "," : "", i, i);
    }
    assert_status(http_post(stack->agent, "/v1/messages/batch", "{'messages':[%s]}", batch), 201);
    for (int i = 0; i < PARKED; i++)
        assert_reply(http_finish(parked[i]), 200, "{'messages':[{'payload':%d}]}", i);
}

int main(void)
{
    id_init();
    const struct CMUnitTest tests[] = {
        STACK_TEST(eight_runners_never_overlap_or_reorder_a_conversation),
        STACK_TEST(after_every_process_is_killed_each_acknowledged_send_is_there_once),
        STACK_TEST(with_500_receives_parked_on_2_workers_others_are_still_answered),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
