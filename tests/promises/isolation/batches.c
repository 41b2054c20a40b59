/* Workspaces take turns at the write lock, and a long log stalls nobody. */
#include "base/memory.h"
#include "promises/isolation/bystander.h"
#include "support/sql.h"

enum {
    LARGE = (1 << 20) - 2,
    IN_A_BATCH = 7,
};

static struct http_request large_batch(void)
{
    const char *mail = json_format("{'to':'a','payload':'%s'}", scratch_repeat("x", LARGE));
    const char *body = scratch_text(
        "{\"messages\":[%s%s]}", scratch_repeat(scratch_text("%s,", mail), IN_A_BATCH - 1), mail);
    return (struct http_request){.path = "/v1/messages/batch", .body = bytes_of(body)};
}

static const struct stack *start(void)
{
    return stack_start(STRINGS("mailbox.max-queued=1000", "store.busy-seconds=60"));
}

static void many_large_batches_at_once_are_all_stored(UNIT_STATE)
{
    const struct stack *stack = start();
    const struct http_request request = large_batch();
    struct bystander *bystander = bystander_start(stack);
    struct http_call *calls[16];
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        calls[i] = http_start(stack->agent, request);
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        assert_status(http_finish(calls[i]), 201);
    bystander_finish(bystander);
    assert_int_equal(json_int(api_mailbox(stack->agent, "a"), "queued"),
                     COUNT_OF(calls) * IN_A_BATCH);
}

static void the_log_that_an_outside_reader_made_long_is_cut_back_once_it_leaves(UNIT_STATE)
{
    const struct stack *stack = start();
    const struct http_request request = large_batch();
    struct bystander *bystander = bystander_start(stack);
    sqlite3 *reader = sql_open(stack);
    assert_int_equal(sqlite3_exec(reader, "BEGIN; SELECT count(*) FROM items", NULL, NULL, NULL),
                     SQLITE_OK);
    for (int i = 0; i < 8; i++)
        assert_status(http_send(stack->agent, request), 201);
    assert_true(api_metric(stack, "restante_wal_bytes") > 56 << 20);

    sqlite3_close(reader);
    for (int i = 0; i < 2; i++) /* one of these takes the log past the point of a checkpoint */
        assert_status(http_send(stack->agent, request), 201);
    WAIT_UNTIL(api_metric(stack, "restante_wal_bytes") <= 32 << 20);
    bystander_finish(bystander);
    assert_string_equal(sql_run(stack, "PRAGMA integrity_check"), "ok");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BYSTANDER_TEST(many_large_batches_at_once_are_all_stored),
        BYSTANDER_TEST(the_log_that_an_outside_reader_made_long_is_cut_back_once_it_leaves),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
