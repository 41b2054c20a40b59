/* `./dev demo` runs to its end, and the lines that it prints work as pasted. */
#include <signal.h>
#include <string.h>

#include "support/files.h"
#include "support/stack.h"

static bool serves_or_has_ended(struct process demo)
{
    const char *out = files_read("%s", demo.out_file);
    return (out && strstr(out, "until Ctrl-C")) || !process_alive(demo.pid);
}

static void paste_the_examples(const char *out)
{
    const char *const *replies =
        STRINGS("{\"state\":\"queued\"}", "{\"messages\":[{\"payload\":\"hello\"}]}",
                "{\"connected\":true}");
    for (; *replies; replies++) {
        assert_contains(out, "\ncurl ");
        out = strstr(out, "\ncurl ") + 1;
        const char *line = scratch_copy((struct bytes){out, strcspn(out, "\n")});
        const struct process_plan shell = {STRINGS("sh", "-c", line),
                                           .environment = STRINGS("no_proxy=*")};
        assert_json(process_run(shell).out, "%s", *replies);
    }
}

static void the_demo_works_twice_in_one_folder(UNIT_STATE)
{
    const char *dir = scratch_text("%s/Ada's demo", files_temp_folder());
    for (int run = 0; run < 2; run++) {
        const struct process demo = process_start((struct process_plan){
            .arguments =
                STRINGS(files_source("tests/demo.sh"), files_built("restante"), "--dir", dir,
                        "--port", "0", "--set", "coordinator.retry-backoff-seconds=0")});
        WAIT_UNTIL(serves_or_has_ended(demo));
        const char *out = files_read("%s", demo.out_file);
        assert_contains(scratch_text("%s%s", files_read("%s", demo.err_file), out), "until Ctrl-C");
        assert_contains(out, "\"payload\":{\"commit\":\"4f2a9c1\"}");
        assert_contains(out, "\"state\":\"dead\"");
        assert_contains(out, "\"state\":\"completed\"");
        assert_contains(out, "\nI can look up orders, and refund them if a manager agrees.");
        assert_contains(out, "kill -9");
        assert_contains(out, "\nThat order cost 80 euros, so I have to ask. \nI have refunded it, "
                             "and your receipt is R-1. The money");
        assert_contains(out, "\nconfirm  step  2 ");
        assert_contains(out, "refunds made: 1\n");
        paste_the_examples(out);

        kill(demo.pid, SIGTERM);
        assert_int_equal(process_finish(demo).status, 0);
        assert_null(files_read("%s/url", dir));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(the_demo_works_twice_in_one_folder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
