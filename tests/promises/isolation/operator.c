/* Quotas, erasing and compacting, as an operator does them at a shell. */
#include <sys/stat.h>

#include "promises/isolation/bystander.h"
#include "support/cli.h"
#include "support/sql.h"

enum {
    MEBIBYTE = 1 << 20
};

static const char *store_of(const struct stack *stack)
{
    return scratch_text("%s/restante.db", stack->dir);
}

static int64_t file_size(const struct stack *stack)
{
    struct stat file;
    assert_int_equal(stat(store_of(stack), &file), 0);
    return file.st_size;
}

static void send_large(struct caller agent, int count)
{
    const char *text = scratch_repeat("x", MEBIBYTE - 2);
    for (int i = 0; i < count; i++)
        api_send(agent, "junk:1", "'%s'", text);
}

static void a_quota_is_set_as_people_write_sizes(UNIT_STATE)
{
    const struct stack *stack = stack_shared(NULL);
    const struct caller admin = stack->admin;
    CLI(admin, "workspace", "create", "lab", "--retention-days", "90", "--max-bytes", "2G");
    assert_contains(CLI(admin, "workspace", "list"), "2.0 GiB");
    assert_json(CLI(admin, "workspace", "set", "lab", "--max-bytes", " 1.5 mib", "--json"),
                "{'maxBytes':1572864,'messageRetentionDays':90}");
    assert_json(CLI(admin, "workspace", "set", "lab", "--retention-days", "7", "--json"),
                "{'maxBytes':1572864,'messageRetentionDays':7}");
    assert_json(
        CLI(admin, "workspace", "set", "lab", "--max-bytes=5MB", "--default-retention", "--json"),
        "{'maxBytes':5000000,'messageRetentionDays':null}");
    assert_true(api_metric(stack, "restante_workspace_quota_bytes{workspace=\"lab\"}") == 5e6);
    for (const char *const *bad = STRINGS("-1", "1,5G", "0.1", "lots", "9999T"); *bad; bad++)
        assert_exit_saying(CLI_RUN(admin, "workspace", "set", "lab", "--max-bytes", *bad), 2,
                           "takes a size");
}

static void erasing_and_deleting_ask_first(UNIT_STATE)
{
    const struct stack *stack = stack_shared(NULL);
    const struct caller admin = stack->admin, agent = api_workspace(stack);
    const char *name = agent.workspace;
    api_mail(agent, "'to':'a+b','from':'x','payload':1");
    api_mail(agent, "'to':'c','from':'x','payload':1");
    CLI(admin, "workspace", "set", name, "--max-bytes", "1K");
    assert_exit_saying(CLI_RUN(agent, "send", "c", "hello", "--retry", "0"), 6,
                       "restante workspace set");

    assert_exit_saying(CLI_RUN(admin, "workspace", "erase", name, "--yes"), 2, "say which mail");
    assert_exit_saying(CLI_RUN(admin, "workspace", "erase", name, "--from", "x"), 2, "--yes");
    assert_exit(CLI_RUN(admin, "workspace", "erase", "none", "--ended", "--yes"), 4);
    assert_string_equal(CLI(admin, "workspace", "erase", name, "--ended", "--yes"), "0 erased");
    assert_string_equal(CLI(admin, "workspace", "erase", name, "--prefix", "a+", "--yes"),
                        "1 erased");
    assert_json(CLI(admin, "workspace", "erase", name, "--unfinished", "--yes", "--json"),
                "{'erased':1}");

    assert_exit_saying(CLI_RUN(admin, "workspace", "delete", name), 2, "--yes");
    assert_exit(CLI_RUN(admin, "workspace", "delete", "default", "--yes"), 2);
    CLI(admin, "workspace", "delete", name, "--yes");
    assert_exit(CLI_RUN(admin, "workspace", "delete", name, "--yes"), 4);
    assert_exit(CLI_RUN(agent, "whoami"), 3);

    const struct caller other = api_workspace(stack);
    assert_status(http_delete(admin, "/administration/workspaces/%s", other.workspace), 204);
    assert_status(http_get(other, "/v1/whoami"), 401);
}

static void compacting_beside_the_service_shrinks_the_file_and_loses_nothing(UNIT_STATE)
{
    const struct stack *stack = stack_start(NULL);
    const char *kept = api_send(stack->agent, "task:1", "'kept'");
    send_large(stack->agent, 24);
    CLI(stack->admin, "workspace", "erase", "default", "--prefix", "junk:", "--yes");
    assert_true(api_metric(stack, "restante_store_free_bytes") > 20 * MEBIBYTE);
    struct bystander *bystander = bystander_start(stack);

    const char *report = CLI(stack->admin, "compact", "--db", store_of(stack), "--json");
    assert_true(json_int(report, "bytesBefore") > 20 * MEBIBYTE);
    assert_true(file_size(stack) < MEBIBYTE);
    bystander_finish(bystander);
    assert_json(api_item(stack->agent, kept), "{'payload':'kept'}");
    CLI(stack->admin, "check", "--db", store_of(stack));
}

static void a_reader_puts_off_the_shrinking_and_keeps_its_view(UNIT_STATE)
{
    const struct stack *stack = stack_start(STRINGS("sweep.interval-seconds=0.2"));
    send_large(stack->agent, 4);
    api_await_sweep(stack);
    CLI(stack->admin, "compact", "--db", store_of(stack));
    sqlite3 *reader = sql_open(stack);
    const char *read_all = "SELECT sum(instr(body, 'y')) FROM payloads";
    assert_int_equal(sqlite3_exec(reader, scratch_text("BEGIN; %s", read_all), NULL, NULL, NULL),
                     0);
    CLI(stack->admin, "workspace", "erase", "default", "--prefix", "junk:", "--yes");

    assert_exit_saying(CLI_RUN(stack->admin, "compact", "--db", store_of(stack)), 0,
                       "another process is reading");
    assert_true(file_size(stack) > 4 * MEBIBYTE);
    assert_int_equal(sqlite3_exec(reader, read_all, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(reader);
    WAIT_UNTIL(file_size(stack) < MEBIBYTE);
}

static void much_data_is_compacted_only_with_the_service_stopped_or_by_force(UNIT_STATE)
{
    struct stack *stack = stack_start(STRINGS("mailbox.max-queued=100"));
    send_large(stack->agent, 65);
    assert_exit_saying(CLI_RUN(stack->admin, "compact", "--db", store_of(stack)), 5, "--force");
    stack_crash(stack);
    WAIT_UNTIL(CLI_RUN(stack->admin, "compact", "--db", store_of(stack)).status == 0);
    stack_resume(stack);
    assert_json(api_mailbox(stack->agent, "junk:1"), "{'queued':65}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(a_quota_is_set_as_people_write_sizes),
        STACK_TEST(erasing_and_deleting_ask_first),
        BYSTANDER_TEST(compacting_beside_the_service_shrinks_the_file_and_loses_nothing),
        STACK_TEST(a_reader_puts_off_the_shrinking_and_keeps_its_view),
        STACK_TEST(much_data_is_compacted_only_with_the_service_stopped_or_by_force),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
