/* The commands that open a store directly: token create --db, backup and check. */
#include <glob.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/result.h"
#include "support/api.h"
#include "support/files.h"
#include "support/sql.h"

enum {
    OTHER_USER = 54321,
    SENDERS = 4,
};

#define RESTANTE(...) \
    process_run((struct process_plan){.arguments = STRINGS(files_built("restante"), __VA_ARGS__)})

static const char *in(const char *folder, const char *name)
{
    return scratch_text("%s/%s", folder, name);
}

static const char *store_of(const struct stack *stack)
{
    return in(stack->dir, "restante.db");
}

static const char *succeeded(struct process_outcome outcome)
{
    if (outcome.status != 0)
        fail_msg("exit status %d: %s%s", outcome.status, outcome.out, outcome.err);
    return scratch_copy(bytes_trim(bytes_of(outcome.out)));
}

static void assert_failed(struct process_outcome outcome, enum result_exit status, const char *why)
{
    assert_contains(outcome.err, why);
    assert_int_equal(outcome.status, status);
}

/* Each file in the folder, as "name:owner:mode ". */
static const char *listing(const char *folder)
{
    glob_t found = {0};
    glob(in(folder, "*"), 0, NULL, &found);
    const char *text = "";
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct stat file;
        assert_int_equal(stat(found.gl_pathv[i], &file), 0);
        text = scratch_text("%s%s:%u:%o ", text, basename(found.gl_pathv[i]), file.st_uid,
                            file.st_mode & ALLPERMS);
    }
    globfree(&found);
    return text;
}

/* A folder whose store is a backup of the stack's. */
static struct stack copy_of(const struct stack *stack)
{
    const struct stack copy = {.dir = files_temp_folder()};
    succeeded(RESTANTE("backup", "--db", store_of(stack), store_of(&copy)));
    return copy;
}

static void a_token_made_in_a_live_store_works_at_once(UNIT_STATE)
{
    const struct stack *stack = stack_shared(NULL);
    struct caller caller = stack->nobody;
    caller.token = succeeded(RESTANTE("token", "create", "late", "--role", "agent", "--address",
                                      "task:*", "--ttl", "1h", "--db", store_of(stack)));
    const char *me = assert_reply(http_get(caller, "/v1/whoami"), 200,
                                  "{'name':'late','role':'agent','addresses':['task:*']}");
    assert_true(json_int(me, "expiresAt") > clock_wall());
}

static void the_first_token_makes_the_store_and_says_so(UNIT_STATE)
{
    const char *folder = files_temp_folder();
    const struct process_outcome made = RESTANTE("token", "create", "first", "--role", "eddi-admin",
                                                 "--db", in(folder, "restante.db"));
    assert_contains(made.err, "a new one was made");
    struct caller admin = stack_start_with((struct stack_plan){.dir = folder})->nobody;
    admin.token = succeeded(made);
    assert_status(http_get(admin, "/administration/coordinator/status"), 200);
}

static void root_leaves_every_file_with_the_owner_of_the_store(UNIT_STATE)
{
    if (geteuid() != 0)
        skip();
    const char *folder = files_temp_folder(), *store = in(folder, "restante.db");
    assert_int_equal(chown(folder, OTHER_USER, OTHER_USER), 0);
    assert_int_equal(chmod(in(folder, ".."), 0711), 0);

    succeeded(RESTANTE("token", "create", "first", "--role", "eddi-admin", "--db", store));
    assert_contains(listing(folder), scratch_text("restante.db:%d:600", OTHER_USER));
    assert_lacks(listing(folder), ":0:");

    /* As after a restore, the store is alone in its folder. */
    const char *backups = files_temp_folder();
    const char *const *const commands[] = {
        STRINGS(files_built("restante"), "backup", "--db", store, in(backups, "copy")),
        STRINGS(files_built("restante"), "check", "--db", store),
        STRINGS(files_built("restante"), "token", "create", "x", "--role", "agent", "--db", store),
    };
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        unlink(in(folder, "restante.db-turnstile"));
        unlink(in(folder, "restante.db-shm"));
        succeeded(process_run((struct process_plan){.arguments = commands[i]}));
        assert_lacks(listing(folder), ":0:");
    }
    assert_string_equal(listing(backups), "copy:0:600 ");
}

struct sender {
    struct caller caller;
    int number;
    atomic_int acknowledged;
    atomic_bool stop, refused;
    pthread_t thread;
};

/* Pair N is one transaction that sends to `left:SENDER:N` and to `right:SENDER:N`. */
static void *send_pairs(void *data)
{
    struct sender *sender = data;
    for (int pair = 1; !sender->stop && !sender->refused; pair++) {
        const char *name = scratch_text("%d:%d", sender->number, pair);
        const struct reply reply = http_post(
            sender->caller, "/v1/messages/batch",
            "{'messages':[{'to':'left:%s','payload':%d},{'to':'right:%s','payload':'%04000d'}]}",
            name, pair, name, pair);
        if (reply.status == 201)
            sender->acknowledged = pair;
        else
            sender->refused = true;
    }
    http_close_all();
    return NULL;
}

static void a_backup_under_load_restores_all_that_was_acknowledged(UNIT_STATE)
{
    const struct stack *live = stack_start(STRINGS("store.busy-seconds=30"));
    static struct sender senders[SENDERS];
    for (int i = 0; i < SENDERS; i++) {
        senders[i] = (struct sender){.caller = live->agent, .number = i};
        assert_int_equal(pthread_create(&senders[i].thread, NULL, send_pairs, &senders[i]), 0);
    }
    int before[SENDERS];
    for (int i = 0; i < SENDERS; i++)
        WAIT_UNTIL((before[i] = senders[i].acknowledged) >= 100);

    const struct stack copy = copy_of(live);
    succeeded(RESTANTE("check", "--db", store_of(live)));
    for (int i = 0; i < SENDERS; i++) {
        senders[i].stop = true;
        pthread_join(senders[i].thread, NULL);
        assert_false(senders[i].refused);
        assert_true(senders[i].acknowledged > before[i]);
    }

    assert_string_equal(listing(copy.dir), scratch_text("restante.db:%u:600 ", geteuid()));
    succeeded(RESTANTE("check", "--db", store_of(&copy)));
    const struct stack *restored = stack_start_with((struct stack_plan){.dir = copy.dir});
    struct caller agent = restored->nobody;
    agent.token = live->agent.token;
    const char *count = "(SELECT count(*) FROM lanes WHERE queued = 1 AND name LIKE";
    for (int i = 0; i < SENDERS; i++) {
        const int64_t pairs = sql_int(restored, "SELECT %s 'left:%d:%%')", count, i);
        assert_int_equal(sql_int(restored, "SELECT %s 'right:%d:%%')", count, i), pairs);
        assert_in_range(pairs, before[i], senders[i].acknowledged);
        assert_json(api_receive_one(agent, scratch_text("left:%d:%d", i, (int)pairs)),
                    "{'payload':%d}", (int)pairs);
    }
}

static void a_backup_replaces_only_an_earlier_backup(UNIT_STATE)
{
    const struct stack *stack = stack_shared(NULL);
    const char *store = store_of(stack);
    const struct stack copy = copy_of(stack);
    const char *notes = in(copy.dir, "notes");
    files_write(notes, "mine");

    assert_failed(RESTANTE("backup", "--db", store, notes), RESULT_EXIT_USAGE, "not an earlier");
    assert_string_equal(files_read("%s", notes), "mine");
    assert_failed(RESTANTE("backup", "--db", store, store), RESULT_EXIT_USAGE, "the store itself");
    assert_failed(RESTANTE("backup", "--db", store, copy.dir), RESULT_EXIT_USAGE, "is a folder");
    assert_failed(RESTANTE("backup", "--db", store_of(&copy), store), RESULT_EXIT_USAGE,
                  "has been in service");
    for (const char *const *part = STRINGS("-wal", "-shm", "-turnstile"); *part; part++)
        assert_failed(RESTANTE("backup", "--db", store, scratch_text("%s%s", store, *part)),
                      RESULT_EXIT_USAGE, "belongs to the store");

    api_send(stack->agent, "task:newer", "1");
    succeeded(RESTANTE("check", "--db", store_of(&copy)));
    succeeded(RESTANTE("backup", "--db", store, store_of(&copy)));
    assert_int_equal(sql_int(&copy, "SELECT queued FROM lanes WHERE name = 'task:newer'"), 1);

    sql_run(&copy, "DELETE FROM tokens");
    assert_failed(RESTANTE("backup", "--db", store, store_of(&copy)), RESULT_EXIT_USAGE,
                  "-wal file");
}

static void a_backup_that_runs_out_of_room_leaves_the_earlier_one(UNIT_STATE)
{
    const struct stack *stack = stack_shared(NULL);
    const struct stack copy = copy_of(stack);
    const char *rows = sql_dump(&copy, NULL), *files = listing(copy.dir);
    api_send(stack->agent, "task:unsaved", "1");

    const char *const *command = STRINGS("prlimit", "--fsize=65536", files_built("restante"),
                                         "backup", "--db", store_of(stack), store_of(&copy));
    assert_failed(process_run((struct process_plan){.arguments = command}), RESULT_EXIT_FAILED,
                  "cannot back up");
    assert_string_equal(listing(copy.dir), files);
    assert_string_equal(sql_dump(&copy, NULL), rows);
}

static void a_path_that_is_no_store_is_named_and_left_alone(UNIT_STATE)
{
    const char *folder = files_temp_folder();
    const char *absent = in(folder, "absent"), *text = in(folder, "text"), *to = in(folder, "copy");
    files_write(text, "This is a letter, and no database at all.");
    const char *files = listing(folder);

    assert_failed(RESTANTE("check", "--db", absent), RESULT_EXIT_NOT_FOUND, absent);
    assert_failed(RESTANTE("backup", "--db", absent, to), RESULT_EXIT_NOT_FOUND, absent);
    assert_failed(RESTANTE("check", "--db", folder), RESULT_EXIT_USAGE, "is not a file");
    assert_failed(RESTANTE("check", "--db", text), RESULT_EXIT_FAILED, "not a database");
    assert_failed(RESTANTE("backup", "--db", text, to), RESULT_EXIT_FAILED, "not a database");
    assert_string_equal(listing(folder), files);

    files_write(text, "");
    assert_failed(RESTANTE("check", "--db", text), RESULT_EXIT_FAILED, text);
    assert_failed(RESTANTE("backup", "--db", text, to), RESULT_EXIT_FAILED, text);
    assert_string_equal(listing(folder), files);
}

/* Mail that waits, mail under a lease, a waiting turn and a dead one. */
static const struct stack *stack_in_use(void)
{
    const struct stack *stack = stack_start(NULL);
    const struct caller agent = stack->agent;
    for (int i = 0; i < 3; i++) {
        api_send(agent, "task:a", "%d", i);
        api_submit(agent, "talk", "%d", i);
    }
    api_ack(agent, api_receive_one(agent, "task:a"));
    api_receive_one(agent, "task:a");
    assert_status(
        api_lease(agent, api_claim_one(agent, "default"), "fail", "{'error':'no','retry':false}"),
        200);
    return stack;
}

static void check_finds_rows_that_disagree(UNIT_STATE)
{
    static const char *const damages[] = {
        "UPDATE lanes SET queued = queued + 1 WHERE name = 'task:a'",
        "UPDATE lanes SET leased = 0 WHERE name = 'task:a'",
        "UPDATE lanes SET timed = timed + 1 WHERE name = 'task:a'",
        "UPDATE lanes SET rank = NULL WHERE name = 'talk'",
        "UPDATE queues SET depth = 0",
        "UPDATE workspace_settings SET active_conversations = 0",
        "UPDATE workspace_settings SET dead_turns = 0",
        "DELETE FROM dead_letters",
        "DELETE FROM items WHERE id = (SELECT max(id) FROM items)",
        "DELETE FROM payloads WHERE item_id = (SELECT max(id) FROM items)",
        "DELETE FROM lanes WHERE name = 'task:a'",
        "DELETE FROM agent_mailboxes",
        "DELETE FROM conversations",
        "UPDATE counters SET value = value + 1 WHERE name = 'queued_task'",
        "UPDATE counters SET value = value - 1 WHERE name = 'sent'",
        "UPDATE counters SET value = 1 WHERE name = 'last_event'",
    };

    const struct stack *stack = stack_in_use();
    assert_json(succeeded(RESTANTE("check", "--json", "--db", store_of(stack))),
                "{'sound':true,'findings':[]}");
    for (size_t i = 0; i < COUNT_OF(damages); i++) {
        const struct stack copy = copy_of(stack);
        sql_run(&copy, "%s", damages[i]);
        const struct process_outcome found = RESTANTE("check", "--json", "--db", store_of(&copy));
        if (found.status != RESULT_EXIT_FAILED || !json_at(found.out, "findings.0"))
            fail_msg("missed: %s; %s%s", damages[i], found.out, found.err);
    }
}

static void check_finds_a_damaged_file(UNIT_STATE)
{
    const struct stack copy = copy_of(stack_in_use());
    const int64_t page_size = sql_int(&copy, "PRAGMA page_size");
    const int64_t page = sql_int(&copy, "SELECT rootpage FROM sqlite_schema WHERE name = 'tokens'");
    FILE *file = fopen(store_of(&copy), "r+");
    assert_non_null(file);
    assert_int_equal(fseek(file, (page - 1) * page_size, SEEK_SET), 0);
    assert_true(fputs("a stray write", file) >= 0);
    assert_int_equal(fclose(file), 0);

    const struct process_outcome found = RESTANTE("check", "--db", store_of(&copy));
    assert_contains(found.out, "is damaged");
    assert_int_equal(found.status, RESULT_EXIT_FAILED);

    assert_int_equal(truncate(store_of(&copy), 3 * page_size), 0);
    assert_int_equal(RESTANTE("check", "--db", store_of(&copy)).status, RESULT_EXIT_FAILED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(a_token_made_in_a_live_store_works_at_once),
        STACK_TEST(the_first_token_makes_the_store_and_says_so),
        STACK_TEST(root_leaves_every_file_with_the_owner_of_the_store),
        STACK_TEST(a_backup_under_load_restores_all_that_was_acknowledged),
        STACK_TEST(a_backup_replaces_only_an_earlier_backup),
        STACK_TEST(a_backup_that_runs_out_of_room_leaves_the_earlier_one),
        STACK_TEST(a_path_that_is_no_store_is_named_and_left_alone),
        STACK_TEST(check_finds_rows_that_disagree),
        STACK_TEST(check_finds_a_damaged_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
