/* Runs stores.mjs again on PostgreSQL: with each release's SQLite store moved there by `restante
 * migrate`, and with the database that the release itself wrote. */
#include <glob.h>
#include <stdio.h>
#include <unistd.h>

#include "support/cli.h"
#include "support/database.h"
#include "support/files.h"

enum {
    SKIPPED = 77
};

static void the_store_of_each_release_moves_whole(UNIT_STATE)
{
    const char *clock = scratch_text("%s/clock", files_temp_folder());
    files_write(clock, "");
    assert_int_equal(truncate(clock, sizeof(int64_t)), 0);
    const struct database *database = database_start((struct database_plan){.clock_file = clock});
    glob_t releases;
    assert_int_equal(glob(files_source("tests/release/compat/releases/*"), 0, NULL, &releases), 0);
    const char *urls = "";
    for (size_t i = 0; i < 2 * releases.gl_pathc; i++)
        urls = scratch_text("%s %s", database_create(database), urls);
    globfree(&releases);

    const struct process_outcome outcome = process_run((struct process_plan){
        STRINGS(files_source("tests/support/node.sh"),
                files_source("tests/release/compat/stores.mjs")),
        .environment = STRINGS(scratch_text("RESTANTE_BUILD=%s", files_built("")),
                               scratch_text("TEST_DATABASES=%s", urls),
                               scratch_text("TEST_DATABASE_CLOCK=%s", clock))});
    fputs(outcome.out, stderr);
    if (outcome.status == SKIPPED)
        skip();
    assert_contains(assert_exit(outcome, 0), "opens whole on PostgreSQL");
    assert_contains(outcome.out, "the PostgreSQL store of");
}

int main(void)
{
    const struct CMUnitTest tests[] = {STACK_TEST(the_store_of_each_release_moves_whole)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
