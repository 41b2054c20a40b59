/* A worker, the pool or nginx dies, hangs or is restarted. */
#include <signal.h>

#include "promises/drills/drill.h"
#include "support/files.h"

struct scene {
    struct stack *stack;
    struct feed_set feeds;
    const char *lease; /* a delivery that is held throughout */
    const char *cursor;
};

static struct scene begin(const char *const *settings)
{
    struct scene scene = {.stack = stack_start(settings)};
    const struct caller agent = scene.stack->agent;
    drill_check_healthy(scene.stack);
    api_send(agent, "task:held", "1");
    scene.lease = json_at(api_receive(agent, "task:held", "{'leaseSeconds':3600}"), "messages.0");
    scene.feeds = feed_open_everywhere(scene.stack, agent);
    feed_check_live(&scene.feeds);
    struct feed *view = &scene.feeds.at[FEED_VIEW];
    feed_await(view, feed_cause(view));
    scene.cursor = feed_await(view, feed_cause(view)).id;
    return scene;
}

static void check_recovery(struct scene *scene)
{
    const struct caller agent = scene->stack->agent;
    drill_check_healthy(scene->stack);
    assert_json(api_receive(agent, "task:held", "{}"), "{'messages':[]}");
    api_ack(agent, scene->lease);

    const struct feed *view = &scene->feeds.at[FEED_VIEW];
    const char *missed = feed_cause(view);
    struct sse resumed = sse_open(view->reader, view->path,
                                  STRINGS(scratch_text("Last-Event-ID: %s", scene->cursor)));
    assert_json(sse_await(&resumed, "message.sent").data, "{'id':'%s'}", missed);
}

static size_t count_ended(const struct feed_set *feeds)
{
    size_t ended = 0;
    for (size_t i = 0; i < feeds->count; i++)
        ended += http_done(feeds->at[i].sse.call);
    return ended;
}

static struct process_list list_workers(const struct stack *stack)
{
    return process_children(stack_pid(stack, STACK_POOL));
}

/* The streams of one worker have ended, and those of the other go on. */
static void check_one_worker_lost(struct scene *scene)
{
    WAIT_UNTIL(count_ended(&scene->feeds) == FEED_KINDS);
    FEED_EACH (feed, scene->feeds) {
        if (!http_done(feed->sse.call))
            feed_await(feed, feed_cause(feed));
    }
    struct feed *view = &scene->feeds.at[FEED_VIEW];
    if (!http_done(view->sse.call))
        scene->cursor = feed_await(view, feed_cause(view)).id;

    WAIT_UNTIL(list_workers(scene->stack).count == 2);
    struct feed_set again = feed_open_everywhere(scene->stack, scene->stack->agent);
    feed_check_live(&again);
}

static void a_killed_worker_is_replaced_and_the_other_carries_on(UNIT_STATE)
{
    struct scene scene = begin(NULL);
    drill_kill(list_workers(scene.stack).at[0]);
    check_one_worker_lost(&scene);
    check_recovery(&scene);
}

static void a_hung_worker_is_replaced_and_an_idle_one_is_not(UNIT_STATE)
{
    struct scene scene = begin(STRINGS("pool.hang-seconds=2"));
    const struct process_list workers = list_workers(scene.stack);
    drill_stop(scene.stack, workers.at[0]);
    WAIT_UNTIL(!process_alive(workers.at[0]));
    check_one_worker_lost(&scene);
    assert_true(process_alive(workers.at[1]));
    check_recovery(&scene);
}

/* While `serve` is stopped it restarts nothing, and still holds the pool's socket. */
static void check_requests_wait_for_the_pool(const struct stack *stack)
{
    struct http_call *calls[] = {
        http_start(stack->agent, (struct http_request){.path = "/v1/mailboxes"}),
        http_start(stack->admin, (struct http_request){.path = DRILL_STATUS}),
        http_start_post(stack->agent, "/v1/messages", "{'to':'task:waited','payload':1}"),
    };
    http_idle(200);
    for (int i = 0; i < 3; i++)
        assert_false(http_done(calls[i]));
    kill(stack->pid, SIGCONT);
    assert_status(http_finish(calls[0]), 200);
    assert_status(http_finish(calls[1]), 200);
    assert_status(http_finish(calls[2]), 201);
}

static struct http_call *park_receive(const struct stack *stack)
{
    struct http_call *call =
        http_start_post(stack->agent, "/v1/mailboxes/task:parked/receive", "{'waitSeconds':300}");
    WAIT_UNTIL(
        json_matches(http_get(stack->agent, "/v1/mailboxes/task:parked").body, "{\"live\":true}"));
    return call;
}

static void a_killed_pool_takes_its_workers_and_new_requests_wait_for_the_next(UNIT_STATE)
{
    struct scene scene = begin(NULL);
    const struct stack *stack = scene.stack;
    struct http_call *parked = park_receive(stack);
    const struct process_list workers = list_workers(stack);
    drill_stop(stack, stack->pid);
    drill_kill(stack_pid(stack, STACK_POOL));

    WAIT_UNTIL(!process_alive(workers.at[0]) && !process_alive(workers.at[1]));
    WAIT_UNTIL(count_ended(&scene.feeds) == scene.feeds.count);
    assert_refused(http_finish(parked), 503, "unavailable");
    check_requests_wait_for_the_pool(stack);
    check_recovery(&scene);
}

static void a_pool_that_is_asked_to_stop_says_so_on_every_stream(UNIT_STATE)
{
    struct scene scene = begin(STRINGS("pool.drain-seconds=600"));
    const struct stack *stack = scene.stack;
    struct http_call *parked = park_receive(stack);
    const pid_t pool = stack_pid(stack, STACK_POOL);
    drill_stop(stack, stack->pid);
    kill(pool, SIGTERM);

    FEED_EACH (feed, scene.feeds)
        feed_await_end(feed, "shutdown");
    assert_reply(http_finish(parked), 200, "{'messages':[]}");
    WAIT_UNTIL(!process_alive(pool));
    check_requests_wait_for_the_pool(stack);
    check_recovery(&scene);
}

static void after_nginx_is_killed_clients_come_back_and_the_view_resumes(UNIT_STATE)
{
    struct scene scene = begin(NULL);
    const struct stack *stack = scene.stack;
    const pid_t nginx = stack_pid(stack, STACK_NGINX);
    const struct process_list workers = process_children(nginx);
    drill_stop(stack, stack->pid);
    drill_kill(nginx);
    for (size_t i = 0; i < workers.count; i++)
        drill_kill(workers.at[i]);

    WAIT_UNTIL(count_ended(&scene.feeds) == scene.feeds.count);
    assert_status(http_get(stack->nobody, "/healthz"), 0);
    const struct process client = process_start(
        (struct process_plan){.arguments = STRINGS(files_built("restante"), "send", "--dir",
                                                   stack->dir, "task:patient", "hello")});
    http_idle(300);
    assert_true(process_alive(client.pid));
    kill(stack->pid, SIGCONT);
    assert_int_equal(process_finish(client).status, 0);
    assert_json(api_receive(stack->agent, "task:patient", "{}"),
                "{'messages':[{'payload':'hello'}]}");

    /* The workers have seen the channel go, and give it nothing. */
    const struct feed *channel = &scene.feeds.at[FEED_CHANNEL];
    assert_string_equal(api_state(stack->agent, feed_cause(channel)), "queued");
    check_recovery(&scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(a_killed_worker_is_replaced_and_the_other_carries_on),
        STACK_TEST(a_hung_worker_is_replaced_and_an_idle_one_is_not),
        STACK_TEST(a_killed_pool_takes_its_workers_and_new_requests_wait_for_the_next),
        STACK_TEST(a_pool_that_is_asked_to_stop_says_so_on_every_stream),
        STACK_TEST(after_nginx_is_killed_clients_come_back_and_the_view_resumes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
