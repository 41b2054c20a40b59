/* One session's token fills a disk of 200 MiB, with the default settings. */
#include <fcntl.h>
#include <string.h>
#include <sys/mount.h>
#include <unistd.h>

#include "promises/isolation/bystander.h"
#include "support/cli.h"
#include "support/files.h"
#include "support/small_disk.h"
#include "support/sql.h"

#define MAIL "/administration/workspaces/default/messages"

enum {
    DISK_MEBIBYTES = 200,
    HELD_MESSAGES = 20, /* whose results would take all of the reserve */
};

static const char *large_text(void)
{
    return scratch_repeat("x", (1 << 20) - 2);
}

static struct caller new_session(const struct stack *stack)
{
    struct caller session = stack->agent;
    session.token = json_text(
        assert_status(http_post(stack->agent, "/v1/sessions", "{'name':'flood'}"), 201), "token");
    return session;
}

/* Returns how many were taken before the first refusal, which is `*refusal`. */
static int flood(struct caller sender, struct reply *refusal)
{
    const char *before = "{\"to\":\"junk:000\",\"payload\":\"";
    char *body = (char *)scratch_text("%s%s\"}", before, large_text());
    for (int sent = 0; sent < DISK_MEBIBYTES; sent++) {
        memcpy(strstr(body, "junk:") + strlen("junk:"), scratch_text("%03d", sent), 3);
        *refusal = http_send(sender,
                             (struct http_request){.path = "/v1/messages", .body = bytes_of(body)});
        if (refusal->status != 201)
            return sent;
    }
    unit_fail(UNIT_HERE, "nothing was refused");
}

static void a_quota_keeps_the_flood_from_the_bystander(const struct stack *stack)
{
    struct bystander *bystander = bystander_start(stack);
    const char *workspace = "/administration/workspaces/default";
    assert_status(http_put(stack->admin, workspace, "{'maxBytes':8000000}"), 200);
    struct reply refusal;
    assert_int_equal(flood(stack->agent, &refusal), 7);
    assert_refused(refusal, 429, "over_quota");
    assert_reply(http_delete(stack->admin, MAIL "?prefix=junk:"), 200, "{'erased':7}");
    assert_status(http_put(stack->admin, workspace, "{'maxBytes':0}"), 200);
    bystander_finish(bystander);
}

static void results_cannot_take_the_last_of_the_reserve(struct caller agent)
{
    const char *result = json_format("{'result':'%s'}", large_text());
    struct reply reply = {.status = 200};
    const char *delivery = NULL;
    int finished = -1;
    for (; reply.status == 200; finished++) {
        delivery = api_receive_one(agent, "task:1");
        reply = api_lease(agent, delivery, "ack", "%s", result);
    }
    assert_true(finished > 0);
    assert_refused(reply, 503, "disk_full");
    api_ack(agent, delivery);
}

static void compacting_leaves_room_before_the_file_shrinks(const struct stack *stack,
                                                           const char *store)
{
    sqlite3 *reader = sql_open(stack);
    assert_int_equal(sqlite3_exec(reader, "BEGIN; SELECT count(*) FROM items", NULL, NULL, NULL),
                     SQLITE_OK);
    assert_exit_saying(CLI_RUN(stack->admin, "compact", "--db", store), 0,
                       "another process is reading");
    api_send(stack->agent, "task:1", "1");
    sqlite3_close(reader);
}

static void the_reserve_holds_and_the_operator_recovers_with_no_restart(UNIT_STATE)
{
    const char *disk = files_temp_folder();
    if (!small_disk_mount(disk, DISK_MEBIBYTES))
        skip();
    struct stack *stack =
        stack_start_with((struct stack_plan){.dir = scratch_text("%s/served", disk)});
    a_quota_keeps_the_flood_from_the_bystander(stack);
    const struct caller other = api_workspace(stack), session = new_session(stack);
    for (int i = 0; i < HELD_MESSAGES; i++)
        api_send(other, "task:1", "1");
    const char *token = json_text(assert_status(http_get(session, "/v1/whoami"), 200), "id");

    struct reply refusal;
    int sent = flood(session, &refusal);
    assert_refused(refusal, 503, "disk_full");
    assert_true(sent > DISK_MEBIBYTES / 2);
    WAIT_UNTIL(api_metric(stack, "restante_refused_total{reason=\"disk_full\"}") == 1);
    while (
        http_post(session, "/v1/messages", "{'to':'junk:last','payload':'%050000d'}", 0).status ==
        201)
        sent++;
    assert_status(http_get(stack->nobody, "/readyz"), 200);
    api_send(other, "task:2", "'%s'", scratch_repeat("x", 100000));
    api_submit(api_workspace(stack), "chat", "1");
    results_cannot_take_the_last_of_the_reserve(other);
    assert_true(api_metric(stack, "restante_disk_full") == 1);

    assert_status(http_delete(stack->admin, "/administration/tokens/%s", token), 204);
    assert_status(http_put(stack->admin, "/administration/freeze", "{'frozen':true}"), 200);
    assert_reply(http_delete(stack->admin, MAIL "?from=session:flood"), 200, "{'erased':%d}", sent);
    assert_status(http_put(stack->admin, "/administration/freeze", "{'frozen':false}"), 200);
    assert_true(api_metric(stack, "restante_disk_full") == 0);

    struct bystander *bystander = bystander_start(stack);
    api_send(stack->agent, "task:1", "'%s'", large_text());
    assert_status(http_delete(stack->admin, "/administration/workspaces/%s", other.workspace), 204);
    bystander_finish(bystander);
    const char *store = scratch_text("%s/restante.db", stack->dir);
    compacting_leaves_room_before_the_file_shrinks(stack, store);
    WAIT_UNTIL(api_metric(stack, "restante_disk_free_bytes") > (DISK_MEBIBYTES << 20) * 0.75);
    CLI(stack->admin, "check", "--db", store);
    assert_lacks(stack_log(stack), "restarting it");
    stack_halt(stack);
    assert_int_equal(umount(disk), 0);
}

/* Receiving and releasing add only events, and no quota refuses them. */
static void small_writes_cannot_take_the_operators_last_room(UNIT_STATE)
{
    const char *disk = files_temp_folder();
    if (!small_disk_mount(disk, DISK_MEBIBYTES))
        skip();
    struct stack *stack =
        stack_start_with((struct stack_plan){.dir = scratch_text("%s/served", disk)});
    api_send(stack->agent, "task:1", "1");
    const int ballast =
        open(scratch_text("%s/ballast", disk), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    const off_t room = (off_t)api_metric(stack, "restante_disk_free_bytes");

    assert_int_equal(posix_fallocate(ballast, 0, room - (4 << 20)), 0);
    assert_status(api_lease(stack->agent, api_receive_one(stack->agent, "task:1"), "release", "{}"),
                  200);
    assert_int_equal(posix_fallocate(ballast, 0, room - (1 << 20)), 0);
    assert_refused(http_post(stack->agent, "/v1/mailboxes/task:1/receive", "{}"), 503, "disk_full");
    assert_reply(http_delete(stack->admin, MAIL "?prefix=task:"), 200, "{'erased':1}");
    close(ballast);
    stack_halt(stack);
    assert_int_equal(umount(disk), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BYSTANDER_TEST(the_reserve_holds_and_the_operator_recovers_with_no_restart),
        STACK_TEST(small_writes_cannot_take_the_operators_last_room),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
