/* Two hosts on one database: what is done on one holds on the other. */

#include "support/cli.h"
#include "support/database.h"
#include "support/feed.h"

#define FREEZE "/administration/freeze"

enum {
    RIVALS = 24,
    MOST_QUEUED = 40,
};

static struct stack *a, *b;

/* With no fallbacks, only a hint through the database can wake the other host. */
static int set_up(UNIT_STATE)
{
    const char *url = scratch_text("store.url=%s", database_create(database_shared()));
    const char *ceiling = scratch_text("mailbox.max-queued=%d", MOST_QUEUED);
    a = stack_shared(STRINGS(url, ceiling, "store.busy-seconds=30", STACK_NO_FALLBACKS));
    b = stack_shared(STRINGS(url, ceiling, "store.busy-seconds=31", STACK_NO_FALLBACKS));
    return 0;
}

static struct caller on(const struct stack *host, struct caller caller)
{
    caller.url = host->url;
    caller.ca_file = host->nobody.ca_file;
    return caller;
}

static struct caller on_either(size_t i, struct caller caller)
{
    return on(i % 2 ? a : b, caller);
}

static struct http_call *park_receive(struct caller agent, const char *address)
{
    struct http_call *call = http_start_post(
        agent, scratch_text("/v1/mailboxes/%s/receive", address), "{'waitSeconds':300}");
    WAIT_UNTIL(json_matches(http_get(agent, "/v1/mailboxes/%s", address).body, "{\"live\":true}"));
    return call;
}

static void a_send_on_one_wakes_a_receive_on_the_other(UNIT_STATE)
{
    const struct caller agent = api_workspace(a);
    for (size_t i = 0; i < 6; i++) {
        const char *address = scratch_text("task:%zu", i);
        struct http_call *waiting = park_receive(on_either(i, agent), address);
        const char *id = api_send(on_either(i + 1, agent), address, "%zu", i);
        const char *got = assert_reply(http_finish(waiting), 200, "{'messages':[{'id':'%s'}]}", id);
        api_ack(on_either(i + 1, agent), json_at(got, "messages.0"));
    }
}

static void an_ack_on_one_lets_the_other_start_the_next_turn(UNIT_STATE)
{
    const struct caller agent = api_workspace(a);
    api_submit(agent, "chat", "1");
    const char *second = api_submit(on(b, agent), "chat", "2");
    const char *running = api_claim_one(agent, "default");
    assert_json(api_claim(on(b, agent), "default", "{}"), "{'turns':[]}");
    struct http_call *waiting =
        http_start_post(on(b, agent), "/v1/queues/default/claim", "{'waitSeconds':300}");
    WAIT_UNTIL(http_uploaded(waiting));
    api_ack(agent, running);
    assert_reply(http_finish(waiting), 200, "{'turns':[{'id':'%s'}]}", second);
}

static void output_written_on_one_streams_from_the_other_and_resumes_on_the_first(UNIT_STATE)
{
    const struct caller agent = api_workspace(a);
    const char *path = scratch_text("/v1/turns/%s/output", api_submit(agent, "chat", "1"));
    const char *turn = api_claim_one(agent, "default");
    struct sse reader = sse_open(on(b, agent), path, NULL);
    struct sse_frame frame;
    for (int i = 0; i < 3; i++) {
        assert_status(api_lease(agent, turn, "output", "{'chunks':[%d]}", i), 200);
        assert_string_equal((frame = sse_next(&reader)).data, scratch_text("%d", i));
    }
    http_abandon(reader.call);

    assert_status(api_lease(on(b, agent), turn, "output", "{'chunks':[3]}"), 200);
    reader = sse_open(agent, path, STRINGS(scratch_text("Last-Event-ID: %s", frame.id)));
    assert_string_equal(sse_next(&reader).data, "3");
    assert_status(api_lease(on(b, agent), turn, "ack", "{'result':7}"), 200);
    assert_json(sse_await(&reader, "end").data, "{'state':'completed','result':7}");
}

static void a_view_that_changes_host_at_each_event_misses_and_repeats_none(UNIT_STATE)
{
    const struct caller agent = api_workspace(a), neighbour = api_workspace(a);
    struct sse view = sse_open(agent, "/v1/view/events", NULL);
    api_send(agent, "task:1", "0");
    const char *cursor = sse_await(&view, "message.sent").id;
    const char *ids[8];
    for (size_t i = 0; i < sizeof ids / sizeof *ids; i++) {
        ids[i] = api_send(on_either(i / 2, agent), "task:1", "%zu", i);
        api_send(on_either(i, neighbour), "task:1", "1");
    }
    for (size_t i = 0; i < sizeof ids / sizeof *ids; i++) {
        http_abandon(view.call);
        view = sse_open(on_either(i, agent), "/v1/view/events",
                        STRINGS(scratch_text("Last-Event-ID: %s", cursor)));
        const struct sse_frame frame = sse_await(&view, "message.sent");
        assert_contains(frame.data, ids[i]);
        assert_int_equal(feed_count(&(struct feed){.sse = view}, "system.gap"), 0);
        cursor = frame.id;
    }
}

/* Each host gets half of them at once. Gives their replies. */
static const struct reply *race(struct caller agent, const char *path, const char *body)
{
    struct http_call *calls[RIVALS];
    for (size_t i = 0; i < RIVALS; i++)
        calls[i] = http_start_post(on_either(i, agent), path, "%s", body);
    struct reply *replies = scratch_new(RIVALS * sizeof *replies);
    for (size_t i = 0; i < RIVALS; i++)
        replies[i] = http_finish(calls[i]);
    return replies;
}

/* How many have that status. Each of the others must have `otherwise`. */
static int count_of(const struct reply *replies, int status, int otherwise)
{
    int count = 0;
    for (size_t i = 0; i < RIVALS; i++) {
        if (replies[i].status == status)
            count++;
        else
            assert_status(replies[i], otherwise);
    }
    return count;
}

static void a_key_that_is_sent_to_both_at_once_is_stored_once(UNIT_STATE)
{
    const struct caller agent = api_workspace(a);
    const char *send = json_format("{'to':'a','payload':1,'idempotencyKey':'k'}");
    assert_int_equal(count_of(race(agent, "/v1/messages", send), 201, 200), 1);
    assert_json(api_mailbox(agent, "a"), "{'queued':1}");
}

static void a_mailbox_is_full_at_the_same_depth_from_both(UNIT_STATE)
{
    const struct caller agent = api_workspace(a);
    const char *send = json_format("{'to':'a','payload':1}");
    assert_int_equal(count_of(race(agent, "/v1/messages", send), 201, 429), RIVALS);
    assert_int_equal(count_of(race(agent, "/v1/messages", send), 201, 429), MOST_QUEUED - RIVALS);
}

static void a_queues_limit_counts_the_turns_of_both(UNIT_STATE)
{
    const struct caller agent = api_workspace(a);
    assert_status(http_put(agent, "/v1/queues/default", "{'maxRunning':3}"), 200);
    for (size_t i = 0; i < 10; i++)
        api_submit(on_either(i, agent), scratch_text("c%zu", i), "1");
    const struct reply *replies = race(agent, "/v1/queues/default/claim", "{}");
    size_t claimed = 0;
    for (size_t i = 0; i < RIVALS; i++)
        claimed += json_items(assert_status(replies[i], 200), "turns").count;
    assert_int_equal(claimed, 3);
}

static void a_quota_counts_what_both_have_stored(UNIT_STATE)
{
    const struct caller agent = api_workspace(a);
    const char *path = scratch_text("/administration/workspaces/%s", agent.workspace);
    assert_status(http_put(a->admin, path, "{'maxBytes':550000}"), 200);
    const char *send = json_format("{'to':'a','payload':'%s'}", scratch_repeat("x", 100000));
    assert_int_equal(count_of(race(agent, "/v1/messages", send), 201, 429), 5);
}

static void a_freeze_on_one_stops_the_writes_and_the_waits_of_the_other(UNIT_STATE)
{
    const struct caller agent = on(b, api_workspace(a));
    struct http_call *waiting = park_receive(agent, "task:1");
    assert_status(http_put(a->admin, FREEZE, "{'frozen':true,'reason':'moving'}"), 200);
    const struct reply refused = http_post(agent, "/v1/messages", "{'to':'a','payload':1}");
    const struct reply ended = http_finish(waiting);
    assert_status(http_put(b->admin, FREEZE, "{'frozen':false}"), 200);
    assert_refused(refused, 503, "frozen");
    assert_refused(ended, 503, "frozen");
    api_send(on(a, agent), "a", "1");
}

static void a_token_revoked_on_one_is_refused_by_the_other_and_its_waits_end(UNIT_STATE)
{
    const struct stack *host = stack_start(
        STRINGS(scratch_text("store.url=%s", a->store_url), "view.capability-recheck-seconds=0.2"));
    const struct caller agent = on(host, api_workspace(a));
    struct http_call *waiting = park_receive(agent, "task:1");
    struct sse view = sse_open(agent, "/v1/view/events", NULL);
    const char *id = json_text(http_get(agent, "/v1/whoami").body, "id");
    assert_status(http_delete(a->admin, "/administration/tokens/%s", id), 204);
    assert_refused(http_get(agent, "/v1/whoami"), 401, "unauthenticated");
    assert_refused(http_finish(waiting), 401, "unauthenticated");
    sse_await(&view, "reconnect");
}

static void both_report_the_same_totals_and_the_store_is_sound(UNIT_STATE)
{
    static const char series[] = "supacloud_mailbox_queued{kind=\"run\"}";
    const struct caller one = api_workspace(a), other = api_workspace(b);
    const int before = (int)api_metric(a, series);
    api_send(one, "run:1", "1");
    api_send(other, "run:1", "1");
    assert_int_equal(api_metric(a, series), before + 2);
    assert_int_equal(api_metric(b, series), before + 2);
    assert_reply(http_get(b->admin, "/administration/coordinator/status"), 200,
                 "{'coordinatorType':'postgresql','connected':true}");
    CLI(a->admin, "check", "--db", a->store_url);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(a_send_on_one_wakes_a_receive_on_the_other),
        STACK_TEST(an_ack_on_one_lets_the_other_start_the_next_turn),
        STACK_TEST(output_written_on_one_streams_from_the_other_and_resumes_on_the_first),
        STACK_TEST(a_view_that_changes_host_at_each_event_misses_and_repeats_none),
        STACK_TEST(a_key_that_is_sent_to_both_at_once_is_stored_once),
        STACK_TEST(a_mailbox_is_full_at_the_same_depth_from_both),
        STACK_TEST(a_queues_limit_counts_the_turns_of_both),
        STACK_TEST(a_quota_counts_what_both_have_stored),
        STACK_TEST(a_freeze_on_one_stops_the_writes_and_the_waits_of_the_other),
        STACK_TEST(a_token_revoked_on_one_is_refused_by_the_other_and_its_waits_end),
        STACK_TEST(both_report_the_same_totals_and_the_store_is_sound),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
