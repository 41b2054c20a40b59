/* What an end user's token cannot do to its own turns or to other people's, under the defaults. */
#include <inttypes.h>

#include "support/api.h"
#include "support/sql.h"
#include "support/sse.h"

static struct stack *shared(void)
{
    return stack_shared(NULL);
}

static struct reply resume(struct caller caller, const char *id, const char *body)
{
    return http_post(caller, scratch_text("/v1/turns/%s/resume", id), "%s",
                     json_format("{%s}", body));
}

static const char yes[] = "\"payload\":\"yes\"";

/* Gives the id of a turn of the client's, which has been suspended with that body. */
static const char *suspended(struct caller agent, struct caller client, const char *conversation,
                             const char *body)
{
    const char *id =
        json_text(assert_status(api_turn(client, conversation, "'payload':1"), 202), "id");
    assert_status(api_lease(agent, api_claim_one(agent, "chat"), "suspend", "%s", body), 200);
    return id;
}

static const char *token_id(struct caller caller)
{
    return json_text(http_get(caller, "/v1/whoami").body, "id");
}

static void a_client_neither_sees_nor_ends_a_suspension_that_is_not_for_it(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared()), client = api_client(agent, "ann:");
    const char *const *kinds = STRINGS(
        json_format("{'prompt':'fraud 0.97','choices':['yes','fraud']}"),
        json_format("{'seconds':86400}"),
        json_format(
            "{'prompt':'fraud 0.97','choices':['fraud'],'to':'person:manager','seconds':86400}"),
        "{}");
    for (size_t i = 0; kinds[i]; i++) {
        const char *conversation = scratch_text("ann:%zu", i);
        const char *id = suspended(agent, client, conversation, kinds[i]);
        assert_status(api_turn(client, conversation, "'payload':2"), 202);
        for (const char *const *body = STRINGS(yes, "\"payload\":\"guess\"", ""); *body; body++) {
            const char *refusal = assert_refused(resume(client, id, *body), 403, "forbidden");
            assert_lacks(refusal, "fraud");
            assert_lacks(refusal, "msg-");
        }

        const char *turn = api_item(client, id);
        assert_string_equal(json_at(turn, "suspension"), "{\"number\":1}");
        assert_string_equal(json_at(turn, "waiting"), "{\"reason\":\"suspended\"}");
        const char *list = http_get(client, "/v1/conversations/%s/turns", conversation).body;
        assert_lacks(list, "fraud");
        assert_lacks(list, "until");
        struct sse output = sse_open(client, scratch_text("/v1/turns/%s/output", id), NULL);
        assert_string_equal(sse_await(&output, "suspended").data, "{\"number\":1}");
        assert_json(api_item(agent, id), "{'suspension':{'number':1,'forClient':null}}");
    }
}

static void the_handler_is_told_whose_token_went_on_with_it(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared()), client = api_client(agent, "ann:");
    const char *ask = json_format("{'prompt':'Sure?','choices':['yes'],'forClient':true}");
    const char *id = suspended(agent, client, "ann:1", ask);
    assert_json(api_item(client, id),
                "{'suspension':{'forClient':true,'prompt':'Sure?','choices':['yes']}}");
    assert_status(resume(client, id, yes), 200);
    const char *turn = api_claim_one(agent, "chat");
    assert_json(turn, "{'resumed':{'by':{'role':'client','tokenId':'%s'}}}", token_id(client));

    assert_refused(api_lease(agent, turn, "suspend", "{'prompt':1,'to':'boss','forClient':true}"),
                   400, "invalid_request");
    const char *asked =
        assert_status(api_lease(agent, turn, "suspend", "{'prompt':1,'to':'boss'}"), 200);
    const struct caller boss = api_token(shared(), agent, "'role':'viewer','answer':true");
    assert_status(http_post(boss,
                            scratch_text("/v1/messages/%s/answer", json_text(asked, "questionId")),
                            "{'payload':1}"),
                  200);
    turn = api_claim_one(agent, "chat");
    assert_json(turn, "{'resumed':{'by':{'role':'viewer','tokenId':'%s'}}}", token_id(boss));

    assert_status(api_lease(agent, turn, "suspend", "{}"), 200);
    assert_status(http_post(shared()->admin,
                            scratch_text("/administration/workspaces/%s/turns/%s/resume",
                                         agent.workspace, id),
                            "{}"),
                  200);
    turn = api_claim_one(agent, "chat");
    assert_json(turn, "{'resumed':{'by':{'role':'eddi-admin'}}}");

    assert_status(api_lease(agent, turn, "suspend", "{'seconds':0.001}"), 200);
    assert_json(api_claim_one(agent, "chat"), "{'resumed':{'reason':'timeout','by':null}}");
}

static void a_cancelled_turn_counts_while_it_holds_a_runner(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared()), client = api_client(agent, "ann:");
    assert_int_equal(api_submit_many(client, "ann:", 16, 16, "'ifBusy':'queue'"), 16);
    const struct json_items running = json_items(api_claim(agent, "chat", "{'max':64}"), "turns");
    for (size_t i = 0; i < running.count; i++)
        assert_status(http_delete(client, "/v1/turns/%s", json_text(running.at[i], "id")), 204);
    assert_refused(api_turn(client, "ann:new", "'payload':1"), 429, "over_capacity");

    /* This one needs no other runner than the one that its conversation holds. */
    const char *behind =
        json_text(assert_status(api_turn(client, "ann:3", "'payload':1"), 202), "id");
    assert_status(http_delete(client, "/v1/turns/%s", behind), 204);
    assert_refused(api_lease(agent, running.at[0], "ack", "{}"), 409, "cancelled");
    assert_status(api_turn(client, "ann:new", "'payload':1"), 202);
    assert_refused(api_turn(client, "ann:newer", "'payload':1"), 429, "over_capacity");
}

static const char for_good[] = "{\"error\":\"no\",\"retry\":false}";

static void a_flood_of_dead_turns_evicts_only_its_own(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    const struct caller bob = api_client(agent, "bob:");
    const char *const *others =
        STRINGS(json_text(api_turn(bob, "bob:1", "'payload':1").body, "id"),
                json_text(api_turn(bob, "bob:1", "'payload':2").body, "id"),
                json_text(api_turn(agent, "job", "'payload':3,'queue':'chat'").body, "id"));
    assert_int_equal(api_settle_all(agent, "chat", "fail", "%s", for_good), 3);
    for (int i = 0; i < 1024 / 16; i++) { /* with a new token each time, as after a reload */
        api_submit_many(api_client(agent, "ann:"), scratch_text("ann:%d-", i), 16, 16,
                        "'ifBusy':'queue'");
        assert_int_equal(api_settle_all(agent, "chat", "fail", "%s", for_good), 16);
    }
    assert_status(api_turn(api_client(agent, "eve:"), "eve:1", "'payload':1"), 202);
    api_settle_all(agent, "chat", "fail", "%s", for_good);

    for (; *others; others++)
        assert_non_null(json_at(api_item(agent, *others), "deadLetterId"));
    assert_reply(http_get(agent, "/v1/conversations/ann:0-0/turns"), 200,
                 "{'turns':[{'state':'dead','deadLetterId':null}]}");
    assert_reply(http_delete(shared()->admin,
                             "/administration/coordinator/dead-letters?workspace=%s",
                             agent.workspace),
                 200, "1000");
}

static int64_t bytes_in_use(const struct stack *stack)
{
    return sql_int(stack, "SELECT (page_count - freelist_count) * page_size FROM "
                          "pragma_page_count, pragma_freelist_count, pragma_page_size");
}

static void a_client_is_charged_for_its_keys_and_ids(UNIT_STATE)
{
    stack_skip_on_postgresql();
    const int64_t most = 2 << 20;
    const struct stack *stack =
        stack_start(STRINGS(scratch_text("client.max-bytes=%" PRId64, most)));
    const struct caller client = api_client(stack->agent, "ann:");
    const int64_t before = bytes_in_use(stack);
    const char *id = scratch_repeat("c", 490), *key = scratch_repeat("k", 256);
    for (int i = 0; api_submit_many(client, scratch_text("ann:%s%d-", id, i), 16, 16,
                                    "'idempotencyKey':'%s'", key) > 0;
         i++)
        api_settle_all(stack->agent, "chat", "ack", "{}");
    assert_refused(
        api_turn(client, scratch_text("ann:%s", id), "'payload':1,'idempotencyKey':'%s'", key), 429,
        "over_quota");

    const int64_t stored = bytes_in_use(stack) - before;
    print_message("%" PRId64 " bytes of pages for a quota of %" PRId64 "\n", stored, most);
    assert_in_range(stored, most / 2, most * 3 / 2);
    const char *shown = http_get(stack->admin, "/administration/workspaces").body;
    assert_in_range(json_int(shown, "workspaces.0.bytes"), most * 9 / 10, most * 11 / 10);
}

static void a_clients_keys_are_apart_from_the_backends_and_outlast_its_token(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared()), client = api_client(agent, "ann:");
    const char *own = json_text(
        assert_status(api_turn(client, "ann:1", "'payload':1,'idempotencyKey':'invoice'"), 202),
        "id");
    const char *backend = json_format("'payload':2,'idempotencyKey':'invoice','queue':'chat'");
    const char *other =
        json_text(assert_status(api_turn(agent, "ann:1", "%s", backend), 202), "id");
    assert_reply(api_turn(agent, "ann:1", "%s", backend), 200, "{'id':'%s'}", other);
    assert_reply(
        api_turn(api_client(agent, "ann:"), "ann:1", "'payload':1,'idempotencyKey':'invoice'"), 200,
        "{'id':'%s'}", own);

    const char *key = json_format("'idempotencyKey':'approval'");
    assert_status(api_lease(agent, api_claim_one(agent, "chat"), "suspend", "{'forClient':true}"),
                  200);
    assert_reply(resume(client, own, key), 200, "{'duplicate':false}");
    assert_status(api_lease(agent, api_claim_one(agent, "chat"), "suspend", "{}"), 200);
    assert_reply(resume(client, own, key), 200, "{'duplicate':true}");
    assert_reply(resume(agent, own, key), 200, "{'duplicate':false}");
    assert_json(api_claim_one(agent, "chat"), "{'resumed':{'by':{'role':'agent'}}}");
}

static void nobody_learns_of_a_queue_or_a_payload_that_is_not_theirs(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared()), client = api_client(agent, "ann:");
    const struct caller narrow = api_token(shared(), agent, "'role':'agent','queues':['chat']");
    assert_status(api_turn(agent, "ann:1", "'payload':'high','queue':'fraud','idempotencyKey':'k'"),
                  202);

    for (const struct caller *each = (const struct caller[]){client, narrow, {0}}; each->token;
         each++) {
        const struct reply right =
            api_turn(*each, "ann:1", "'payload':'high','queue':'chat','idempotencyKey':'k'");
        const struct reply wrong =
            api_turn(*each, "ann:1", "'payload':'low','queue':'chat','idempotencyKey':'k'");
        assert_in_range(right.status, 403, 409);
        assert_string_equal(right.body, wrong.body);
        assert_lacks(right.body, "fraud");
        assert_lacks(
            api_turn(*each, "ann:1", "'payload':1,'queue':'chat','ifBusy':'interrupt'").body,
            "fraud");
        assert_lacks(http_get(*each, "/v1/conversations/ann:1/turns").body, "fraud");
        assert_lacks(http_get(*each, "/v1/conversations/ann:1").body, "fraud");
        assert_lacks(http_delete(*each, "/v1/conversations/ann:1").body, "fraud");
    }
    assert_reply(http_get(client, "/v1/conversations/ann:1/turns"), 200, "{'turns':[]}");
    assert_contains(assert_refused(api_turn(agent, "ann:1", "'payload':1"), 409, "queue_mismatch"),
                    "fraud");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(a_client_neither_sees_nor_ends_a_suspension_that_is_not_for_it),
        STACK_TEST(the_handler_is_told_whose_token_went_on_with_it),
        STACK_TEST(a_cancelled_turn_counts_while_it_holds_a_runner),
        STACK_TEST(a_flood_of_dead_turns_evicts_only_its_own),
        STACK_TEST(a_client_is_charged_for_its_keys_and_ids),
        STACK_TEST(a_clients_keys_are_apart_from_the_backends_and_outlast_its_token),
        STACK_TEST(nobody_learns_of_a_queue_or_a_payload_that_is_not_theirs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
