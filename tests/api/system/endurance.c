/* A worker's memory and descriptors stay flat however much passes through it.
 * With RESTANTE_SOAK set, that is a million messages and 100,000 stream connections.
 * An argument such as '*stream*' chooses one of the two. */
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/bounds.h"
#include "base/buffer.h"
#include "support/feed.h"
#include "support/footprint.h"

#define SLACK FOOTPRINT_MEBIBYTE
#define MOST_AT_WORK (24 * FOOTPRINT_MEBIBYTE) /* the page cache may take 16 of these */

enum {
    STREAMS_IN_A_ROUND = 100,
    SINGLES_IN_A_ROUND = 10,
};

struct work {
    const char *unit;
    void (*round)(const struct stack *stack, int number);
    int per_round, warm_up, count, soak_count;
};

/* A reload makes nginx close the connections that it keeps, whose number depends on chance. A
 * worker that has been quiet for a moment gives back SQLite's page cache. */
static struct footprint come_to_rest(const struct stack *stack)
{
    const pid_t nginx = stack_pid(stack, STACK_NGINX);
    const struct process_list old = process_children(nginx);
    http_close_all();
    kill(nginx, SIGHUP);
    for (size_t i = 0; i < old.count; i++)
        WAIT_UNTIL(!process_alive(old.at[i]));
    http_idle(800);
    return footprint_of_workers(stack);
}

/* Gives the most memory that the worker held after any round. */
static int64_t run(const struct stack *stack, const struct work *work, int from, int to)
{
    int64_t most = 0;
    for (int done = from; done < to; done += work->per_round) {
        work->round(stack, done / work->per_round);
        const int64_t heap = footprint_of_workers(stack).heap;
        most = heap > most ? heap : most;
        scratch_reset();
    }
    return most;
}

static void report(const struct work *work, int count, struct footprint rest, int64_t most)
{
    printf("%d %s: %" PRId64 " KiB and %" PRId64 " descriptors at rest, %" PRId64 " KiB at most\n",
           count, work->unit, rest.heap / 1024, rest.descriptors, most / 1024);
}

static bool is_no_larger(struct footprint now, struct footprint before)
{
    return now.descriptors <= before.descriptors &&
           (!FOOTPRINT_TELLS_MEMORY || now.heap <= before.heap + SLACK);
}

/* A worker opens a second connection to the store for its first checkpoint, and keeps it. */
static void force_checkpoint(const struct stack *stack)
{
    const char *filler = scratch_repeat("x", 1000000);
    for (int i = 0; i < 20; i++)
        api_send(stack->agent, "task:ballast", "'%s'", filler);
}

/* One worker, so that nothing is spread thin. */
static void endure(const struct work *work)
{
    const struct stack *stack = stack_start(
        STRINGS("pool.workers=1", "mailbox.max-queued=1000", "stream.lifetime-seconds=0.05",
                "store.busy-seconds=60", "bus.timeout-seconds=60"));
    const bool soak = getenv("RESTANTE_SOAK");
    const int count = soak ? work->soak_count : work->count;
    /* malloc's caches of small blocks fill over some hundred thousand messages, and each block in
     * them keeps a page resident. */
    const int warm_up = soak ? count / 4 : work->warm_up;
    force_checkpoint(stack);
    int64_t most = run(stack, work, 0, warm_up);
    const struct footprint warm = come_to_rest(stack);
    report(work, warm_up, warm, most);

    most = run(stack, work, warm_up, count);
    report(work, count, come_to_rest(stack), most);
    WAIT_UNTIL(is_no_larger(footprint_of_workers(stack), warm));
    if (FOOTPRINT_TELLS_MEMORY)
        assert_in_range(most, 0, MOST_AT_WORK);
}

static const char *list_receipts(const char *reply)
{
    const char *list = json_column(reply, "messages", "receipt");
    struct buffer quoted = {0};
    for (struct bytes rest = bytes_of(list); rest.data;)
        buffer_printf(&quoted, ",\"%s\"", scratch_copy(bytes_split(&rest, ' ')));
    const char *text = scratch_copy(buffer_bytes(&quoted)) + 1;
    buffer_free(&quoted);
    return text;
}

/* Each round has a mailbox of its own, so that anything kept for each mailbox shows too. */
static void pass_messages(const struct stack *stack, int number)
{
    const struct caller agent = stack->agent;
    const char *address = scratch_text("task:%d", number);
    feed_flood(agent, "run:1", address, BOUNDS_PAGE_ITEMS - SINGLES_IN_A_ROUND);
    const char *receipts = list_receipts(api_receive(agent, address, "{'max':500}"));
    assert_json(api_receive(agent, address, "{'ack':[%s]}", receipts), "{'lost':[]}");
    for (int i = 0; i < SINGLES_IN_A_ROUND; i++) {
        struct http_call *waiting = http_start_post(
            agent, scratch_text("/v1/mailboxes/%s/receive", address), "{'waitSeconds':60}");
        api_send(agent, address, "%d", i);
        api_ack(agent, json_at(assert_status(http_finish(waiting), 200), "messages.0"));
    }
    assert_int_equal(api_metric(stack, "supacloud_mailbox_handled_total"),
                     (number + 1) * BOUNDS_PAGE_ITEMS);
}

static void over_many_messages_the_worker_stays_flat(UNIT_STATE)
{
    endure(&(struct work){"messages", pass_messages, BOUNDS_PAGE_ITEMS, 2500, 15000, 1000000});
}

/* Every kind of stream. Half are left by their client, and the server ends the others. */
static void pass_streams(const struct stack *stack, int number)
{
    struct feed feeds[STREAMS_IN_A_ROUND];
    for (int i = 0; i < STREAMS_IN_A_ROUND; i++) {
        const char *const paths[] = {
            [FEED_CHANNEL] = scratch_text("/v1/mailboxes/task:%d/channel", i),
            [FEED_VIEW] = "/v1/view/events",
            [FEED_TAIL] = "/administration/coordinator/stream",
        };
        feeds[i].sse.call = http_start(i % FEED_KINDS == FEED_TAIL ? stack->admin : stack->agent,
                                       (struct http_request){.path = paths[i % FEED_KINDS]});
    }
    api_send(stack->agent, scratch_text("run:%d", number % 10), "1");
    for (int i = 0; i < STREAMS_IN_A_ROUND; i++) {
        feeds[i].sse = sse_adopt(feeds[i].sse.call);
        if (i % 2)
            http_abandon(feeds[i].sse.call);
    }
    for (int i = 0; i < STREAMS_IN_A_ROUND; i += 2)
        feed_await_end(&feeds[i], "lifetime");
}

static void over_many_stream_connections_the_worker_stays_flat(UNIT_STATE)
{
    endure(&(struct work){"streams", pass_streams, STREAMS_IN_A_ROUND, 500, 2000, 100000});
}

int main(int count, char **arguments)
{
    cmocka_set_test_filter(count > 1 ? arguments[1] : "*");
    const struct CMUnitTest tests[] = {
        STACK_TEST(over_many_messages_the_worker_stays_flat),
        STACK_TEST(over_many_stream_connections_the_worker_stays_flat),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
