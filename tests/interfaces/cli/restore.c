/* `restante restore`, and reading a backup wherever and however old it is. */
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/cli.h"
#include "support/files.h"
#include "support/sql.h"
#include "support/sse.h"

enum {
    OTHER_USER = 54321
};

static const struct caller nobody = {0};

#define RESTORE(stack, backup) CLI_RUN(nobody, "restore", backup, "--db", store_of(stack))
#define SHELL(...) assert_exit(process_run(cli_script(nobody, scratch_text(__VA_ARGS__))), 0)

static const char *store_of(const struct stack *stack)
{
    return scratch_text("%s/restante.db", stack->dir);
}

static const char *backup_of(const struct stack *stack)
{
    const struct stack copy = {.dir = files_temp_folder()};
    CLI(nobody, "backup", "--db", store_of(stack), store_of(&copy));
    return store_of(&copy);
}

/* The name and the digest of every file. */
static const char *contents(const char *folder)
{
    return SHELL("cd '%s'; find . -maxdepth 1 -type f | sort | xargs sha256sum", folder);
}

/* A crashed stack's main file and log, in a folder whose name needs escaping. */
static struct stack wreck(void)
{
    struct stack *stack = stack_start(NULL);
    api_send(stack->agent, "only-in-the-log", "1");
    stack_crash(stack);
    const struct stack copy = {.dir = scratch_text("%s/a ?#%%41", files_temp_folder())};
    SHELL("mkdir '%s'; cp %s{,-wal} '%s'", copy.dir, store_of(stack), copy.dir);
    return copy;
}

static struct stack of_format_1(void)
{
    const struct stack old = {.dir = files_temp_folder()};
    SHELL("cp '%s' '%s'", files_source("tests/promises/proof/fixtures/format-1.db"),
          store_of(&old));
    return old;
}

static int64_t in_backup(const struct stack *stack, const char *query)
{
    const struct stack copy = {.dir = files_temp_folder()};
    CLI(nobody, "backup", "--db", store_of(stack), store_of(&copy));
    return sql_int(&copy, "%s", query);
}

#define HAS_THE_LOG "SELECT count(*) FROM lanes WHERE name = 'only-in-the-log'"

static void check_and_backup_read_a_copied_log_and_leave_it_as_it_is(UNIT_STATE)
{
    const struct stack copy = wreck();
    const char *before = contents(copy.dir);
    CLI(nobody, "check", "--db", store_of(&copy));
    assert_string_equal(contents(copy.dir), before);
    assert_int_equal(in_backup(&copy, HAS_THE_LOG), 1);
    assert_string_equal(contents(copy.dir), before);

    sql_run(&copy, "UPDATE lanes SET queued = 7");
    before = contents(copy.dir);
    assert_contains(assert_exit(CLI_RUN(nobody, "check", "--db", store_of(&copy)), 1), "counts 7");
    assert_string_equal(contents(copy.dir), before);
}

/* Root gives up its right to write everywhere, and then meets the modes as any user does. */
static void check_works_where_nothing_can_be_written(UNIT_STATE)
{
    const struct stack with_log = wreck(), old = of_format_1();
    const char *user = geteuid() == 0 ? "setpriv --bounding-set=-dac_override" : "";
    for (const char *const *path =
             STRINGS(backup_of(&with_log), store_of(&with_log), store_of(&old));
         *path; path++)
        assert_contains(SHELL("folder=$(dirname '%s'); chmod -R a-w \"$folder\"\n"
                              "trap 'chmod -R u+w \"$folder\"' EXIT\n"
                              "if %s touch \"$folder/new\"; then exit 1; fi\n"
                              "%s restante check --db '%s'",
                              *path, user, user, *path),
                        "is sound");
}

static void an_earlier_format_is_checked_backed_up_and_restored(UNIT_STATE)
{
    const struct stack old = of_format_1(), restored = {.dir = files_temp_folder()};
    const char *before = contents(old.dir);
    CLI(nobody, "check", "--db", store_of(&old));
    assert_int_equal(in_backup(&old, "PRAGMA user_version"), 1);
    assert_exit(RESTORE(&restored, store_of(&old)), 0);
    assert_string_equal(contents(old.dir), before);
    CLI(nobody, "check", "--db", store_of(&restored));
    assert_int_equal(sql_int(&restored, "SELECT count(*) FROM items"),
                     sql_int(&old, "SELECT count(*) FROM items"));

    sql_run(&old, "UPDATE queues SET depth = 77");
    assert_contains(assert_exit(CLI_RUN(nobody, "check", "--db", store_of(&old)), 1), "counts 77");
}

static const char *ask(struct caller agent, const char *text)
{
    return api_mail(agent, "'to':'human:oncall','kind':'question','payload':'%s'", text);
}

static void an_answer_to_a_lost_question_reaches_no_new_one(UNIT_STATE)
{
    struct stack *stack = stack_start(NULL);
    const struct caller agent = stack->agent;
    const char *saved = ask(agent, "May I start?"), *backup = backup_of(stack);
    const char *lost = ask(agent, "May I tidy the logs?");
    stack_crash(stack);
    assert_exit(RESTORE(stack, backup), 0);
    stack_resume(stack);

    const char *fresh = ask(agent, "May I drop the database?");
    assert_exit(CLI_RUN(agent, "answer", lost, "yes"), 4);
    assert_json(api_item(agent, fresh), "{'gate':'open'}");
    CLI(agent, "answer", saved, "go on");
    CLI(agent, "answer", fresh, "no");
    assert_string_equal(CLI(agent, "wait", fresh), "no");
    CLI(nobody, "check", "--db", store_of(stack));
}

enum {
    MESSAGE,
    TURN,
    DEAD_LETTER,
    TOKEN,
    EVENT,
    KINDS
};

struct numbers {
    int64_t of[KINDS];
};

static int64_t number_of(const char *id)
{
    return strtoll(strchr(id, '-') + 1, NULL, 10);
}

static struct numbers give_out_numbers(const struct stack *stack)
{
    const struct caller agent = stack->agent;
    struct numbers given;
    struct sse view = sse_open(agent, "/v1/view/events", NULL);
    given.of[MESSAGE] = number_of(api_send(agent, "a", "1"));
    given.of[TURN] = number_of(api_submit(agent, "c", "1"));
    api_lease(agent, api_claim_one(agent, "default"), "fail", "{'error':'no','retry':false}");
    given.of[DEAD_LETTER] =
        number_of(json_text(CLI(stack->admin, "dead-letters", "list", "--json"), "0.id"));
    given.of[TOKEN] = number_of(json_text(CLI(api_workspace(stack), "whoami", "--json"), "id"));
    given.of[EVENT] = json_int(sse_await(&view, "turn.dead").data, "seq");
    http_abandon(view.call);
    return given;
}

static void no_number_is_used_again_whatever_is_left_of_the_store(UNIT_STATE)
{
    struct stack *stack = stack_start(NULL);
    const char *backup = backup_of(stack);
    struct numbers last = give_out_numbers(stack);
    for (const char *const *loss = STRINGS("rm restante.db*", "rm restante.db", ">restante.db",
                                           "yes | head -c 99999 >restante.db || true", "true");
         *loss; loss++) {
        stack_crash(stack);
        SHELL("cd '%s'; %s", stack->dir, *loss);
        assert_exit(RESTORE(stack, backup), 0);
        stack_resume(stack);
        const struct numbers next = give_out_numbers(stack);
        for (int kind = 0; kind < KINDS; kind++)
            assert_in_range(next.of[kind], last.of[TURN] + 100, INT64_C(1) << 53);
        last = next;
        CLI(nobody, "check", "--db", store_of(stack));
    }
    stack_halt(stack);
    assert_exit(RESTORE(stack, store_of(stack)), 0);
    CLI(nobody, "check", "--db", store_of(stack));
}

/* Through a link, since LD_PRELOAD splits at spaces, which the build folder's name may have. */
static struct process_outcome restore_with(const char *preload, const char *setting,
                                           const struct stack *stack, const char *backup)
{
    return process_run(cli_script(
        nobody, scratch_text("ln -s '%s' preload.so; ASAN_OPTIONS=verify_asan_link_order=0 %s "
                             "LD_PRELOAD=./preload.so exec restante restore '%s' --db '%s'",
                             files_built(preload), setting, backup, store_of(stack))));
}

static struct process_outcome restore_with_clock(int64_t shift, const struct stack *stack,
                                                 const char *backup)
{
    const char *path = scratch_text("%s/clock", files_temp_folder());
    const int file = creat(path, 0600);
    assert_int_equal(write(file, &shift, sizeof shift), sizeof shift);
    close(file);
    return restore_with("tests/support/clock_shift.so", scratch_text("CLOCK_SHIFT_FILE=%s", path),
                        stack, backup);
}

#define LAST_ITEM "SELECT value FROM counters WHERE name = 'last_item'"

static void a_wrong_clock_is_named_and_takes_no_number_back(UNIT_STATE)
{
    struct stack *stack = stack_start(NULL);
    api_send(stack->agent, "a", "1");
    WAIT_UNTIL(sql_run(stack, "SELECT value FROM counters WHERE name = 'last_sweep_at'"));
    const char *backup = backup_of(stack);
    stack_halt(stack);
    assert_exit(RESTORE(stack, backup), 0);
    const int64_t first = sql_int(stack, LAST_ITEM);

    assert_exit_saying(restore_with_clock(-CLOCK_DAY, stack, backup), 0, "clock is earlier");
    assert_true(sql_int(stack, LAST_ITEM) > first);
    assert_exit_saying(restore_with_clock(CLOCK_DAY * 365 * 215, stack, backup), 1, "clock right?");
}

static void assert_gap_after(struct caller viewer, int64_t cursor)
{
    struct sse view = sse_open(viewer, "/v1/view/events",
                               STRINGS(scratch_text("Last-Event-ID: %" PRId64, cursor)));
    assert_string_equal(sse_next(&view).event, "system.ready");
    assert_string_equal(sse_next(&view).event, "system.gap");
    http_abandon(view.call);
}

static void a_viewer_with_any_old_cursor_is_told_of_the_gap(UNIT_STATE)
{
    struct stack *stack = stack_start(STRINGS("sweep.interval-seconds=0.2"));
    const struct caller agent = stack->agent, other = api_workspace(stack);
    api_send(agent, "saved", "1");
    const char *backup = backup_of(stack);
    const int64_t newest = give_out_numbers(stack).of[EVENT];
    stack_halt(stack);
    assert_exit(RESTORE(stack, backup), 0);
    stack_resume(stack);

    const struct process tail = CLI_START(agent, "tail", "--after", "1", "--count", "1");
    WAIT_UNTIL(cli_file_has(tail.err_file, "events are missing"));
    const char *id = api_send(agent, "a", "1");
    assert_contains(assert_exit(process_finish(tail), 0), id);
    for (int64_t cursor = 0; cursor <= newest; cursor++) {
        assert_gap_after(agent, cursor);
        assert_gap_after(other, cursor);
    }
    assert_gap_after(api_workspace(stack), newest); /* as if a lost one were made again */

    /* The gap stays when the backup's own events are purged. */
    sql_run(stack, "UPDATE audit_events SET at = 1 WHERE seq <= %" PRId64, newest);
    WAIT_UNTIL(sql_int(stack, "SELECT min(seq) FROM audit_events") > newest);
    assert_gap_after(agent, newest);
}

static void a_restore_refuses_a_store_in_use(UNIT_STATE)
{
    struct stack *stack = stack_start(NULL);
    const char *backup = backup_of(stack), *id = api_send(stack->agent, "a", "1");
    assert_exit_saying(RESTORE(stack, backup), 5, "in use by `restante serve`");
    assert_string_equal(api_state(stack->agent, id), "queued");

    stack_halt(stack);
    sqlite3 *db = sql_open(stack);
    assert_int_equal(sqlite3_exec(db, "SELECT count(*) FROM items", NULL, NULL, NULL), SQLITE_OK);
    assert_exit_saying(RESTORE(stack, backup), 5, "stop the service first");
    assert_int_equal(unlink(store_of(stack)), 0);
    assert_exit_saying(RESTORE(stack, backup), 5, "stop the service first");
    sqlite3_close(db);
}

static void a_restore_refuses_what_is_no_sound_backup(UNIT_STATE)
{
    const struct stack store = wreck(), damaged = of_format_1();
    const char *before = contents(store.dir), *letter = scratch_text("%s/letter", damaged.dir);
    assert_exit_saying(RESTORE(&store, letter), 4, "FILE names the backup");
    files_write(letter, "");
    assert_exit_saying(RESTORE(&store, letter), 1, "it is empty");
    files_write(letter, "This is a letter, and no database at all.");
    assert_exit_saying(RESTORE(&store, letter), 1, "not a database");
    sql_run(&damaged, "UPDATE queues SET depth = 77");
    assert_exit_saying(RESTORE(&store, store_of(&damaged)), 1, "counts 77");
    assert_string_equal(contents(store.dir), before);
    CLI(nobody, "restore", store_of(&damaged), "--db", store_of(&store), "--force");
}

static void a_restore_keeps_the_owner_the_mode_and_what_it_replaces(UNIT_STATE)
{
    const struct stack store = wreck(), old = of_format_1();
    const unsigned owner = geteuid() == 0 ? OTHER_USER : geteuid();
    SHELL("cd '%s'; chmod 640 *; chmod 711 .. ../..; chown -R %u .", store.dir, owner);
    assert_exit_saying(RESTORE(&store, store_of(&old)), 0, "is kept as");
    assert_string_equal(
        SHELL("cd '%s'; stat -c '%%u %%a %%n' * | sed 's/-[0-9]*$//'", store.dir),
        scratch_text("%u 640 restante.db\n%u 640 restante.db.replaced", owner, owner));
    assert_int_equal(in_backup(&store, HAS_THE_LOG), 0);
    SHELL("cd '%s'; mv restante.db.replaced-* restante.db", store.dir);
    assert_int_equal(in_backup(&store, HAS_THE_LOG), 1);
}

static void a_restore_that_is_killed_leaves_the_old_store_whole(UNIT_STATE)
{
    const struct stack store = wreck(), old = of_format_1();
    int kills = 0;
    for (int write = 1;; write += 7, kills++) {
        const struct process_outcome outcome =
            restore_with("tests/support/crash_at.so", scratch_text("CRASH_AT=%d", write), &store,
                         store_of(&old));
        CLI(nobody, "check", "--db", store_of(&store));
        assert_int_equal(in_backup(&store, HAS_THE_LOG), outcome.status != 0);
        if (outcome.status == 0)
            break;
        assert_exit(outcome, 128 + SIGKILL);
    }
    assert_true(kills > 10);
    assert_lacks(contents(store.dir), "restoring");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(check_and_backup_read_a_copied_log_and_leave_it_as_it_is),
        STACK_TEST(check_works_where_nothing_can_be_written),
        STACK_TEST(an_earlier_format_is_checked_backed_up_and_restored),
        STACK_TEST(an_answer_to_a_lost_question_reaches_no_new_one),
        STACK_TEST(no_number_is_used_again_whatever_is_left_of_the_store),
        STACK_TEST(a_wrong_clock_is_named_and_takes_no_number_back),
        STACK_TEST(a_viewer_with_any_old_cursor_is_told_of_the_gap),
        STACK_TEST(a_restore_refuses_a_store_in_use),
        STACK_TEST(a_restore_refuses_what_is_no_sound_backup),
        STACK_TEST(a_restore_keeps_the_owner_the_mode_and_what_it_replaces),
        STACK_TEST(a_restore_that_is_killed_leaves_the_old_store_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
