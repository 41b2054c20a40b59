/* The served folder is on a small file system that really fills. The mount is private to this
 * program. Where the kernel allows it none, unwritable.c still covers ENOSPC. */
#include <fcntl.h>
#include <sys/mount.h>
#include <unistd.h>

#include "promises/drills/drill.h"
#include "support/files.h"
#include "support/small_disk.h"

static void fill(const char *path)
{
    static const char block[4096];
    const int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    while (write(file, block, sizeof block) > 0)
        continue;
    close(file);
}

/* Large, so that the room left inside the store's own files soon runs out. */
static struct reply send_large(const struct stack *stack, int number)
{
    return http_post(stack->agent, "/v1/messages",
                     "{'to':'task:1','idempotencyKey':'%d','payload':[%d,'%s']}", number, number,
                     scratch_repeat("x", 100000));
}

static void a_full_disk_loses_nothing_and_writes_return_with_the_space(UNIT_STATE)
{
    const char *disk = files_temp_folder();
    if (!small_disk_mount(disk, 16))
        skip();
    struct stack *stack = stack_start_with((struct stack_plan){
        .dir = scratch_text("%s/served", disk),
        .settings = STRINGS("mailbox.max-queued=1000", "metrics.interval-seconds=0.1",
                            "store.reserve-bytes=0")});
    stack_allow_log(stack, "store");
    stack_allow_log(stack, "No space left on device");
    drill_check_healthy(stack);
    struct feed_set feeds = feed_open_everywhere(stack, stack->agent);
    const char *first = json_text(assert_status(send_large(stack, 0), 201), "id");

    const char *ballast = scratch_text("%s/ballast", disk);
    int stored = 1;
    struct reply reply;
    for (fill(ballast); (reply = send_large(stack, stored)).status == 201; fill(ballast))
        assert_true(++stored < 160);
    assert_refused(reply, 503, "store_unavailable");
    drill_check_reads(stack, first);
    assert_reply(http_get(stack->agent, "/v1/mailboxes/task:1"), 200, "{'queued':%d}", stored);

    assert_int_equal(unlink(ballast), 0);
    drill_check_healthy(stack);
    feed_check_live(&feeds);
    assert_status(send_large(stack, stored), 201);
    for (int i = 0; i <= stored; i++)
        assert_int_equal(json_int(api_receive_one(stack->agent, "task:1"), "payload.0"), i);
    assert_lacks(stack_log(stack), "restarting it");
    stack_halt(stack);
    assert_int_equal(umount(disk), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(a_full_disk_loses_nothing_and_writes_return_with_the_space),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
