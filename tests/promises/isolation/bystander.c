#include "promises/isolation/bystander.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/resource.h>

#include "support/footprint.h"

#define ADDRESS_SPACE (512 * FOOTPRINT_MEBIBYTE)

enum {
    PAUSE_MS = 20 /* which gives the receive time to park */
};

struct bystander {
    struct caller agent;
    struct process_list workers;
    pthread_t thread;
    atomic_bool stopping;
    atomic_int rounds;
    _Atomic(const char *) error; /* the first */
};

static struct bystander *running;

static bool expect(struct bystander *bystander, const char *what, struct reply reply, int status)
{
    if (reply.status != status && !bystander->error)
        bystander->error = scratch_text("its %s got %d: %s", what, reply.status, reply.body);
    return reply.status == status;
}

static void make_round(struct bystander *bystander)
{
    const struct caller agent = bystander->agent;
    struct http_call *waiting =
        http_start_post(agent, "/v1/mailboxes/task:1/receive", "{'waitSeconds':60}");
    http_idle(PAUSE_MS);
    if (!expect(bystander, "send", http_post(agent, "/v1/messages", "{'to':'task:1','payload':1}"),
                201))
        return;
    const struct reply received = http_finish(waiting);
    if (!expect(bystander, "receive", received, 200))
        return;
    if (!json_at(received.body, "messages.0.receipt")) {
        bystander->error = "its receive came back empty";
        return;
    }
    const char *ack =
        scratch_text("/v1/leases/%s/ack", json_text(received.body, "messages.0.receipt"));
    expect(bystander, "ack", http_post(agent, ack, "{}"), 200);
}

static void *run(void *data)
{
    struct bystander *bystander = data;
    for (; !bystander->stopping && !bystander->error; bystander->rounds++)
        make_round(bystander);
    http_close_all();
    return NULL;
}

void bystander_await_round(struct bystander *bystander)
{
    const int under_way = bystander->rounds + 1;
    WAIT_UNTIL(bystander->rounds > under_way || bystander->error);
    if (bystander->error)
        fail_msg("the bystander suffered: %s", bystander->error);
}

struct bystander *bystander_start(const struct stack *stack)
{
    struct bystander *bystander = scratch_new(sizeof *bystander);
    bystander->agent = api_workspace(stack);
    bystander->workers = process_children(stack_pid(stack, STACK_POOL));
    const struct rlimit cap = {ADDRESS_SPACE, ADDRESS_SPACE};
    for (size_t i = 0; FOOTPRINT_TELLS_MEMORY && i < bystander->workers.count; i++)
        assert_int_equal(prlimit(bystander->workers.at[i], RLIMIT_AS, &cap, NULL), 0);
    assert_null(running);
    assert_int_equal(pthread_create(&bystander->thread, NULL, run, bystander), 0);
    running = bystander;
    bystander_await_round(bystander);
    return bystander;
}

static void stop(void)
{
    if (!running)
        return;
    running->stopping = true;
    pthread_join(running->thread, NULL);
    running = NULL;
}

void bystander_finish(struct bystander *bystander)
{
    bystander_await_round(bystander);
    stop();
    if (bystander->error)
        fail_msg("the bystander suffered: %s", bystander->error);
    for (size_t i = 0; i < bystander->workers.count; i++)
        assert_true(process_alive(bystander->workers.at[i]));
}

int bystander_end_test(void **state)
{
    stop();
    return stack_end_test(state);
}
