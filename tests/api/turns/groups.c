/* Groups take turns. */
#include "support/api.h"

static struct stack *shared(void)
{
    return stack_shared(STRINGS(STACK_NO_FALLBACKS, "coordinator.retry-backoff-seconds=0"));
}

/* `group` may be NULL. */
static const char *body_of(const char *group)
{
    return group ? json_format("{'payload':1,'group':'%s'}", group) : json_format("{'payload':1}");
}

static const char *submit(struct caller agent, const char *conversation, const char *group)
{
    const char *path = scratch_text("/v1/conversations/%s/turns", conversation);
    return json_text(assert_status(http_post(agent, path, "%s", body_of(group)), 202), "id");
}

/* The conversations of a claim's turns. */
static const char *claimed(struct caller agent, int most)
{
    return json_column(api_claim(agent, "default", "{'max':%d}", most), "turns", "conversationId");
}

static void a_new_group_is_among_the_next_two_behind_400_conversations(UNIT_STATE)
{
    static const char *const pairs[][2] = {{"acme", "zenith"}, {NULL, "zenith"}, {"acme", NULL}};
    for (size_t i = 0; i < 3; i++) {
        const struct caller agent = api_workspace(shared());
        const char *calls = "";
        for (int n = 0; n < 400; n++)
            calls = json_format("%s%s{'method':'POST','path':'/v1/conversations/c%d/turns',"
                                "'body':%s}",
                                calls, n ? "," : "", n, body_of(pairs[i][0]));
        assert_status(http_post(agent, "/v1/batch", "{'calls':[%s]}", calls), 200);
        assert_string_equal(claimed(agent, 3), "c0 c1 c2");
        submit(agent, "new", pairs[i][1]);
        assert_string_equal(claimed(agent, 1), "c3");
        assert_string_equal(claimed(agent, 1), "new");
        assert_reply(http_get(agent, "/v1/queues/default"), 200, "{'depth':401}");
    }
}

static void groups_take_turns_within_one_claim_too(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    for (const char *const *name = STRINGS("a1", "a2", "a3", "a4"); *name; name++)
        submit(agent, *name, "Acme / Zürich");
    for (const char *const *name = STRINGS("n1", "n2", "n3"); *name; name++)
        submit(agent, *name, NULL);
    submit(agent, "b1", "b");
    submit(agent, "b2", "b");
    assert_json(api_claim_one(agent, "default"), "{'conversationId':'a1','group':'Acme / Zürich'}");
    assert_string_equal(claimed(agent, 20), "n1 b1 a2 n2 b2 a3 n3 a4");
}

static void with_no_group_the_conversation_ready_longest_goes_first(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    for (const char *const *name = STRINGS("a", "a", "b", "c", "b", "d"); *name; name++)
        submit(agent, *name, NULL);
    const char *first = api_claim_one(agent, "default"), *second = api_claim_one(agent, "default");
    assert_status(api_lease(agent, second, "release", "{}"), 200);
    submit(agent, "e", NULL);
    api_ack(agent, first);
    assert_string_equal(claimed(agent, 20), "c d b e a");
}

static void a_conversation_has_the_group_of_its_first_turn(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    assert_status(http_put(agent, "/v1/queues/default", "{'maxRunningPerGroup':1}"), 200);
    submit(agent, "other", "full");
    const char *head = submit(agent, "mixed", "full");
    submit(agent, "mixed", "free");
    assert_string_equal(claimed(agent, 5), "other");
    assert_status(http_delete(agent, "/v1/turns/%s", head), 204);
    assert_json(api_claim_one(agent, "default"), "{'conversationId':'mixed','group':'free'}");
}

static void a_client_cannot_leave_the_group_of_its_token(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    struct caller client = agent;
    client.token = json_text(
        http_post(agent, "/v1/tokens", "{'queue':'default','conversations':['c'],'group':'acme'}")
            .body,
        "token");
    assert_json(api_item(agent, submit(client, "c", NULL)), "{'group':'acme'}");
    submit(client, "c", "acme");
    for (const char *const *field =
             STRINGS("\"group\":\"other\"", "\"delaySeconds\":1", "\"replyTo\":\"task:a\"");
         *field; field++)
        assert_refused(http_post(client, "/v1/conversations/c/turns", "{'payload':1,%s}", *field),
                       403, "forbidden");
}

static void a_group_is_a_short_text_without_control_characters(UNIT_STATE)
{
    const struct caller agent = api_workspace(shared());
    submit(agent, "c", scratch_repeat("g", 512));
    for (const char *const *group = STRINGS("", "a\\nb", scratch_repeat("g", 513)); *group; group++)
        assert_refused(http_post(agent, "/v1/conversations/c/turns", "%s", body_of(*group)), 400,
                       "invalid_request");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(a_new_group_is_among_the_next_two_behind_400_conversations),
        STACK_TEST(groups_take_turns_within_one_claim_too),
        STACK_TEST(with_no_group_the_conversation_ready_longest_goes_first),
        STACK_TEST(a_conversation_has_the_group_of_its_first_turn),
        STACK_TEST(a_client_cannot_leave_the_group_of_its_token),
        STACK_TEST(a_group_is_a_short_text_without_control_characters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
