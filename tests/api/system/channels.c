/* How mail reaches a receiver: channels, delays, takeover and presence. */
#include <inttypes.h>
#include <string.h>

#include "support/api.h"
#include "support/sse.h"

static struct stack *prompt_stack(void)
{
    return stack_shared(STRINGS(STACK_NO_FALLBACKS, "mailbox.lease-seconds=3600"));
}

static struct sse attach(struct caller agent, const char *address, const char *query)
{
    return sse_open(agent, scratch_text("/v1/mailboxes/%s/channel%s", address, query), NULL);
}

static const char *next_message(struct sse *channel)
{
    return sse_await(channel, "message").data;
}

static void an_attach_drains_waiting_mail_oldest_first(UNIT_STATE)
{
    const struct caller agent = api_workspace(prompt_stack());
    const char *first = api_mail(agent, "'to':'task:1','payload':1,'from':'run:1','replyTo':'a'");
    api_send(agent, "task:1", "2");
    struct sse channel = attach(agent, "task:1", "");

    const char *delivery = next_message(&channel);
    assert_json(delivery,
                "{'id':'%s','to':'task:1','from':'run:1','kind':'message','payload':1,"
                "'attempt':1,'replyTo':'a','team':null,'inReplyTo':null}",
                first);
    assert_true(json_int(delivery, "createdAt") < json_int(delivery, "leaseExpiresAt"));
    assert_true(json_int(delivery, "leaseExpiresAt") < json_int(delivery, "expiresAt"));
    assert_json(next_message(&channel), "{'payload':2}");
    api_ack(agent, delivery);
    assert_json(api_mailbox(agent, "task:1"), "{'queued':0,'delivering':1,'live':true}");
}

/* Each open channel takes up a connection to the pool, so later ones reach the other worker. */
static void a_send_reaches_a_channel_on_another_worker(UNIT_STATE)
{
    const struct caller agent = api_workspace(prompt_stack());
    int crossings = 0;
    for (int i = 0; crossings < 3; i++) {
        assert_true(i < 500);
        const char *address = scratch_text("task:%d", i);
        struct sse channel = attach(agent, address, "");
        WAIT_UNTIL(json_matches(api_mailbox(agent, address), "{\"live\":true}"));
        const struct reply sent = http_send(
            agent, (struct http_request){
                       .path = "/v1/messages",
                       .body = bytes_of(json_format("{'to':'%s','payload':%d}", address, i)),
                       .new_connection = true});
        assert_json(next_message(&channel), "{'payload':%d}", i);
        crossings += strcmp(http_header(sent, "Restante-Worker"),
                            http_header(channel.head, "Restante-Worker")) != 0;
    }
}

static void a_channel_holds_sixteen_leases_or_its_max_and_refills_as_they_end(UNIT_STATE)
{
    const struct caller agent = api_workspace(prompt_stack());
    for (int i = 0; i < 21; i++)
        api_send(agent, "task:1", "%d", i);
    struct sse usual = attach(agent, "task:1", "");
    for (int i = 0; i < 16; i++)
        assert_json(next_message(&usual), "{'payload':%d}", i);
    struct sse narrow = attach(agent, "task:1", "?max=2");
    const char *first = next_message(&narrow), *second = next_message(&narrow);
    assert_json(api_mailbox(agent, "task:1"), "{'queued':3,'delivering':18}");

    api_ack(agent, first);
    assert_json(next_message(&narrow), "{'payload':18}");
    assert_status(http_delete(agent, "/v1/messages/%s", json_text(second, "id")), 204);
    assert_json(next_message(&narrow), "{'payload':19}");
    assert_json(api_mailbox(agent, "task:1"), "{'queued':1,'delivering':18}");
}

static void a_lapse_sends_the_message_down_the_channel_again(UNIT_STATE)
{
    const struct caller agent = api_workspace(prompt_stack());
    struct sse channel = attach(agent, "task:1", "?leaseSeconds=0.1&max=1");
    const char *id = api_send(agent, "task:1", "1");
    const char *first = next_message(&channel), *second = next_message(&channel);
    assert_json(second, "{'id':'%s','attempt':2}", id);
    assert_true(clock_wall() >= json_int(first, "leaseExpiresAt"));
    assert_refused(api_lease(agent, first, "ack", "{}"), 409, "lease_lost");
}

static void a_payloads_line_breaks_become_data_lines(UNIT_STATE)
{
    const struct caller agent = api_workspace(prompt_stack());
    struct sse channel = attach(agent, "task:1", "");
    api_send(agent, "task:1", "[130775545883395173,\n\n 18446744073709551617,\r\n1.10,\r-0]");
    assert_string_equal(json_at(next_message(&channel), "payload"),
                        "[130775545883395173,\n\n 18446744073709551617,\n1.10,\n-0]");
    assert_lacks(scratch_copy(http_body_so_far(channel.call)), "\r");
}

/* The claim is larger than all the buffers between the worker and a client that does not read. */
static void a_failed_write_releases_the_rest_of_its_claim_uncharged(UNIT_STATE)
{
    const struct caller agent = api_workspace(prompt_stack());
    const char *large = scratch_repeat("x", 1000000), *ids[8];
    for (int i = 0; i < 8; i++)
        ids[i] = api_send(agent, "task:1", "'%s'", large);
    struct sse channel = attach(agent, "task:1", "");
    http_stall(channel.call, true);
    WAIT_UNTIL(json_int(api_mailbox(agent, "task:1"), "delivering") == 8);
    http_abandon(channel.call);
    WAIT_UNTIL(json_int(api_mailbox(agent, "task:1"), "queued") > 0);

    const struct json_items again = json_items(api_receive(agent, "task:1", "{}"), "messages");
    for (size_t i = 0; i < again.count; i++)
        assert_json(again.at[i], "{'id':'%s','attempt':1}", ids[8 - again.count + i]);
    assert_json(api_mailbox(agent, "task:1"), "{'queued':0,'delivering':8}");
}

static void a_channel_that_has_closed_is_given_nothing_and_its_leases_stand(UNIT_STATE)
{
    const struct caller agent = api_workspace(prompt_stack());
    struct sse channel = attach(agent, "task:1", "");
    api_send(agent, "task:1", "1");
    const char *held = next_message(&channel);
    http_abandon(channel.call);
    /* Nothing shows when the worker has heard of the hang-up. */
    http_idle(CLOCK_SECOND);

    api_send(agent, "task:1", "2");
    assert_json(api_receive_one(agent, "task:1"), "{'payload':2,'attempt':1}");
    api_ack(agent, held);
}

static void a_channel_is_refused_as_json_before_it_opens(UNIT_STATE)
{
    const struct stack *stack = prompt_stack();
    const struct caller agent = api_workspace(stack);
    const char *const *bad = STRINGS("max=0", "max=501", "max=two", "leaseSeconds=0",
                                     "leaseSeconds=43201", "max=1&max=2", "wait=1", "max=");
    for (; *bad; bad++)
        assert_refused(http_get(agent, "/v1/mailboxes/task:1/channel?%s", *bad), 400,
                       "invalid_request");
    assert_refused(http_get(agent, "/v1/mailboxes/team:1/channel"), 400, "invalid_request");
    assert_refused(http_get(stack->nobody, "/v1/mailboxes/task:1/channel"), 401, "unauthenticated");
    const struct caller strangers[] = {
        stack->admin, api_token(stack, agent, "'role':'viewer'"),
        api_token(stack, agent, "'role':'agent','addresses':['run:*']")};
    for (size_t i = 0; i < 3; i++)
        assert_refused(http_get(strangers[i], "/v1/mailboxes/task:1/channel"), 403, "forbidden");
    assert_reply(http_get(agent, "/v1/mailboxes"), 200, "{'mailboxes':[]}");
}

static void delayed_mail_waits_while_later_mail_passes(UNIT_STATE)
{
    const struct caller agent = api_workspace(prompt_stack());
    const char *id = api_mail(agent, "'to':'task:1','payload':1,'delaySeconds':3600");
    api_send(agent, "task:1", "2");
    assert_json(api_receive(agent, "task:1", "{}"), "{'messages':[{'payload':2}]}");
    const char *waiting = api_item(agent, id);
    assert_json(waiting, "{'state':'queued','dueAt':%" PRId64 "}",
                json_int(waiting, "createdAt") + CLOCK_HOUR);
    assert_json(api_mailbox(agent, "task:1"), "{'queued':1}");
}

static void a_delay_ends_for_a_parked_receiver_and_for_a_channel(UNIT_STATE)
{
    const struct caller agent = api_workspace(prompt_stack());
    struct sse channel = attach(agent, "task:1", "");
    struct http_call *parked =
        http_start_post(agent, "/v1/mailboxes/task:2/receive", "{'waitSeconds':300}");
    WAIT_UNTIL(json_matches(api_mailbox(agent, "task:2"), "{\"live\":true}"));
    for (int task = 1; task <= 2; task++) {
        api_mail(agent, "'to':'task:%d','payload':'late','delaySeconds':3600", task);
        api_mail(agent, "'to':'task:%d','payload':'soon','delaySeconds':0.3", task);
    }
    const char *deliveries[] = {next_message(&channel),
                                json_at(assert_status(http_finish(parked), 200), "messages.0")};
    for (size_t i = 0; i < 2; i++) {
        assert_json(deliveries[i], "{'payload':'soon','attempt':1}");
        const int64_t leased_at = json_int(deliveries[i], "leaseExpiresAt") - CLOCK_HOUR;
        assert_true(leased_at >= json_int(deliveries[i], "createdAt") + 300);
    }
}

static void mail_that_has_fallen_due_takes_its_place_by_age(UNIT_STATE)
{
    const struct caller agent = api_workspace(prompt_stack());
    api_mail(agent, "'to':'task:1','payload':1,'delaySeconds':0.1");
    api_mail(agent, "'to':'task:1','payload':2,'delaySeconds':0.05");
    api_send(agent, "task:1", "3");
    http_idle(150);
    assert_string_equal(json_column(api_receive(agent, "task:1", "{}"), "messages", "payload"),
                        "1 2 3");
}

static void a_takeover_lapses_every_lease_on_its_mailbox_and_no_other(UNIT_STATE)
{
    const struct caller agent = api_workspace(prompt_stack());
    for (int i = 1; i <= 4; i++)
        api_send(agent, "task:1", "%d", i);
    api_send(agent, "task:2", "5");
    const char *elsewhere = api_receive_one(agent, "task:2");
    const char *before = api_receive(agent, "task:1", "{'max':3}");

    const char *after = api_receive(agent, "task:1", "{'takeover':true,'ack':['%s']}",
                                    json_text(before, "messages.1.receipt"));
    assert_json(after, "{'lost':[],'messages':[{'payload':1,'attempt':2},"
                       "{'payload':3,'attempt':2},{'payload':4,'attempt':1}]}");
    assert_refused(api_lease(agent, json_at(before, "messages.0"), "ack", "{}"), 409, "lease_lost");
    assert_string_equal(api_state(agent, json_text(elsewhere, "id")), "delivering");
}

static void a_takeover_that_waits_takes_over_only_once(UNIT_STATE)
{
    const struct caller agent = api_workspace(prompt_stack());
    struct http_call *calls[2];
    for (size_t i = 0; i < 2; i++) {
        calls[i] = http_start_post(agent, "/v1/mailboxes/task:1/receive",
                                   "{'takeover':true,'waitSeconds':300}");
    }
    WAIT_UNTIL(json_matches(api_mailbox(agent, "task:1"), "{\"live\":true}"));
    http_idle(CLOCK_SECOND); /* nothing shows that the second one has parked */
    api_send(agent, "task:1", "1");
    api_send(agent, "task:1", "2");
    WAIT_UNTIL(json_int(api_mailbox(agent, "task:1"), "queued") == 0);
    api_send(agent, "task:1", "3");
    for (size_t i = 0; i < 2; i++)
        assert_reply(http_finish(calls[i]), 200, "{'lost':[]}");
    assert_lacks(
        json_column(http_get(agent, "/v1/messages?address=task:1").body, "messages", "attempt"),
        "2");
}

static bool is_live(struct caller agent, const char *address)
{
    return json_matches(api_mailbox(agent, address), "{\"live\":true}");
}

static void presence_lasts_for_its_window_after_a_receive_or_a_lease(UNIT_STATE)
{
    const struct stack *stack = stack_start_with((struct stack_plan){
        .settings = STRINGS("mailbox.presence-seconds=3600"), .movable_clock = true});
    const struct caller agent = stack->agent;
    api_send(agent, "holder", "1");
    assert_false(is_live(agent, "holder"));
    api_receive(agent, "holder", "{'leaseSeconds':10800}");
    api_receive(agent, "caller", "{}");

    stack_shift_clock(stack, CLOCK_HOUR / 2);
    assert_true(is_live(agent, "caller"));
    stack_shift_clock(stack, 2 * CLOCK_HOUR);
    assert_false(is_live(agent, "caller"));
    assert_true(is_live(agent, "holder"));
    stack_shift_clock(stack, 7 * CLOCK_HOUR / 2);
    assert_true(is_live(agent, "holder"));
    stack_shift_clock(stack, 5 * CLOCK_HOUR);
    assert_false(is_live(agent, "holder"));
}

static void presence_is_renewed_while_a_receiver_waits_and_ends_after_it_leaves(UNIT_STATE)
{
    const struct caller agent = stack_start(STRINGS("mailbox.presence-seconds=0.3"))->agent;
    struct http_call *calls[] = {
        attach(agent, "task:0", "").call,
        http_start_post(agent, "/v1/mailboxes/task:1/receive", "{'waitSeconds':300}")};
    http_idle(CLOCK_SECOND);
    for (int i = 0; i < 2; i++) {
        WAIT_UNTIL(is_live(agent, scratch_text("task:%d", i)));
        http_abandon(calls[i]);
    }
    WAIT_UNTIL(!is_live(agent, "task:0") && !is_live(agent, "task:1"));
}

static void the_list_of_mailboxes_shows_little_of_other_peoples(UNIT_STATE)
{
    const struct stack *stack = prompt_stack();
    const struct caller agent = api_workspace(stack);
    const char *id = api_send(agent, "task:1", "1");
    api_send(agent, "human:oncall", "2");
    api_receive(agent, "run:1", "{}");
    const struct caller own = api_token(stack, agent, "'role':'agent','addresses':['task:1']");

    const char *list = assert_reply(
        http_get(own, "/v1/mailboxes"), 200,
        "{'mailboxes':[{'address':'human:oncall','kind':'other','live':false,'queued':null,"
        "'delivering':null,'maxQueued':null,'dropped':null,'oldestQueuedAt':null},"
        "{'address':'run:1','kind':'run','live':true,'lastReceivedAt':null},"
        "{'address':'task:1','kind':'task','queued':1,'delivering':0,'maxQueued':64,'dropped':0}]"
        "}");
    assert_int_equal(json_int(list, "mailboxes.2.oldestQueuedAt"),
                     json_int(api_item(agent, id), "createdAt"));
    assert_refused(http_get(own, "/v1/mailboxes/run:1"), 403, "forbidden");
    const char *page = assert_status(http_get(own, "/v1/mailboxes?limit=2"), 200);
    assert_reply(http_get(own, "/v1/mailboxes?after=%s", json_text(page, "next")), 200,
                 "{'mailboxes':[{'address':'task:1'}],'next':null}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(an_attach_drains_waiting_mail_oldest_first),
        STACK_TEST(a_send_reaches_a_channel_on_another_worker),
        STACK_TEST(a_channel_holds_sixteen_leases_or_its_max_and_refills_as_they_end),
        STACK_TEST(a_lapse_sends_the_message_down_the_channel_again),
        STACK_TEST(a_payloads_line_breaks_become_data_lines),
        STACK_TEST(a_failed_write_releases_the_rest_of_its_claim_uncharged),
        STACK_TEST(a_channel_that_has_closed_is_given_nothing_and_its_leases_stand),
        STACK_TEST(a_channel_is_refused_as_json_before_it_opens),
        STACK_TEST(delayed_mail_waits_while_later_mail_passes),
        STACK_TEST(a_delay_ends_for_a_parked_receiver_and_for_a_channel),
        STACK_TEST(mail_that_has_fallen_due_takes_its_place_by_age),
        STACK_TEST(a_takeover_lapses_every_lease_on_its_mailbox_and_no_other),
        STACK_TEST(a_takeover_that_waits_takes_over_only_once),
        STACK_TEST(presence_lasts_for_its_window_after_a_receive_or_a_lease),
        STACK_TEST(presence_is_renewed_while_a_receiver_waits_and_ends_after_it_leaves),
        STACK_TEST(the_list_of_mailboxes_shows_little_of_other_peoples),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
