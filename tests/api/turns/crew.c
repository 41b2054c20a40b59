/* Eight runners on two workers, under all three limits, while turns end in every way. */
#include <string.h>

#include "base/memory.h"
#include "support/api.h"

enum {
    RUNNERS = 8,
    GROUPS = 3,
    CONVERSATIONS = 4 * GROUPS,
    PER_GROUP = 2,
    RATE = 480,
    BURST = RATE / 60,
    LEASE_SECONDS = 600,
    MOST_RUNS = 64,
};

/* By the server's clock, which is this host's. `end` is no later than the true one. */
struct run {
    const char *turn, *group;
    int64_t start, end;
};

struct crew {
    struct stack *stack;
    struct http_call *claims[RUNNERS]; /* of the runners that are free */
    struct run *at_work[RUNNERS];
    struct run runs[MOST_RUNS];
    size_t count;
    int next_conversation;
};

/* The first group is that of turns with none. */
static void submit(struct crew *crew)
{
    const int number = crew->next_conversation++;
    const char *group = number % GROUPS ? json_format(",'group':'g%d'", number % GROUPS) : "";
    assert_status(http_post(crew->stack->agent, scratch_text("/v1/conversations/c%d/turns", number),
                            "{'payload':1%s}", group),
                  202);
}

static void take_reply(struct crew *crew, int runner)
{
    const char *reply = assert_reply(http_finish(crew->claims[runner]), 200, "{'turns':[{}]}");
    const char *turn = json_at(reply, "turns.0"), *group = json_at(turn, "group");
    const int64_t end = json_int(turn, "leaseExpiresAt");
    assert_true(crew->count < MOST_RUNS);
    crew->claims[runner] = NULL;
    crew->at_work[runner] = &crew->runs[crew->count++];
    *crew->at_work[runner] =
        (struct run){turn, group ? group : "", end - LEASE_SECONDS * CLOCK_SECOND, end};
}

/* Every free runner waits for a turn. Returns how many are at work. */
static int tend(struct crew *crew)
{
    int busy = 0;
    for (int i = 0; i < RUNNERS; i++) {
        if (crew->claims[i] && http_done(crew->claims[i]))
            take_reply(crew, i);
        if (!crew->claims[i] && !crew->at_work[i])
            crew->claims[i] =
                http_start_post(crew->stack->agent, "/v1/queues/default/claim",
                                "{'waitSeconds':300,'leaseSeconds':%d}", LEASE_SECONDS);
        busy += crew->at_work[i] != NULL;
    }
    return busy;
}

static void finish_with(struct crew *crew, struct run *run, const char *verb, const char *body,
                        int status)
{
    run->end = clock_wall();
    assert_status(api_lease(crew->stack->agent, run->turn, verb, "%s", body), status);
}

static void ack(struct crew *crew, struct run *run)
{
    finish_with(crew, run, "ack", "{}", 200);
}

static void give_up(struct crew *crew, struct run *run)
{
    finish_with(crew, run, "fail", "{\"error\":\"no\",\"delaySeconds\":0.1}", 200);
}

static void suspend(struct crew *crew, struct run *run)
{
    finish_with(crew, run, "suspend", "{\"seconds\":0.1}", 200);
}

static void lapse(struct crew *crew, struct run *run)
{
    const struct reply reply =
        api_lease(crew->stack->agent, run->turn, "extend", "{'leaseSeconds':0.2}");
    run->end = json_int(assert_status(reply, 200), "leaseExpiresAt");
}

static void cancel(struct crew *crew, const struct run *run)
{
    assert_status(http_delete(crew->stack->agent, "/v1/turns/%s", json_text(run->turn, "id")), 204);
}

static void cancel_and_stop(struct crew *crew, struct run *run)
{
    cancel(crew, run);
    http_idle(100);
    finish_with(crew, run, "ack", "{}", 409);
}

static void cancel_and_vanish(struct crew *crew, struct run *run)
{
    lapse(crew, run);
    cancel(crew, run);
}

static void crash_and_ack(struct crew *crew, struct run *run)
{
    stack_crash(crew->stack);
    for (int i = 0; i < RUNNERS; i++) {
        if (crew->claims[i])
            http_abandon(crew->claims[i]);
        crew->claims[i] = NULL;
    }
    stack_resume(crew->stack);
    tend(crew);
    http_idle(100);
    ack(crew, run);
}

/* Nothing but a wake-up fills the place again: there is no sweep, poll or recheck. */
static void end_one(struct crew *crew, void (*ending)(struct crew *, struct run *), int room)
{
    int oldest = -1;
    for (int i = 0; i < RUNNERS; i++) {
        if (crew->at_work[i] && (oldest < 0 || crew->at_work[i] < crew->at_work[oldest]))
            oldest = i;
    }
    ending(crew, crew->at_work[oldest]);
    crew->at_work[oldest] = NULL;
    WAIT_UNTIL(tend(crew) >= room);
}

static void assert_within_limits(const struct crew *crew, const struct run *run, int most)
{
    int running = 0, in_group = 0;
    for (const struct run *other = crew->runs; other < crew->runs + crew->count; other++) {
        const bool overlaps = other->start <= run->start && run->start < other->end;
        running += overlaps;
        in_group += overlaps && strcmp(other->group, run->group) == 0;
        int64_t starts = 0;
        for (const struct run *between = crew->runs; between < crew->runs + crew->count; between++)
            starts += run->start <= between->start && between->start <= other->start;
        if (starts > 0)
            assert_in_range(starts, 1, BURST + (other->start - run->start) * RATE / CLOCK_MINUTE);
    }
    assert_in_range(running, 0, most);
    assert_in_range(in_group, 0, PER_GROUP);
}

static void work_under(int most_running, int room)
{
    static void (*const endings[])(struct crew *, struct run *) = {
        ack,     ack,   ack,     ack, ack, ack,           ack, ack, cancel_and_stop,  give_up,
        suspend, lapse, suspend, ack, ack, crash_and_ack, ack, ack, cancel_and_vanish};
    struct crew crew = {.stack = stack_start(STRINGS(STACK_NO_FALLBACKS, "pool.workers=2"))};
    assert_status(http_put(crew.stack->agent, "/v1/queues/default",
                           "{'maxRunning':%d,'maxRunningPerGroup':%d,'startsPerMinute':%d}",
                           most_running, PER_GROUP, RATE),
                  200);
    for (size_t i = 0; i < CONVERSATIONS + 2 * COUNT_OF(endings); i++)
        submit(&crew);
    WAIT_UNTIL(tend(&crew) >= room);
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        end_one(&crew, endings[i], room);
    assert_int_equal(crew.count, (size_t)room + COUNT_OF(endings));
    for (size_t i = 0; i < crew.count; i++)
        assert_within_limits(&crew, &crew.runs[i], room);
}

static void the_queue_runs_as_many_as_it_may_and_never_more(UNIT_STATE)
{
    work_under(5, 5);
}

static void each_group_runs_as_many_as_it_may_and_never_more(UNIT_STATE)
{
    work_under(7, GROUPS * PER_GROUP);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(the_queue_runs_as_many_as_it_may_and_never_more),
        STACK_TEST(each_group_runs_as_many_as_it_may_and_never_more),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
