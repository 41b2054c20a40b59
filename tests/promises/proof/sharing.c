/* The jobs of a round share its cached rows, and are undone in memory. This plays the same random
 * batches through a worker that way, and with a transaction and an empty cache for each job, and
 * compares all that comes of them. */
#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "base/memory.h"
#include "operations/dead_letters.h"
#include "operations/leases.h"
#include "operations/receiving.h"
#include "operations/teams.h"
#include "operations/tokens.h"
#include "operations/turns.h"
#include "promises/proof/dice.h"
#include "promises/proof/rig.h"
#include "runtime/runtime.h"
#include "support/files.h"
#include "support/unit.h"

enum {
    BATCHES = 600,
    JOBS_IN_A_BATCH = 12,
    RECEIPTS_KEPT = 8,
    TOKENS = 20,
};

struct play {
    struct rig rig;
    struct runtime *runtime;
    struct arena arena;
    struct id_text tokens[TOKENS];
    struct id_text receipts[RECEIPTS_KEPT];
    size_t deliveries, refusals;
    struct buffer story;
};

static const char *any_of(const char *const *names, int count)
{
    return names[dice_roll(count)];
}

static const char *any_address(void)
{
    return any_of(STRINGS("task:1", "task:2", "run:3", "team:4"), 4);
}

static void *keep(struct play *play, const void *request, size_t size)
{
    return memcpy(arena_new(&play->arena, size), request, size);
}

#define KEEP(tag, ...) keep(play, &(struct tag){__VA_ARGS__}, sizeof(struct tag))
#define PLAN(operation_, tag, ...) \
    (job->operation = &(operation_), job->request = KEEP(tag, __VA_ARGS__))

static struct mail any_mail(void)
{
    struct mail mail = {.to = any_address(), .payload = bytes_of("1")};
    mail.reply_to = dice_roll(4) == 0 ? any_address() : NULL;
    return mail;
}

static struct sending_list any_batch(struct play *play, int most)
{
    struct sending_list batch = {0};
    for (int count = dice_roll(most + 1); count > 0; count--)
        *ARENA_PUSH(&play->arena, &batch) = any_mail();
    return batch;
}

static void plan_admin_job(struct play *play, struct job *job)
{
    const int choice = dice_roll(8), number = dice_roll(TOKENS * 4);
    if (choice < 3)
        PLAN(admin_set_freeze, admin_request, .frozen = number % 8 == 0);
    else if (choice < 6)
        PLAN(admin_set_ceiling, admin_request, "default", .address = any_address(),
             .max_queued = 1 + number % 6);
    else if (choice == 6)
        PLAN(dead_letters_replay_all, dead_letters_query, .source = DEAD_LETTER_ALL);
    else
        PLAN(tokens_revoke, tokens_revoke_request,
             arena_printf(&play->arena, "tok-%d", number + TOKENS / 2));
}

static void plan_job(struct play *play, struct job *job)
{
    const char *receipt =
        arena_printf(&play->arena, "%s", play->receipts[dice_roll(RECEIPTS_KEPT)].text);
    const char *queue = any_of(STRINGS("a", "a", "a", "b"), 4);
    const int choice = dice_roll(12);
    if (choice == 0) {
        plan_admin_job(play, job);
    } else if (choice < 3) {
        const struct sending_list batch = any_batch(play, 2);
        PLAN(sending_many, sending_list, batch.at, batch.count);
    } else if (choice < 6) {
        PLAN(receiving_receive, receiving_request, any_address(), .terms.max = 2);
    } else if (choice == 6) {
        PLAN(turns_submit, conversation_turn, any_of(STRINGS("c1", "c2", "c3"), 3), queue,
             .payload = bytes_of("2"));
    } else if (choice == 7) {
        PLAN(turns_claim, turns_claim_request, queue, .terms.max = 2);
    } else if (choice < 10) {
        PLAN(leases_ack, leases_request, receipt, bytes_of("3"), .send = any_batch(play, 1));
    } else if (choice == 10) {
        PLAN(leases_fail, leases_request, receipt, .failure.error = bytes_of("no"));
    } else {
        PLAN(teams_join, teams_request, "team:4", .member = any_address());
    }
}

struct played_job {
    struct job job;
    struct play *play;
};

static void on_done(struct job *job)
{
    struct played_job *played = CONTAINER_OF(job, struct played_job, job);
    struct play *play = played->play;
    job->on_done = NULL;
    buffer_printf(&play->story, " %s", result_code(job->result));
    play->refusals += job->result != RESULT_OK;
    if (job->result != RESULT_OK ||
        (job->operation != &turns_claim && job->operation != &receiving_receive))
        return;
    const struct claim *claim = job->reply; /* a receive's reply starts with its claim */
    for (size_t i = 0; i < claim->count; i++) {
        const struct item *item = &claim->at[i].item;
        buffer_printf(&play->story, ":%s/%" PRId64, item->lane->name, item->id);
        play->receipts[play->deliveries++ % RECEIPTS_KEPT] =
            id_format_receipt((struct id_receipt){item->id, item->receipt});
    }
}

static void play_batch(struct play *play, bool shared)
{
    struct runtime *runtime = play->runtime;
    struct played_job jobs[JOBS_IN_A_BATCH];
    for (size_t i = 0; i < JOBS_IN_A_BATCH; i++) {
        struct job *job = &jobs[i].job;
        jobs[i].play = play;
        job_init(job, &runtime->context, NULL, NULL, NULL);
        plan_job(play, job);
        job->reply = arena_new(&play->arena, job->operation->reply_size);
        job->call.credentials = (struct call_credentials){
            bytes_of(play->tokens[dice_roll(TOKENS)].text), .sso_user = "operator"};
        job->on_done = on_done;
        job->workspace = WORKSPACE_DEFAULT;
    }
    for (size_t i = 0; i < JOBS_IN_A_BATCH; i++) {
        committer_add(&runtime->committer, &jobs[i].job);
        if (shared && i + 1 < JOBS_IN_A_BATCH)
            continue;
        while (committer_is_busy(&runtime->committer))
            committer_run(&runtime->committer);
        if (!shared)
            transaction_drop_cache(play->rig.store);
    }
    for (size_t i = 0; i < JOBS_IN_A_BATCH; i++)
        job_release(&jobs[i].job);
    buffer_printf(&play->story, " | %" PRId64 "\n",
                  rig_number(&play->rig,
                             "SELECT (SELECT total(id * (state + 1)) FROM items) + (SELECT "
                             "count(*) FROM audit_events)"
                             " + (SELECT total(id * (queued + 7 * leased)) FROM lanes)"));
    arena_free(&play->arena);
}

static struct play play_all(bool shared)
{
    struct play play = {0};
    rig_open(&play.rig, rig_new_store());
    for (size_t i = 0; i < TOKENS; i++)
        play.tokens[i] = rig_new_agent(&play.rig, "default");
    struct settings *settings = &play.rig.settings;
    settings->bus_socket = scratch_text("%s/bus.sock", files_temp_folder());
    settings->mailbox_lease = settings->coordinator_lease = settings->mailbox_presence = CLOCK_DAY;
    settings->coordinator_max_active_conversations = 2;
    settings->coordinator_max_dead_letters = 2;
    atomic_bool writes_failing = false;
    play.runtime = runtime_new(settings, play.rig.store, &writes_failing);
    for (uint64_t i = 0; i < BATCHES; i++) {
        dice_seed(i + 1);
        play_batch(&play, shared);
    }
    assert_null(rig_finding(&play.rig));
    runtime_free(play.runtime);
    play.rig.store = NULL; /* the runtime has closed it */
    rig_close(&play.rig);
    return play;
}

static void jobs_that_share_a_transaction_do_just_what_they_do_apart(UNIT_STATE)
{
    struct play apart = play_all(false), shared = play_all(true);
    print_message("%zu deliveries, and %zu refusals\n", shared.deliveries, shared.refusals);
    assert_true(shared.refusals > BATCHES);
    assert_true(shared.deliveries > BATCHES);
    for (struct bytes a = buffer_bytes(&apart.story), b = buffer_bytes(&shared.story); a.data;)
        assert_string_equal(scratch_copy(bytes_split(&a, '\n')),
                            scratch_copy(bytes_split(&b, '\n')));
    buffer_free(&apart.story);
    buffer_free(&shared.story);
}

int main(void)
{
    id_init();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(jobs_that_share_a_transaction_do_just_what_they_do_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
