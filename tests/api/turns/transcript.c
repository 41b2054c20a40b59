/* A conversation's transcript: what each turn adds to it and sees of it, and how long it lasts. */
#include <string.h>

#include "support/api.h"
#include "support/sql.h"

static struct stack *shared(void)
{
    return stack_shared(STRINGS(STACK_NO_FALLBACKS, "coordinator.retry-backoff-seconds=0"));
}

static const char *start_turn(struct caller agent)
{
    api_submit(agent, "chat", "1");
    return api_claim_one(agent, "default");
}

static void append(struct caller agent, const char *turn, const char *item)
{
    assert_status(api_lease(agent, turn, "transcript", "{'items':['%s']}", item), 200);
}

static void summarize(struct caller agent, const char *turn, const char *item)
{
    assert_status(api_lease(agent, turn, "transcript", "{'items':['%s'],'summary':true}", item),
                  200);
}

static void take_turn(struct caller agent, const char *item)
{
    const char *turn = start_turn(agent);
    append(agent, turn, item);
    api_ack(agent, turn);
}

static const char *items(struct caller reader, const char *query)
{
    return json_column(
        assert_status(http_get(reader, "/v1/conversations/chat/transcript?%s", query), 200),
        "items", "item");
}

static const char *seen_by(struct caller agent, const char *turn)
{
    return items(agent, scratch_text("before=%s", json_text(turn, "id")));
}

static void each_item_is_there_once_whatever_is_retried(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    take_turn(agent, "earlier");
    const char *turn = start_turn(agent);
    assert_json(turn, "{'hasTranscript':true}");
    append(agent, turn, "question");
    assert_status(api_lease(agent, turn, "transcript", "{'items':['tool'],'step':'a'}"), 200);
    assert_status(api_lease(agent, turn, "transcript", "{'items':['half'],'step':'b'}"), 200);
    assert_status(api_lease(agent, turn, "steps", "{'name':'a'}"), 200);
    append(agent, turn, "guess");
    assert_status(api_lease(agent, turn, "fail", "{'error':'crash'}"), 200);

    turn = api_claim_one(agent, "default");
    assert_json(turn, "{'written':{'items':1}}");
    assert_string_equal(seen_by(agent, turn), "earlier");
    for (int repeat = 0; repeat < 2; repeat++)
        assert_reply(
            api_lease(agent, turn, "transcript", "{'items':['question','answer'],'offset':0}"), 200,
            "{'count':2}");
    assert_refused(api_lease(agent, turn, "transcript", "{'items':[1],'offset':3}"), 409,
                   "output_gap");
    api_ack(agent, turn);
    assert_string_equal(items(agent, ""), "earlier question tool answer");
}

static void a_step_that_ends_just_after_stop_is_seen_by_the_next_turn(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const char *turn = start_turn(agent);
    assert_status(api_turn(agent, "chat", "'payload':2,'ifBusy':'interrupt'"), 202);
    assert_refused(api_lease(agent, turn, "output", "{'chunks':[1]}"), 409, "cancelled");
    assert_reply(api_lease(agent, turn, "transcript", "{'items':['charged'],'step':'pay'}"), 200,
                 "{'cancelled':true}");
    assert_reply(api_lease(agent, turn, "steps", "{'name':'pay'}"), 200, "{'cancelled':true}");
    assert_json(api_claim(agent, "default", "{}"), "{'turns':[]}");
    assert_refused(api_lease(agent, turn, "ack", "{}"), 409, "cancelled");
    assert_refused(api_lease(agent, turn, "transcript", "{'items':['late']}"), 409, "cancelled");
    assert_string_equal(seen_by(agent, api_claim_one(agent, "default")), "charged");
}

static void a_summary_stands_in_for_all_that_its_turn_has_seen(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    take_turn(agent, "a");
    const char *turn = start_turn(agent), *id = json_text(turn, "id");
    summarize(agent, turn, "(a)");
    append(agent, turn, "b");
    assert_string_equal(seen_by(agent, turn), "a");
    assert_string_equal(items(agent, ""), "(a) b");
    assert_string_equal(items(agent, "order=newest"), "b (a)");
    assert_string_equal(items(agent, "all=true"), "a (a) b");
    assert_status(api_lease(agent, turn, "fail", "{'error':'e','retry':false}"), 200);

    take_turn(agent, "c");
    assert_status(http_post(shared()->admin,
                            scratch_text("/administration/coordinator/dead-letters/%s/replay",
                                         json_text(api_item(agent, id), "deadLetterId")),
                            "{}"),
                  200);
    turn = api_claim_one(agent, "default");
    assert_string_equal(seen_by(agent, turn), "a");
    summarize(agent, turn, "(a)");
    assert_string_equal(items(agent, ""), "a c (a)");
}

static void it_is_paged_in_either_order(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    assert_status(api_lease(agent, start_turn(agent), "transcript", "{'items':[1,2,3.0]}"), 200);
    for (int newest = 0; newest <= 1; newest++) {
        const char *query = newest ? "order=newest&limit=2" : "limit=2";
        const char *page = http_get(agent, "/v1/conversations/chat/transcript?%s", query).body;
        assert_string_equal(json_column(page, "items", "item"), newest ? "3.0 2" : "1 2");
        assert_string_equal(
            items(agent, scratch_text("%s&after=%s", query, json_text(page, "next"))),
            newest ? "1" : "3.0");
    }
}

static void a_token_reads_only_the_items_of_its_queues(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    take_turn(agent, "open");
    assert_status(api_turn(agent, "chat", "'payload':1,'queue':'billing'"), 202);
    summarize(agent, api_claim_one(agent, "billing"), "card");
    assert_string_equal(items(agent, ""), "card");
    assert_string_equal(
        items(api_token(shared(), agent, "'role':'agent','queues':['default']"), ""), "open");
    assert_string_equal(items(api_workspace(shared()), ""), "");
    assert_refused(http_get(api_client(agent, "ann:"), "/v1/conversations/ann:1/transcript"), 403,
                   "forbidden");
}

static void a_deleted_conversation_starts_with_none(UNIT_STATE)
{
    const struct stack *stack = stack_start(NULL);
    const struct caller agent = stack->agent;
    take_turn(agent, "SECRET");
    const char *running = start_turn(agent);
    assert_status(http_delete(agent, "/v1/conversations/chat"), 204);
    assert_refused(api_lease(agent, running, "transcript", "{'items':['SECRET']}"), 409,
                   "cancelled");
    assert_refused(api_lease(agent, running, "steps", "{'name':'SECRET'}"), 409, "cancelled");
    assert_null(strstr(sql_dump(stack, NULL), "SECRET"));
    assert_refused(api_lease(agent, running, "ack", "{}"), 409, "cancelled");
    assert_json(start_turn(agent), "{'hasTranscript':null}");
}

static void go_to_day(const struct stack *stack, int day)
{
    stack_shift_clock(stack, day * CLOCK_DAY);
    for (int sweeps = 0; sweeps < 3; sweeps++)
        api_await_sweep(stack);
}

static void it_lasts_until_the_workspace_says_otherwise(UNIT_STATE)
{
    const struct stack *stack = stack_start_with((struct stack_plan){
        .settings = STRINGS("sweep.interval-seconds=0.05"), .movable_clock = true});
    const struct caller agent = stack->agent;
    take_turn(agent, "SECRET");
    api_ack(agent, start_turn(agent));
    go_to_day(stack, 40);
    take_turn(agent, "later");
    go_to_day(stack, 400);
    assert_string_equal(items(agent, ""), "SECRET later");
    assert_int_equal(
        json_items(http_get(agent, "/v1/conversations/chat/turns").body, "turns").count, 3);

    assert_status(http_put(stack->admin, "/administration/workspaces/default",
                           "{'conversationRetentionDays':90}"),
                  200);
    go_to_day(stack, 401);
    assert_string_equal(items(agent, ""), "");
    assert_null(strstr(sql_dump(stack, NULL), "SECRET"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(each_item_is_there_once_whatever_is_retried),
        STACK_TEST(a_step_that_ends_just_after_stop_is_seen_by_the_next_turn),
        STACK_TEST(a_summary_stands_in_for_all_that_its_turn_has_seen),
        STACK_TEST(it_is_paged_in_either_order),
        STACK_TEST(a_token_reads_only_the_items_of_its_queues),
        STACK_TEST(a_deleted_conversation_starts_with_none),
        STACK_TEST(it_lasts_until_the_workspace_says_otherwise),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
