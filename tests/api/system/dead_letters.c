/* /administration/coordinator, in the shapes that EDDI's clients read. */
#include <string.h>

#include "support/api.h"
#include "support/sql.h"

#define STATUS "/administration/coordinator/status"
#define DEAD_LETTERS "/administration/coordinator/dead-letters"

static struct stack *shared(void)
{
    return stack_shared(STRINGS("coordinator.retry-backoff-seconds=0"));
}

static void fail_for_good(struct caller agent, const char *delivery, const char *error)
{
    assert_status(api_lease(agent, delivery, "fail", "{'error':'%s','retry':false}", error), 200);
}

/* These give the id of the item. */
static const char *dead_turn(struct caller agent, const char *conversation, const char *error)
{
    const char *id = api_submit(agent, conversation, "'secret of %s'", conversation);
    fail_for_good(agent, api_claim_one(agent, "default"), error);
    return id;
}

static const char *dead_message(struct caller agent, const char *address, const char *error)
{
    const char *id = api_send(agent, address, "'secret of %s'", address);
    fail_for_good(agent, api_receive_one(agent, address), error);
    return id;
}

static const char *entry_of(struct caller agent, const char *id)
{
    return json_text(api_item(agent, id), "deadLetterId");
}

static struct reply replay(const struct stack *stack, const char *entry)
{
    return http_send(
        stack->admin,
        (struct http_request){"POST", .path = scratch_text(DEAD_LETTERS "/%s/replay", entry)});
}

static const char *listed(const struct stack *stack, struct caller agent, const char *filter)
{
    const struct reply reply =
        http_get(stack->admin, DEAD_LETTERS "?workspace=%s%s", agent.workspace, filter);
    return json_column(assert_status(reply, 200), "", "conversationId");
}

static void the_status_counts_as_eddi_does(UNIT_STATE)
{
    const struct stack *stack = stack_start(NULL);
    const struct reply fresh = http_get(stack->admin, STATUS);
    assert_reply(fresh, 200,
                 "{'coordinatorType':'%s','connected':true,'connectionStatus':'CONNECTED',"
                 "'activeConversations':0,'totalProcessed':0,'totalDeadLettered':0,"
                 "'queueDepths':{'default':0}}",
                 stack->store_url ? "postgresql" : "sqlite");
    assert_string_equal(http_header(fresh, "Cache-Control"), "no-store");
    assert_reply(http_get(stack->admin, DEAD_LETTERS), 200, "[]");

    const struct caller agent = stack->agent;
    dead_turn(agent, "a", "no");
    dead_message(agent, "task:1", "no");
    for (int i = 0; i < 3; i++)
        api_submit(agent, "b", "%d", i);
    api_ack(agent, api_claim_one(agent, "default"));
    api_claim_one(agent, "default");
    assert_status(http_post(agent, "/v1/conversations/c/turns", "{'payload':0,'queue':'gpu'}"),
                  202);
    assert_reply(http_get(stack->admin, STATUS), 200,
                 "{'activeConversations':2,'totalProcessed':2,'totalDeadLettered':1,"
                 "'queueDepths':{'default':2,'gpu':1}}");
    assert_int_equal(api_metric(stack, "eddi_nats_dead_letter_count_total"), 1);
    assert_int_equal(api_metric(stack, "eddi_coordinator_total_processed_total"), 2);
    assert_int_equal(api_metric(stack, "eddi_coordinator_active_conversations"), 2);
    assert_int_equal(api_metric(stack, "eddi_coordinator_queue_depth"), 3);
}

static void an_entry_holds_the_payload_as_a_string_of_its_json(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const char *payload = "{ \"text\": \"a\\u0000b \\\"q\\\" \xc3\xa9\",\n \"n\": 1.10 }";
    const char *id = api_submit(agent, "chat", "%s", payload);
    const int64_t before = clock_wall();
    for (int i = 1; i <= 4; i++)
        assert_status(api_lease(agent, api_claim_one(agent, "default"), "fail",
                                "{'error':'try\\u0000%d'}", i),
                      200);

    const char *entry = assert_reply(
        http_get(shared()->admin, DEAD_LETTERS "/%s", entry_of(agent, id)), 200,
        "{'conversationId':'chat','error':'try\\u00004','source':'turn','workspace':'%s',"
        "'attempts':4}",
        agent.workspace);
    assert_int_equal(strncmp(json_text(entry, "id"), "dl-", 3), 0);
    assert_string_equal(json_text(entry, "payload"), payload);
    assert_in_range(json_int(entry, "timestamp"), before, clock_wall());
    assert_reply(http_get(shared()->admin, DEAD_LETTERS "?workspace=%s", agent.workspace), 200,
                 "[%s]", entry);
}

static void the_list_filters_and_pages(UNIT_STATE)
{
    const struct stack *stack = shared();
    const struct caller agent = api_workspace(stack);
    const char *first = dead_turn(agent, "a", "model timed out");
    dead_message(agent, "task:1", "tool timed out");
    dead_turn(agent, "b", "100% wrong");
    dead_turn(agent, "a", "refused");
    dead_turn(api_workspace(stack), "elsewhere", "timed out");

    assert_string_equal(listed(stack, agent, ""), "a b a");
    assert_string_equal(listed(stack, agent, "&source=message"), "task:1");
    assert_string_equal(listed(stack, agent, "&source=all"), "a task:1 b a");
    assert_string_equal(listed(stack, agent, "&conversationId=a"), "a a");
    assert_string_equal(listed(stack, agent, "&source=all&error=timed%20out"), "a task:1");
    assert_string_equal(listed(stack, agent, "&error=%25"), "b");
    assert_string_equal(listed(stack, agent, "&error=_"), "");
    assert_string_equal(listed(stack, agent, "&limit=2"), "a b");
    assert_string_equal(
        listed(stack, agent, scratch_text("&limit=1&after=%s", entry_of(agent, first))), "b");
    assert_refused(http_get(stack->admin, DEAD_LETTERS "?source=turns"), 400, "invalid_request");
}

static void a_replayed_turn_returns_to_its_place_behind_the_running_one(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const char *id = dead_turn(agent, "chat", "no");
    const char *entry = entry_of(agent, id);
    const int64_t old_expiry = json_int(api_item(agent, id), "expiresAt");
    api_submit(agent, "chat", "2");
    api_submit(agent, "chat", "3");
    const char *running = api_claim_one(agent, "default");

    assert_status(replay(shared(), entry), 200);
    assert_refused(replay(shared(), entry), 404, "not_found");
    assert_refused(http_get(shared()->admin, DEAD_LETTERS "/%s", entry), 404, "not_found");
    assert_json(api_claim(agent, "default", "{}"), "{'turns':[]}");
    api_ack(agent, running);

    const char *again = api_claim_one(agent, "default");
    assert_json(again, "{'id':'%s','payload':'secret of chat','attempt':1}", id);
    assert_true(json_int(api_item(agent, id), "expiresAt") > old_expiry);
    fail_for_good(agent, again, "no");
    assert_string_not_equal(entry_of(agent, id), entry);
    assert_json(api_claim_one(agent, "default"), "{'payload':3}");
}

static void a_replayed_message_passes_the_ceiling_and_goes_first(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const char *id = dead_message(agent, "task:1", "no");
    for (int i = 0; i < 64; i++)
        api_send(agent, "task:1", "%d", i);
    assert_status(replay(shared(), entry_of(agent, id)), 200);
    assert_json(api_receive_one(agent, "task:1"), "{'id':'%s','attempt':1}", id);
}

static void a_discard_removes_the_entry_and_the_payload(UNIT_STATE)
{
    const struct stack *stack = shared();
    const struct caller agent = api_workspace(stack);
    const char *id = dead_turn(agent, "to-discard", "no");
    const char *entry = entry_of(agent, id);
    assert_contains(sql_dump(stack, NULL), "secret of to-discard");

    assert_status(http_delete(stack->admin, DEAD_LETTERS "/%s", entry), 204);
    assert_refused(http_delete(stack->admin, DEAD_LETTERS "/%s", entry), 404, "not_found");
    assert_refused(replay(stack, entry), 404, "not_found");
    assert_json(api_item(agent, id), "{'state':'dead','payload':null}");
    assert_lacks(sql_dump(stack, NULL), "secret of to-discard");
    assert_lacks(stack_log(stack), "secret of");
}

static void the_bulk_calls_touch_only_what_matches(UNIT_STATE)
{
    const struct stack *stack = stack_start(NULL);
    const struct caller agent = stack->agent, other = api_workspace(stack);
    const char *replayed = dead_turn(agent, "a", "timeout");
    const char *purged = dead_turn(agent, "b", "refused");
    dead_message(agent, "task:1", "timeout");
    dead_turn(other, "c", "timeout");

    assert_reply(http_post(stack->admin, DEAD_LETTERS "/replay?workspace=default&error=time", "{}"),
                 200, "{'replayed':1}");
    assert_string_equal(api_state(agent, replayed), "queued");
    assert_string_equal(listed(stack, other, ""), "c");
    assert_refused(http_delete(stack->admin, DEAD_LETTERS "?workspace=nowhere&source=all"), 404,
                   "not_found");
    assert_refused(http_delete(stack->admin, DEAD_LETTERS "?workspace="), 400, "invalid_request");
    assert_refused(http_delete(stack->admin, DEAD_LETTERS "?conversation=b"), 400,
                   "invalid_request");

    assert_reply(http_delete(stack->admin, DEAD_LETTERS), 200, "2");
    assert_json(api_item(agent, purged), "{'state':'dead','payload':null}");
    assert_string_equal(listed(stack, agent, "&source=all"), "task:1");
}

static void more_entries_than_a_page_are_listed_replayed_and_purged_whole(UNIT_STATE)
{
    const struct stack *stack =
        stack_start(STRINGS("mailbox.max-attempts=1", "mailbox.max-queued=2000"));
    const char *batch = scratch_repeat(json_format("{'to':'task:1','payload':0},"), 399);
    for (int i = 0; i < 3; i++)
        assert_status(http_post(stack->agent, "/v1/messages/batch",
                                "{'messages':[%s{'to':'task:1','payload':0}]}", batch),
                      201);
    const char *empty = json_format("{'queued':0,'delivering':0}");
    for (int round = 0; round < 2; round++) {
        WAIT_UNTIL(api_receive(stack->agent, "task:1", "{'max':500,'leaseSeconds':0.001}") &&
                   json_matches(http_get(stack->agent, "/v1/mailboxes/task:1").body, empty));
        const char *all = assert_status(http_get(stack->admin, DEAD_LETTERS "?source=all"), 200);
        assert_int_equal(json_items(all, "").count, 1200);
        if (round == 0)
            assert_reply(http_post(stack->admin, DEAD_LETTERS "/replay?source=message", "{}"), 200,
                         "{'replayed':1200}");
    }
    assert_reply(http_delete(stack->admin, DEAD_LETTERS "?source=message"), 200, "1200");
}

static void past_the_limit_the_oldest_dead_turn_of_that_workspace_is_evicted(UNIT_STATE)
{
    const struct stack *stack = stack_start(STRINGS("eddi.coordinator.max-dead-letters=2"));
    const struct caller agent = stack->agent, other = api_workspace(stack);
    dead_turn(other, "kept", "no");
    dead_message(agent, "task:1", "no");
    const char *oldest = dead_turn(agent, "a", "no");
    dead_turn(agent, "b", "no");
    dead_turn(agent, "c", "no");

    assert_string_equal(listed(stack, agent, "&source=all"), "task:1 b c");
    assert_string_equal(listed(stack, other, ""), "kept");
    assert_json(api_item(agent, oldest), "{'state':'dead','payload':null}");
    assert_int_equal(api_metric(stack, "restante_dead_letters_evicted_total"), 1);
}

static void with_a_limit_of_zero_deaths_are_only_counted(UNIT_STATE)
{
    const struct stack *stack = stack_start(STRINGS("coordinator.max-dead-letters=0"));
    assert_string_equal(api_state(stack->agent, dead_turn(stack->agent, "a", "no")), "dead");
    assert_reply(http_get(stack->admin, DEAD_LETTERS), 200, "[]");
    assert_reply(http_get(stack->admin, STATUS), 200, "{'totalDeadLettered':1}");
}

static void the_bulk_calls_take_a_list_of_entries(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared()), admin = shared()->admin;
    const char *a = entry_of(agent, dead_turn(agent, "a", "no"));
    dead_turn(agent, "b", "no");
    const char *c = entry_of(agent, dead_turn(agent, "c", "no"));
    const char *mail = entry_of(agent, dead_message(agent, "task:1", "no"));
    assert_string_equal(
        listed(shared(), agent, scratch_text("&ids=%s,%%20%s,%s,%s", c, a, c, mail)), "a c");
    assert_string_equal(
        listed(shared(), agent, scratch_text("&ids=%s,%s&limit=1&after=%s", c, a, a)), "c");

    const char *const *refused =
        STRINGS("", ",", scratch_text("%s,turn-1", a),
                scratch_text("%s%s", scratch_repeat("dl-999999,", 500), a));
    for (; *refused; refused++)
        assert_contains(assert_refused(http_delete(admin, DEAD_LETTERS "?ids=%s", *refused), 400,
                                       "invalid_request"),
                        "ids");
    assert_reply(http_delete(admin, DEAD_LETTERS "?source=all&ids=%s,%s,dl-999999", mail, a), 200,
                 "2");
    assert_reply(http_post(admin, scratch_text(DEAD_LETTERS "/replay?ids=%s,%s", a, c), "{}"), 200,
                 "{'replayed':1}");
    assert_string_equal(listed(shared(), agent, "&source=all"), "b");
}

static void a_history_has_the_latest_errors_until_the_payload_goes(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    struct caller client = agent;
    client.token = json_text(
        assert_status(
            http_post(agent, "/v1/tokens", "{'queue':'default','conversations':['chat']}"), 201),
        "token");
    const char *id = json_text(
        assert_status(
            http_post(agent, "/v1/conversations/chat/turns", "{'payload':1,'maxRetries':99}"), 202),
        "id");
    const char *history = scratch_text("/v1/turns/%s/events", id);
    for (int i = 1; i <= 19; i++)
        assert_status(
            api_lease(agent, api_claim_one(agent, "default"), "fail", "{'error':'flaw %d.'}", i),
            200);
    fail_for_good(agent, api_claim_one(agent, "default"), scratch_repeat("flaw", 1000));

    const char *events = assert_status(http_get(agent, "%s", history), 200);
    assert_json(json_at(events, "events.2"), "{'type':'turn.failed','error':null}");
    assert_json(json_at(events, "events.4"), "{'type':'turn.failed','error':'flaw 2.'}");
    assert_json(json_at(events, "events.41"), "{'type':'turn.dead','error':'%s'}",
                scratch_repeat("flaw", 256));
    assert_lacks(assert_status(http_get(client, "%s", history), 200), "flaw");
    assert_lacks(sql_dump(shared(), "items failures"), "flaw");
    assert_status(http_delete(shared()->admin, DEAD_LETTERS "/%s", entry_of(agent, id)), 204);
    assert_lacks(assert_status(http_get(agent, "%s", history), 200), "flaw");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(the_status_counts_as_eddi_does),
        STACK_TEST(an_entry_holds_the_payload_as_a_string_of_its_json),
        STACK_TEST(the_list_filters_and_pages),
        STACK_TEST(a_replayed_turn_returns_to_its_place_behind_the_running_one),
        STACK_TEST(a_replayed_message_passes_the_ceiling_and_goes_first),
        STACK_TEST(a_discard_removes_the_entry_and_the_payload),
        STACK_TEST(the_bulk_calls_touch_only_what_matches),
        STACK_TEST(more_entries_than_a_page_are_listed_replayed_and_purged_whole),
        STACK_TEST(past_the_limit_the_oldest_dead_turn_of_that_workspace_is_evicted),
        STACK_TEST(with_a_limit_of_zero_deaths_are_only_counted),
        STACK_TEST(the_bulk_calls_take_a_list_of_entries),
        STACK_TEST(a_history_has_the_latest_errors_until_the_payload_goes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
