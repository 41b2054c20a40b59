/* After a sweep, what was erased is in neither the store's log nor its file. */
#include <stdio.h>
#include <string.h>

#include "support/api.h"
#include "support/sql.h"

#define DEAD_LETTERS "/administration/coordinator/dead-letters"

static struct stack *start(void)
{
    stack_skip_on_postgresql();
    return stack_start_with((struct stack_plan){
        .settings = STRINGS("sweep.interval-seconds=0.1", "coordinator.max-dead-letters=1",
                            "mailbox.max-queued=1000"),
        .movable_clock = true});
}

static bool file_holds(const char *path, const char *text)
{
    enum {
        ROOM = 16 << 20
    };
    static char content[ROOM];
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    const size_t size = fread(content, 1, ROOM, file);
    assert_int_equal(fclose(file), 0);
    assert_true(size < ROOM);
    return memmem(content, size, text, strlen(text)) != NULL;
}

static bool store_holds(const struct stack *stack, const char *text)
{
    return file_holds(scratch_text("%s/restante.db-wal", stack->dir), text) ||
           file_holds(scratch_text("%s/restante.db", stack->dir), text);
}

static void bury_turn(struct caller agent, const char *text)
{
    api_submit(agent, "chat", "'%s'", text);
    assert_status(
        api_lease(agent, api_claim_one(agent, "default"), "fail", "{'error':'x','retry':false}"),
        200);
}

static void a_discarded_or_evicted_payload_is_gone_even_during_a_freeze(UNIT_STATE)
{
    const struct stack *stack = start();
    bury_turn(stack->agent, "to be evicted");
    assert_true(store_holds(stack, "to be evicted"));
    bury_turn(stack->agent, scratch_repeat("to be discarded ", 2000));
    api_await_sweep(stack);
    assert_false(store_holds(stack, "to be evicted"));
    assert_true(store_holds(stack, "to be discarded"));

    assert_status(http_put(stack->admin, "/administration/freeze", "{'frozen':true}"), 200);
    assert_status(http_delete(stack->admin, DEAD_LETTERS), 200);
    api_await_sweep(stack);
    assert_false(store_holds(stack, "to be discarded"));
}

static void a_purged_payload_and_its_result_are_gone(UNIT_STATE)
{
    const struct stack *stack = start();
    api_send(stack->agent, "task:1", "'the payload to purge'");
    assert_status(api_lease(stack->agent, api_receive_one(stack->agent, "task:1"), "ack",
                            "{'result':'the result to purge'}"),
                  200);
    assert_true(store_holds(stack, "the result to purge"));
    stack_shift_clock(stack, 31 * CLOCK_DAY);
    api_await_sweep(stack);
    assert_false(store_holds(stack, "to purge"));
}

/* Deleting scattered rows makes SQLite move their neighbours from page to page. */
static void so_are_payloads_that_shared_their_pages_with_others(UNIT_STATE)
{
    const struct stack *stack = start();
    for (int batch = 0; batch < 4; batch++) {
        const char *list = "";
        for (int i = 0; i < 300; i++) {
            const int group = (i * 7 + i / 11) % 5;
            list = json_format("%s%s{'to':'task:%d','payload':'group %d.%s','ttlSeconds':%d}", list,
                               i ? "," : "", batch, group,
                               scratch_repeat("x", (size_t)(i * 37 % 300)), (group + 1) * 86400);
        }
        assert_status(http_post(stack->agent, "/v1/messages/batch", "{'messages':%s}",
                                scratch_text("[%s]", list)),
                      201);
    }
    assert_status(
        http_put(stack->admin, "/administration/workspaces/default", "{'messageRetentionDays':1}"),
        200);
    for (int day = 1; day <= 6; day++) {
        stack_shift_clock(stack, day * (CLOCK_DAY + CLOCK_HOUR));
        api_await_sweep(stack);
        for (int group = 0; group < 5; group++)
            assert_int_equal(store_holds(stack, scratch_text("group %d.", group)), group + 2 > day);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(a_discarded_or_evicted_payload_is_gone_even_during_a_freeze),
        STACK_TEST(a_purged_payload_and_its_result_are_gone),
        STACK_TEST(so_are_payloads_that_shared_their_pages_with_others),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
