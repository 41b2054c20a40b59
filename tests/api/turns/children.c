/* Turns that submit others and wait for them, and what the end of each does to the other. */
#include <string.h>

#include "base/bounds.h"
#include "support/api.h"
#include "support/sql.h"

static struct stack *shared(void)
{
    return stack_shared(STRINGS(STACK_NO_FALLBACKS, "coordinator.retry-backoff-seconds=0"));
}

static const char *start_lead(struct caller agent)
{
    assert_status(api_turn(agent, "lead", "'payload':1,'group':'ann'"), 202);
    return api_claim_one(agent, "default");
}

/* Gives its id. */
static const char *call(struct caller agent, const char *parent, const char *name)
{
    return json_text(
        assert_status(
            api_lease(agent, parent, "children", "{'name':'%s','payload':'%s'}", name, name), 202),
        "id");
}

/* Calls that many, and waits for them all. */
static void call_and_wait(struct caller agent, const char *parent, int count)
{
    const char *ids = "";
    for (int i = 0; i < count; i++)
        ids = scratch_text("%s%s\"%s\"", ids, i ? "," : "",
                           call(agent, parent, scratch_text("part %d", i)));
    assert_status(api_lease(agent, parent, "suspend", "{'children':[%s]}", ids), 200);
}

static void die(struct caller agent, const char *turn)
{
    assert_status(api_lease(agent, turn, "fail", "{'error':'no luck','retry':false}"), 200);
}

static void replay(struct caller agent, const char *turn)
{
    assert_status(
        http_post(shared()->admin,
                  scratch_text("/administration/coordinator/dead-letters/%s/replay",
                               json_text(api_item(agent, json_text(turn, "id")), "deadLetterId")),
                  "{}"),
        200);
}

static void assert_nothing_runs(struct caller agent)
{
    assert_json(api_claim(agent, "default", "{}"), "{'turns':[]}");
}

static void a_lead_shares_one_place_with_20_children_and_wakes_once(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    assert_status(http_put(agent, "/v1/queues/default", "{'maxRunning':1}"), 200);
    const char *lead = start_lead(agent), *id = json_text(lead, "id");
    call_and_wait(agent, lead, 20);
    assert_json(api_item(agent, id), "{'children':20,'waiting':{'reason':'children'}}");
    for (int i = 0; i < 20; i++) {
        const char *child = api_claim_one(agent, "default");
        assert_json(child, "{'parent':'%s','group':'ann','payload':'part %d'}", id, i);
        if (i == 7)
            die(agent, child);
        else
            assert_status(api_lease(agent, child, "ack", "{'result':%d,'usage':{'cents':2}}", i),
                          200);
    }
    lead = api_claim_one(agent, "default");
    assert_json(lead, "{'id':'%s','resumed':{'reason':'children'}}", id);
    assert_int_equal(json_items(lead, "steps").count, 20);
    assert_json(json_at(lead, "steps.7"),
                "{'name':'part 7','result':{'state':'dead','error':'no luck'}}");
    assert_json(json_at(lead, "steps.19"), "{'result':{'state':'completed','result':19}}");
    assert_status(api_lease(agent, lead, "ack", "{'usage':{'cents':1}}"), 200);
    assert_json(api_item(agent, id), "{'usage':{'cents':1},'totalUsage':{'cents':39}}");
    assert_int_equal(json_items(http_get(agent, "/v1/turns/%s/children", id).body, "turns").count,
                     20);
    assert_nothing_runs(agent);
}

static void a_name_gives_one_child_and_a_wait_for_the_finished_ends_at_once(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const char *lead = start_lead(agent), *id = call(agent, lead, "a");
    assert_reply(api_lease(agent, lead, "children", "{'name':'a','payload':2}"), 200, "{'id':'%s'}",
                 id);
    api_ack(agent, api_claim_one(agent, "default"));
    assert_refused(api_lease(agent, lead, "suspend", "{'children':[%s]}", json_at(lead, "id")), 400,
                   "invalid_request");
    assert_status(api_lease(agent, lead, "suspend", "{'children':['%s','%s']}", id, id), 200);
    assert_json(api_claim_one(agent, "default"), "{'steps':[{'result':{'id':'%s'}}]}", id);
}

static void no_descendant_starts_after_its_ancestor_has_ended(UNIT_STATE)
{
    for (int cancels = 0; cancels <= 1; cancels++) {
        const struct caller agent = api_workspace(shared());
        const char *lead = start_lead(agent);
        call(agent, lead, "waits");
        call(agent, lead, "dies");
        call(agent, lead, "runs");
        const struct json_items children =
            json_items(api_claim(agent, "default", "{'max':3}"), "turns");
        call(agent, lead, "queued");
        call_and_wait(agent, children.at[0], 2);
        call(agent, children.at[1], "orphan");
        die(agent, children.at[1]);

        if (cancels)
            assert_status(http_delete(agent, "/v1/turns/%s", json_text(lead, "id")), 204);
        else
            api_ack(agent, lead);
        assert_nothing_runs(agent);
        assert_refused(api_lease(agent, children.at[2], "children", "{'name':'late','payload':1}"),
                       409, "cancelled");
        assert_string_equal(
            json_column(http_get(agent, "/v1/turns/%s/children", json_text(lead, "id")).body,
                        "turns", "state"),
            "cancelled dead cancelled cancelled");
    }
}

static void a_cancellation_reaches_beneath_a_child_that_has_ended(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const char *lead = start_lead(agent);
    call(agent, lead, "child");
    const char *child = api_claim_one(agent, "default");
    call(agent, child, "grandchild");
    const char *grandchild = api_claim_one(agent, "default");
    die(agent, grandchild);
    api_ack(agent, child);
    replay(agent, grandchild);
    assert_status(http_delete(agent, "/v1/turns/%s", json_text(lead, "id")), 204);
    assert_string_equal(api_state(agent, json_text(grandchild, "id")), "cancelled");
}

static void the_children_of_a_dead_turn_go_on_until_it_is_discarded(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const char *lead = start_lead(agent);
    call(agent, lead, "a");
    const char *second = call(agent, lead, "b");
    die(agent, lead);
    assert_status(api_lease(agent, api_claim_one(agent, "default"), "ack", "{'result':'paid'}"),
                  200);
    api_claim_one(agent, "default");
    replay(agent, lead);
    lead = api_claim_one(agent, "default");
    assert_json(lead, "{'steps':[{'name':'a','result':{'result':'paid'}}]}");
    die(agent, lead);
    assert_string_equal(api_state(agent, second), "running");
    assert_in_range(http_delete(shared()->admin, "/administration/coordinator/dead-letters/%s",
                                json_text(api_item(agent, json_text(lead, "id")), "deadLetterId"))
                        .status,
                    200, 204);
    assert_string_equal(api_state(agent, second), "cancelled");
}

static void a_lead_that_died_of_its_child_gets_the_replayed_childs_result(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    call_and_wait(agent, start_lead(agent), 1);
    const char *child = api_claim_one(agent, "default");
    die(agent, child);
    const char *lead = api_claim_one(agent, "default");
    die(agent, lead);

    replay(agent, child);
    assert_status(api_lease(agent, api_claim_one(agent, "default"), "ack", "{'result':'mended'}"),
                  200);
    replay(agent, lead);
    lead = api_claim_one(agent, "default");
    assert_status(api_lease(agent, lead, "suspend", "{'children':[%s]}", json_at(child, "id")),
                  200);
    assert_json(api_claim_one(agent, "default"), "{'steps':[{'result':{'result':'mended'}}]}");
}

static void a_child_that_could_never_run_or_is_one_too_many_is_refused(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const struct caller narrow = api_token(shared(), agent, "'role':'agent','queues':['default']");
    const char *lead = start_lead(agent), *turn = lead;
    assert_refused(api_lease(narrow, lead, "children", "{'name':'a','payload':1,'queue':'other'}"),
                   403, "forbidden");
    for (int depth = 0; depth < BOUNDS_CHILD_DEPTH; depth++) {
        assert_refused(
            api_lease(agent, turn, "children", "{'name':'a','payload':1,'conversationId':'lead'}"),
            400, "invalid_request");
        call(agent, turn, "a");
        turn = api_claim_one(agent, "default");
    }
    assert_contains(api_lease(agent, turn, "children", "{'name':'a','payload':1}").body, "16 deep");
    for (int i = 1; i < BOUNDS_CHILDREN; i++)
        call(agent, lead, scratch_text("%d", i));
    assert_contains(api_lease(agent, lead, "children", "{'name':'b','payload':1}").body,
                    "1000 children");
    api_ack(agent, lead);
    assert_nothing_runs(agent);
}

static void deleting_a_conversation_erases_its_descendants(UNIT_STATE)
{
    const struct stack *stack = stack_start(NULL);
    const struct caller agent = stack->agent;
    const char *turn = start_lead(agent);
    for (int depth = 0; depth < 3; depth++) {
        assert_status(api_lease(agent, turn, "steps", "{'name':'SECRET','result':'SECRET'}"), 200);
        assert_status(api_lease(agent, turn, "transcript", "{'items':['SECRET']}"), 200);
        assert_status(api_lease(agent, turn, "children", "{'name':'a','payload':'SECRET'%s}",
                                depth == 1 ? ",\"conversationId\":\"shared\"" : ""),
                      202);
        turn = api_claim_one(agent, "default");
    }
    assert_status(api_lease(agent, turn, "ack", "{'result':'SECRET','memory':'SECRET'}"), 200);
    const char *other = api_submit(agent, "shared", "'innocent'");
    assert_status(http_delete(agent, "/v1/conversations/lead"), 204);
    assert_null(strstr(sql_dump(stack, NULL), "SECRET"));
    assert_json(api_item(agent, other), "{'state':'queued','payload':'innocent'}");
}

static void a_wait_for_children_outlasts_the_retention_and_ends_with_them(UNIT_STATE)
{
    const struct stack *stack = stack_start_with((struct stack_plan){
        .settings = STRINGS("sweep.interval-seconds=0.05"), .movable_clock = true});
    const struct caller agent = stack->agent;
    call_and_wait(agent, start_lead(agent), 2);
    assert_status(api_lease(agent, api_claim_one(agent, "default"), "ack", "{'result':'early'}"),
                  200);
    assert_status(
        api_lease(agent, api_claim_one(agent, "default"), "suspend", "{'seconds':%d}", 70 * 86400),
        200);
    for (int day = 35; day <= 75; day += 20) {
        stack_shift_clock(stack, day * CLOCK_DAY);
        api_await_sweep(stack);
        api_await_sweep(stack);
    }
    assert_status(api_lease(agent, api_claim_one(agent, "default"), "ack", "{'result':'late'}"),
                  200);
    assert_json(api_claim_one(agent, "default"),
                "{'steps':[{'result':{'result':'early'}},{'result':{'result':'late'}}]}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(a_lead_shares_one_place_with_20_children_and_wakes_once),
        STACK_TEST(a_name_gives_one_child_and_a_wait_for_the_finished_ends_at_once),
        STACK_TEST(no_descendant_starts_after_its_ancestor_has_ended),
        STACK_TEST(a_cancellation_reaches_beneath_a_child_that_has_ended),
        STACK_TEST(the_children_of_a_dead_turn_go_on_until_it_is_discarded),
        STACK_TEST(a_lead_that_died_of_its_child_gets_the_replayed_childs_result),
        STACK_TEST(a_child_that_could_never_run_or_is_one_too_many_is_refused),
        STACK_TEST(deleting_a_conversation_erases_its_descendants),
        STACK_TEST(a_wait_for_children_outlasts_the_retention_and_ends_with_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
