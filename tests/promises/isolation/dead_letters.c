/* Purging large dead letters. */
#include "promises/isolation/bystander.h"
#include "support/sql.h"

enum {
    LETTERS = 40
};

static void bury_large_messages(struct caller agent)
{
    const char *text = scratch_repeat("x", (1 << 20) - 2);
    for (int i = 0; i < LETTERS; i++) {
        api_send(agent, "task:1", "'%s'", text);
        const char *delivery = api_receive_one(agent, "task:1");
        assert_status(api_lease(agent, delivery, "fail", "{'error':'no','retry':false}"), 200);
    }
}

static void purging_large_dead_letters_spares_the_bystander(UNIT_STATE)
{
    const struct stack *stack = stack_start(NULL);
    bury_large_messages(stack->agent);
    struct bystander *bystander = bystander_start(stack);
    assert_reply(http_delete(stack->admin, "/administration/coordinator/dead-letters?source=all"),
                 200, "%d", LETTERS);
    bystander_finish(bystander);
    assert_int_equal(sql_int(stack, "SELECT count(*) FROM payloads WHERE length(body) > 1"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BYSTANDER_TEST(purging_large_dead_letters_spares_the_bystander),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
