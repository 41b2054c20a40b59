/* pool.max-parked: how many streams and waiting requests one worker holds, and for whom. */
#include <signal.h>
#include <string.h>

#include "base/memory.h"
#include "support/feed.h"

#define VIEW "/v1/view/events"

enum {
    PLACES = 8,
    SHARE = PLACES * 3 / 4,
};

static const struct stack *start(int workers)
{
    return stack_start(STRINGS(scratch_text("pool.workers=%d", workers),
                               scratch_text("pool.max-parked=%d", PLACES)));
}

static struct reply try_view(struct caller caller)
{
    return feed_try(&(struct feed){.reader = caller, .path = VIEW});
}

static void assert_no_place(struct reply reply)
{
    assert_refused(reply, 503, "too_many_waiting");
}

static void past_the_limit_new_ones_are_refused_and_the_old_go_on(UNIT_STATE)
{
    const struct stack *stack = start(1);
    const struct caller agent = stack->agent, newcomer = api_workspace(stack);
    struct http_call *waiting[2];
    for (int i = 0; i < 2; i++) {
        const char *mailbox = scratch_text("/v1/mailboxes/task:%d", i);
        waiting[i] =
            http_start_post(agent, scratch_text("%s/receive", mailbox), "{'waitSeconds':300}");
        WAIT_UNTIL(json_matches(http_get(agent, "%s", mailbox).body, "{\"live\":true}"));
    }
    struct feed_set feeds[] = {feed_open_each_kind(stack, agent),
                               feed_open_each_kind(stack, agent)};

    FEED_EACH (feed, feeds[0])
        assert_no_place(feed_try(feed));
    assert_no_place(http_post(newcomer, "/v1/mailboxes/a/receive", "{'waitSeconds':300}"));
    /* Only waiting needs a place. */
    assert_json(api_receive(newcomer, "a", "{}"), "{'messages':[]}");
    api_send(newcomer, "a", "1");
    api_ack(newcomer, api_receive_one(newcomer, "a"));
    assert_status(http_get(stack->nobody, "/readyz"), 200);

    feed_check_live(&feeds[0]);
    feed_check_live(&feeds[1]);
    api_send(agent, "task:0", "1");
    assert_reply(http_finish(waiting[0]), 200, "{'messages':[{'payload':1}]}");
    sse_open(newcomer, VIEW, NULL);
    assert_no_place(try_view(newcomer));
    http_abandon(waiting[1]);
    WAIT_UNTIL(try_view(newcomer).status == 200);
}

static void a_token_and_those_it_made_get_three_quarters_between_them(UNIT_STATE)
{
    const struct stack *stack = start(1);
    struct caller maker = stack->agent, session = maker, guest = maker;
    session.token = json_text(http_post(maker, "/v1/sessions", "{'name':'s'}").body, "token");
    const struct reply invite = http_post(session, "/v1/invites", "{'addresses':['session:s']}");
    guest.token = json_text(http_post(stack->nobody, "/v1/invites/redeem", "{'code':'%s'}",
                                      json_text(invite.body, "code"))
                                .body,
                            "token");
    const struct caller family[] = {maker, session, guest};

    for (size_t i = 0; i < SHARE; i++)
        sse_open(family[i % COUNT_OF(family)], VIEW, NULL);
    for (size_t i = 0; i < COUNT_OF(family); i++)
        assert_no_place(try_view(family[i]));
    const struct caller other = api_token(stack, maker, "'role':'agent'");
    for (int i = SHARE; i < PLACES; i++)
        sse_open(other, VIEW, NULL);
    assert_no_place(try_view(other));
}

/* Asks again for each call that was refused, and counts those. */
static int retry_refused(struct caller caller, struct http_request request,
                         struct http_call **calls)
{
    http_idle(50);
    int refused = 0;
    for (struct http_call **call = calls; call <= calls + SHARE; call++) {
        if (!http_done(*call))
            continue;
        assert_no_place(http_finish(*call));
        *call = http_start(caller, request);
        refused++;
    }
    return refused;
}

static void every_kind_of_wait_takes_a_place_and_gives_it_back(UNIT_STATE)
{
    const struct stack *stack = start(1);
    const struct caller agent = stack->agent;
    const char *question = json_text(
        http_post(agent, "/v1/messages", "{'to':'a','payload':1,'kind':'question'}").body, "id");
    const struct bytes wait = bytes_of("{\"waitSeconds\":300}");
    const struct http_request requests[] = {
        {.path = "/v1/mailboxes/b/receive", .body = wait},
        {.path = "/v1/queues/q/claim", .body = wait},
        {.path = scratch_text("/v1/turns/%s?waitSeconds=300", api_submit(agent, "chat", "1"))},
        {.path = scratch_text("/v1/messages/%s/answer?waitSeconds=300", question)},
        {.path = "/v1/mailboxes/b/channel"},
        {.path = VIEW},
        {.path = "/administration/coordinator/stream"},
        {.path = VIEW},
    };
    for (size_t kind = 0; kind < COUNT_OF(requests); kind++) {
        const struct caller caller = requests[kind].path[1] == 'a' ? stack->admin : agent;
        struct http_call *calls[SHARE + 1];
        for (int i = 0; i <= SHARE; i++)
            calls[i] = http_start(caller, requests[kind]);
        for (int twice = 0; twice < 2; twice++)
            WAIT_UNTIL(retry_refused(caller, requests[kind], calls) == 1);
        for (int i = 0; i <= SHARE; i++)
            http_abandon(calls[i]);
    }
}

static void a_large_body_takes_a_place_for_each_16_kib(UNIT_STATE)
{
    const struct stack *stack = start(1);
    const struct caller agent = stack->agent;
    struct http_call *large = http_start_post(
        agent, "/v1/mailboxes/a/receive", "{'waitSeconds':300}%*s", (SHARE - 2) * (16 << 10), "");
    WAIT_UNTIL(json_matches(http_get(agent, "/v1/mailboxes/a").body, "{\"live\":true}"));
    sse_open(agent, VIEW, NULL);
    assert_no_place(try_view(agent));

    api_send(agent, "a", "1");
    assert_reply(http_finish(large), 200, "{'messages':[{'payload':1}]}");
    for (int i = 1; i < SHARE; i++)
        sse_open(agent, VIEW, NULL);
    assert_no_place(try_view(agent));
}

struct views {
    struct http_call *calls[6 * PLACES];
    size_t count;
};

static int count_open(const struct views *views)
{
    int open = 0;
    for (size_t i = 0; i < views->count; i++)
        open += strstr(http_body_so_far(views->calls[i]).data, "system.ready") != NULL;
    return open;
}

/* nginx prefers its kept connections, so only stopping one worker is sure to reach the other. Each
 * round starts more views than nginx can have connections to the stopped one. */
static void each_worker_has_places_of_its_own(UNIT_STATE)
{
    const struct stack *stack = start(2);
    struct process_list workers;
    WAIT_UNTIL((workers = process_children(stack_pid(stack, STACK_POOL))).count == 2);
    struct views views = {0};
    for (int round = 1; round <= 2; round++) {
        assert_int_equal(kill(workers.at[round - 1], SIGSTOP), 0);
        for (int i = 0; i < 2 * PLACES * round; i++)
            views.calls[views.count++] =
                http_start(stack->agent, (struct http_request){.path = VIEW});
        WAIT_UNTIL(count_open(&views) >= round * SHARE);
        assert_int_equal(kill(workers.at[round - 1], SIGCONT), 0);
    }
    int refused = 0;
    for (size_t i = 0; i < views.count; i++) {
        if (http_await_head(views.calls[i]).status != 200) {
            assert_no_place(http_finish(views.calls[i]));
            refused++;
        }
    }
    assert_int_equal(refused, views.count - 2 * SHARE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(past_the_limit_new_ones_are_refused_and_the_old_go_on),
        STACK_TEST(a_token_and_those_it_made_get_three_quarters_between_them),
        STACK_TEST(every_kind_of_wait_takes_a_place_and_gives_it_back),
        STACK_TEST(a_large_body_takes_a_place_for_each_16_kib),
        STACK_TEST(each_worker_has_places_of_its_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
