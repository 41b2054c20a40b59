/* Which of a program's text is new, when it is run again. */
#include <stdio.h>
#include <string.h>

#include "cli/runner/retrace.h"
#include "support/scratch.h"
#include "support/unit.h"

/* In `run`, a | is a recorded step. The text comes in pieces of up to `cut` bytes. */
static const char *fresh_of(const char *kept, const char *run, size_t cut)
{
    struct retrace retrace = {0};
    retrace_keep_text(&retrace, bytes_of(kept), true);
    while (*run) {
        const size_t length = strcspn(run, "|"), size = length < cut ? length : cut;
        if (size == 0)
            retrace_pass(&retrace, !strchr(run + 1, '|'));
        retrace_add_text(&retrace, (struct bytes){run, size});
        run += size > 0 ? size : 1;
    }
    retrace_leave(&retrace, true);
    const char *fresh = scratch_copy(buffer_bytes(&retrace.fresh));
    retrace_free(&retrace);
    return fresh;
}

static void each_kind_of_rerun_adds_only_what_is_new(UNIT_STATE)
{
    static const char *const cases[][3] = {
        {"a\nb", "a\n|b|c\na\n", "c\na\n"},
        {"x\nx\nx", "x\nx\nx|x\n", "x\n"},
        {"t=1\nA: ", "t=22\n|A: |A: done\n", "A: done\n"}, /* a time */
        {"n=12", "n=1| done\n", " done\n"},
        {"n=1 ", "n=2 |n=1 \n", "n=1 \n"},
        {"t=1 x\nB: ", "t=2 |x\nB: |y", "y"},
        {"a: 1\n", "|b: 2\n|a: 1\n", "b: 2\n"}, /* background jobs in another order */
        {"a\nb\n", "|a\nb\nc\n", "c\n"},        /* a filter that lags */
        {"a\n", "new\na\n|b\n", "new\nb\n"},    /* a deploy */
        {"a\nbye\n", "a\n|by now\n", "by now\n"},
        {"gone\n", "new\n", "new\n"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        for (size_t cut = 1; cut < 10; cut++)
            assert_string_equal(fresh_of(cases[i][0], cases[i][1], cut), cases[i][2]);
    }
}

/* Every short text of three characters, with any start kept, and the last step anywhere.
 */
static void a_program_that_always_writes_the_same_is_exact(UNIT_STATE)
{
    enum {
        LENGTH = 6
    };

    for (int number = 0; number < 3 * 3 * 3 * 3 * 3 * 3; number++) {
        char text[LENGTH + 1] = "";
        for (int i = 0, rest = number; i < LENGTH; i++, rest /= 3)
            text[i] = "ab\n"[rest % 3];
        for (int kept = 0; kept <= LENGTH; kept++) {
            for (int last = 0; last <= LENGTH; last++) {
                const int first = number % (last + 1);
                char start[LENGTH + 1], run[2 * LENGTH];
                snprintf(start, sizeof start, "%.*s", kept, text);
                snprintf(run, sizeof run, "%.*s|%.*s|%s", first, text, last - first, text + first,
                         text + last);
                assert_string_equal(fresh_of(start, run, 1 + (size_t)number % 4), text + kept);
            }
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kind_of_rerun_adds_only_what_is_new),
        cmocka_unit_test(a_program_that_always_writes_the_same_is_exact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
