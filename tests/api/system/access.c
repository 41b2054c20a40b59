/* Tokens, roles and the wall between workspaces. */
#include "support/api.h"
#include "support/sql.h"

static struct stack *shared(void)
{
    return stack_shared(STRINGS("view.capability-recheck-seconds=0.1"));
}

static void revoke_token(struct caller holder)
{
    const char *id = json_text(assert_status(http_get(holder, "/v1/whoami"), 200), "id");
    assert_status(http_delete(shared()->admin, "/administration/tokens/%s", id), 204);
}

static void a_request_without_a_living_token_is_unauthenticated(UNIT_STATE)
{
    const struct stack *stack = shared();
    struct caller stranger = stack->nobody;
    const struct reply bare = http_get(stranger, "/v1/whoami");
    assert_refused(bare, 401, "unauthenticated");
    assert_contains(http_header(bare, "WWW-Authenticate"), "Bearer");
    stranger.token = scratch_text("%s0", stack->agent.token);
    assert_refused(http_get(stranger, "/v1/whoami"), 401, "unauthenticated");
    assert_refused(http_post(stranger, "/v1/messages", "{'to':'a','payload':1}"), 401,
                   "unauthenticated");
    assert_status(http_get(stack->nobody, "/healthz"), 200);
}

static void the_scheme_may_be_typed_in_any_case_and_spacing(UNIT_STATE)
{
    const char *header = scratch_text("authorization: bearer   %s ", shared()->agent.token);
    assert_status(http_send(shared()->nobody, (struct http_request){.path = "/v1/whoami",
                                                                    .headers = STRINGS(header)}),
                  200);
}

static void whoami_gives_each_role_its_defaults(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    assert_reply(http_get(agent, "/v1/whoami"), 200,
                 "{'role':'agent','workspace':'%s','addresses':['*'],'queues':['*']}",
                 agent.workspace);
    assert_reply(http_get(api_token(shared(), agent, "'role':'viewer'"), "/v1/whoami"), 200,
                 "{'role':'viewer','queues':[],'answer':false}");
    assert_reply(http_get(shared()->admin, "/v1/whoami"), 200, "{'role':'eddi-admin'}");
}

static void a_token_is_shown_once_and_stored_only_as_a_hash(UNIT_STATE)
{
    const struct stack *stack = shared();
    const char *made = assert_status(
        http_post(stack->admin, "/administration/tokens", "{'name':'once','role':'agent'}"), 201);
    const char *list = assert_status(http_get(stack->admin, "/administration/tokens"), 200);
    assert_contains(list, json_at(made, "id"));
    assert_lacks(list, json_text(made, "token"));
    assert_lacks(sql_dump(stack, NULL), json_text(made, "token"));
    assert_lacks(stack_log(stack), json_text(made, "token"));
}

static void a_revoked_token_fails_from_the_next_request_on_every_worker(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    struct http_call *calls[20];
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < 20; i++)
            calls[i] = http_start_post(agent, "/v1/messages", "{'to':'task:1','payload':0}");
        for (int i = 0; i < 20; i++)
            assert_status(http_finish(calls[i]), round == 0 ? 201 : 401);
        if (round == 0)
            revoke_token(agent);
    }
}

static void revocation_ends_a_wait(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const struct caller doomed = api_token(shared(), agent, "'role':'agent'");
    struct http_call *waiting =
        http_start_post(doomed, "/v1/mailboxes/task:1/receive", "{'waitSeconds':300}");
    WAIT_UNTIL(json_matches(http_get(agent, "/v1/mailboxes/task:1").body, "{\"live\":true}"));
    revoke_token(doomed);
    assert_refused(http_finish(waiting), 401, "unauthenticated");
}

static void a_token_ends_with_its_ttl(UNIT_STATE)
{
    const struct stack *stack = stack_start_with((struct stack_plan){.movable_clock = true});
    const struct caller brief = api_token(stack, stack->agent, "'role':'agent','ttlSeconds':3600");
    assert_status(http_get(brief, "/v1/whoami"), 200);
    stack_shift_clock(stack, CLOCK_HOUR + CLOCK_SECOND);
    assert_refused(http_get(brief, "/v1/whoami"), 401, "unauthenticated");
}

static void an_agent_sends_to_anyone_but_acts_only_as_its_addresses(UNIT_STATE)
{
    const struct caller all = api_workspace(shared());
    const struct caller one = api_token(shared(), all, "'role':'agent','addresses':['task:1']");
    const char *own = api_send(one, "task:2", "1");
    assert_json(api_item(one, own), "{'from':'task:1'}");
    assert_refused(http_post(one, "/v1/messages", "{'to':'a','from':'task:2','payload':1}"), 403,
                   "forbidden");
    assert_refused(http_post(one, "/v1/messages", "{'to':'a','replyTo':'task:10','payload':1}"),
                   403, "forbidden");
    assert_refused(http_post(one, "/v1/mailboxes/task:2/receive", "{}"), 403, "forbidden");
    assert_refused(http_get(one, "/v1/messages?address=task:2"), 403, "forbidden");
    assert_refused(api_lease(one, api_receive_one(all, "task:2"), "ack", "{}"), 403, "forbidden");

    const char *foreign = api_send(all, "task:2", "2");
    assert_refused(http_get(one, "/v1/messages/%s", foreign), 403, "forbidden");
    assert_refused(http_delete(one, "/v1/messages/%s", foreign), 403, "forbidden");
    assert_reply(http_get(one, "/v1/mailboxes"), 200,
                 "{'mailboxes':[{'address':'task:2','kind':'task','queued':null}]}");
    assert_status(http_delete(one, "/v1/messages/%s", own), 204);
}

static void every_call_on_a_turn_needs_its_queue(UNIT_STATE)
{
    const struct caller all = api_workspace(shared());
    const struct caller gpu = api_token(shared(), all, "'role':'agent','queues':['gpu-*']");
    const char *id = api_submit(all, "chat", "1");
    assert_refused(http_post(gpu, "/v1/conversations/x/turns", "{'payload':1}"), 403, "forbidden");
    assert_refused(http_post(gpu, "/v1/queues/default/claim", "{}"), 403, "forbidden");
    assert_refused(http_get(gpu, "/v1/turns/%s", id), 403, "forbidden");
    assert_refused(http_delete(gpu, "/v1/turns/%s", id), 403, "forbidden");
    assert_refused(api_lease(gpu, api_claim_one(all, "default"), "ack", "{}"), 403, "forbidden");
    assert_lacks(http_get(gpu, "/v1/conversations/chat/turns").body, id);

    assert_status(http_post(gpu, "/v1/conversations/y/turns", "{'payload':1,'queue':'gpu-1'}"),
                  202);
    assert_reply(http_get(gpu, "/v1/conversations"), 200, "{'conversations':[{'id':'y'}]}");
    assert_reply(http_get(gpu, "/v1/queues"), 200, "{'queues':[{'name':'gpu-1'}]}");
}

static void viewers_and_admins_read_but_do_no_agents_work(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const struct caller viewer = api_token(shared(), agent, "'role':'viewer','queues':['*']");
    const char *id = api_send(agent, "task:1", "1");
    assert_string_equal(api_state(viewer, id), "queued");
    assert_status(http_get(shared()->admin, "/v1/messages/%s?workspace=%s", id, agent.workspace),
                  200);
    assert_refused(http_get(shared()->admin, "/v1/messages/%s", id), 404, "not_found");

    const struct caller readers[] = {viewer, shared()->admin};
    for (int i = 0; i < 2; i++) {
        assert_refused(http_post(readers[i], "/v1/messages", "{'to':'a','payload':1}"), 403,
                       "forbidden");
        assert_refused(http_post(readers[i], "/v1/mailboxes/task:1/receive", "{}"), 403,
                       "forbidden");
        assert_refused(http_get(readers[i], "/v1/mailboxes/task:1/channel"), 403, "forbidden");
        assert_refused(http_post(readers[i], "/v1/queues/default/claim", "{}"), 403, "forbidden");
        assert_refused(http_delete(readers[i], "/v1/messages/%s", id), 403, "forbidden");
    }
}

static void another_workspaces_ids_and_receipts_do_not_exist(UNIT_STATE)
{
    const struct caller owner = api_workspace(shared()), outsider = api_workspace(shared());
    const char *message = api_send(owner, "task:1", "1"), *turn = api_submit(owner, "chat", "1");
    const char *deliveries[] = {api_receive_one(owner, "task:1"), api_claim_one(owner, "default")};
    const char *paths[] = {scratch_text("/v1/messages/%s", message),
                           scratch_text("/v1/turns/%s", turn)};
    for (int i = 0; i < 2; i++) {
        assert_refused(http_get(outsider, "%s", paths[i]), 404, "not_found");
        assert_refused(http_get(outsider, "%s/events", paths[i]), 404, "not_found");
        assert_refused(http_delete(outsider, "%s", paths[i]), 404, "not_found");
        assert_in_range(http_get(outsider, "%s?workspace=%s", paths[i], owner.workspace).status,
                        400, 404);
        for (const char *const *verb = STRINGS("ack", "extend", "release"); *verb; verb++)
            assert_refused(api_lease(outsider, deliveries[i], *verb, "{}"), 404, "not_found");
        assert_refused(api_lease(outsider, deliveries[i], "fail", "{'error':'x'}"), 404,
                       "not_found");
        const char *receipt = json_at(deliveries[i], "receipt");
        assert_json(api_receive(outsider, "task:1", "{'ack':[%s]}", receipt), "{'lost':[%s]}",
                    receipt);
    }
    assert_string_equal(api_state(owner, message), "delivering");
    assert_string_equal(api_state(owner, turn), "running");
}

static void the_same_names_in_two_workspaces_are_strangers(UNIT_STATE)
{
    const struct caller owner = api_workspace(shared()), outsider = api_workspace(shared());
    api_send(owner, "task:1", "'private'");
    api_submit(owner, "chat", "'private'");
    assert_reply(http_get(outsider, "/v1/mailboxes"), 200, "{'mailboxes':[]}");
    assert_reply(http_get(outsider, "/v1/conversations"), 200, "{'conversations':[]}");
    assert_lacks(http_get(outsider, "/v1/queues").body, "\"depth\":1");
    assert_lacks(http_get(outsider, "/v1/conversations/chat/turns").body, "private");
    assert_reply(http_get(outsider, "/v1/messages?address=task:1"), 200, "{'messages':[]}");
    assert_lacks(
        http_get(outsider, "/v1/messages?address=task:1&workspace=%s", owner.workspace).body,
        "private");
    assert_json(api_receive(outsider, "task:1", "{'takeover':true}"), "{'messages':[]}");

    api_submit(outsider, "chat", "'own'");
    assert_json(api_claim(outsider, "default", "{'max':10}"), "{'turns':[{'payload':'own'}]}");
    assert_json(api_claim_one(owner, "default"), "{'payload':'private'}");
}

static void a_workspace_is_made_and_changed_by_one_call(UNIT_STATE)
{
    const struct caller admin = stack_start(NULL)->admin;
    assert_refused(
        http_post(admin, "/administration/tokens", "{'name':'n','role':'agent','workspace':'lab'}"),
        404, "not_found");
    assert_status(
        http_put(admin, "/administration/workspaces/lab", "{'messageRetentionDays':3650}"), 200);
    for (int days = 0; days <= 3651; days += 3651)
        assert_refused(
            http_put(admin, "/administration/workspaces/lab", "{'messageRetentionDays':%d}", days),
            400, "invalid_request");
    assert_reply(http_get(admin, "/administration/workspaces"), 200,
                 "{'workspaces':[{'name':'default'},{'name':'lab','messageRetentionDays':3650}]}");
    assert_reply(http_put(admin, "/administration/workspaces/lab", "{}"), 200,
                 "{'name':'lab','messageRetentionDays':null}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(a_request_without_a_living_token_is_unauthenticated),
        STACK_TEST(the_scheme_may_be_typed_in_any_case_and_spacing),
        STACK_TEST(whoami_gives_each_role_its_defaults),
        STACK_TEST(a_token_is_shown_once_and_stored_only_as_a_hash),
        STACK_TEST(a_revoked_token_fails_from_the_next_request_on_every_worker),
        STACK_TEST(revocation_ends_a_wait),
        STACK_TEST(a_token_ends_with_its_ttl),
        STACK_TEST(an_agent_sends_to_anyone_but_acts_only_as_its_addresses),
        STACK_TEST(every_call_on_a_turn_needs_its_queue),
        STACK_TEST(viewers_and_admins_read_but_do_no_agents_work),
        STACK_TEST(another_workspaces_ids_and_receipts_do_not_exist),
        STACK_TEST(the_same_names_in_two_workspaces_are_strangers),
        STACK_TEST(a_workspace_is_made_and_changed_by_one_call),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
