#include "runtime/round.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "store/store_file.h"

enum {
    LONGEST_MS = 50,     /* then the rest waits, so that other processes get the write lock */
    MOST_READ = 2 << 20, /* bytes; the same, so that their replies are counted in time */
    LOCK_RETRY_MICROS = 200,
    LOCK_TRY_MICROS = 2000, /* then the loop looks for jobs that are late or abandoned */
};

struct round *round_new(const struct settings *settings)
{
    struct arena arena = {0};
    struct round *round = arena_new(&arena, sizeof *round);
    round->settings = settings;
    round->arena = arena;
    return round;
}

void round_free(struct round *round)
{
    struct arena arena = round ? round->arena : (struct arena){0};
    arena_free(&arena);
}

static void read_ahead(const struct round *round, struct txn *txn)
{
    do {
        for (size_t i = 0; i < round->held; i++) {
            const struct job *job = round->jobs.at[i];
            if (job->workspace) /* or its token may be no real one */
                call_want(&job->call, txn, job->workspace, job->operation, job->request);
        }
    } while (record_fetch(txn->store));
}

static void run_jobs(struct round *round, struct txn *txn)
{
    const int64_t deadline = clock_steady() + LONGEST_MS;
    do {
        struct job *job = round->jobs.at[round->ran++];
        job_run(job, txn);
        round->bytes_read += arena_size(&job->arena);
    } while (round->ran < round->held && round->bytes_read < MOST_READ &&
             clock_steady() < deadline);
}

/* After a store error SQLite may have rolled back, so all the jobs share one fate. */
static void run_transaction(struct round *round)
{
    struct txn txn;
    txn_init(&txn, round->store, round->settings, &round->arena, transaction_now(round->store),
             true);
    txn.kept = round->stats;
    read_ahead(round, &txn);
    run_jobs(round, &txn);
    const int64_t began = clock_steady_micros();
    round->state = txn_end(&txn);
    round->commit_micros = clock_steady_micros() - began;
    round->logged = txn.kept.of[COUNTER_LAST_EVENT] + txn.kept.of[COUNTER_LAST_CHUNK] > 0;
    if (round->state != TRANSACTION_NEEDS_LOCK && round->state != TRANSACTION_SOUND)
        round->problem = arena_printf(&round->arena, "%s", transaction_problem(round->store));
}

/* A job that needs everything gets it when it is first. One that is passed over comes first soon.
 */
static struct transaction_scope scope_of(const struct round *round, int64_t waited)
{
    const struct job *first = round->jobs.at[0];
    struct transaction_scope scope = {.everything = first->scope == TRANSACTION_EVERYTHING,
                                      .insists = first->locked_out_at,
                                      .waited = waited};
    for (size_t i = 0; i < round->jobs.count && scope.count < TRANSACTION_MOST_SCOPES; i++) {
        const int64_t wanted = round->jobs.at[i]->scope;
        size_t known = 0;
        while (known < scope.count && scope.at[known] != wanted)
            known++;
        if (known == scope.count && wanted != TRANSACTION_EVERYTHING)
            scope.at[scope.count++] = wanted;
    }
    return scope;
}

/* Puts the jobs whose locks it has before the others, each in their order. */
static void sort_by_lock(struct round *round)
{
    struct job **jobs = round->jobs.at;
    for (size_t i = 0; i < round->jobs.count; i++) {
        struct job *job = jobs[i];
        if (!transaction_holds(round->store, job->scope)) {
            if (i < round->asked)
                job->locked_out_at = clock_earlier(job->locked_out_at, clock_steady());
            continue;
        }
        job->locked_out_at = 0;
        memmove(jobs + round->held + 1, jobs + round->held,
                (i - round->held) * sizeof(struct job *));
        jobs[round->held++] = job;
    }
}

static void try_to_lock(struct round *round)
{
    const int64_t began = clock_steady_micros();
    do {
        round->got_lock = transaction_try_write_in(round->store, &round->scope);
        round->checkpoint_micros += transaction_checkpoint_micros(round->store);
        if (!round->got_lock)
            usleep(LOCK_RETRY_MICROS);
        round->lock_micros = clock_steady_micros() - began - round->checkpoint_micros;
    } while (!round->got_lock && round->lock_micros < LOCK_TRY_MICROS);
}

static void run_round(struct round_thread *thread, struct round *round)
{
    try_to_lock(round);
    pthread_mutex_lock(&thread->mutex);
    thread->is_open = false;
    pthread_mutex_unlock(&thread->mutex);
    if (!round->got_lock)
        return;
    sort_by_lock(round);
    run_transaction(round);
}

static void await(sem_t *semaphore)
{
    while (sem_wait(semaphore) != 0) /* a stop and a continue can interrupt it */
        continue;
}

static void *run_rounds(void *data)
{
    struct round_thread *thread = data;
    for (await(&thread->started); thread->round; await(&thread->started)) {
        run_round(thread, thread->round);
        sem_post(&thread->ended);
        ev_async_send(thread->loop, &thread->async);
    }
    return NULL;
}

void round_start(struct round_thread *thread, struct round *round, int64_t since)
{
    round->store = thread->store;
    round->scope = scope_of(round, clock_steady() - since);
    round->asked = round->jobs.count;
    thread->round = round;
    thread->is_open = true;
    sem_post(&thread->started);
}

bool round_reopen(struct round_thread *thread)
{
    pthread_mutex_lock(&thread->mutex);
    const bool is_open = thread->is_open;
    if (!is_open)
        round_close(thread);
    return is_open;
}

void round_close(struct round_thread *thread)
{
    pthread_mutex_unlock(&thread->mutex);
}

struct round *round_await(struct round_thread *thread)
{
    struct round *round = thread->round;
    if (round)
        await(&thread->ended);
    thread->round = NULL;
    return round;
}

static void on_async(struct ev_loop *loop, ev_async *watcher, int events)
{
    (void)loop, (void)events;
    struct round_thread *thread = CONTAINER_OF(watcher, struct round_thread, async);
    int ended;
    sem_getvalue(&thread->ended, &ended);
    if (ended)
        thread->on_end(thread, round_await(thread));
}

void round_start_thread(struct round_thread *thread, struct store *store, struct ev_loop *loop,
                        void (*on_end)(struct round_thread *thread, struct round *round))
{
    *thread = (struct round_thread){
        .store = store, .on_end = on_end, .mutex = PTHREAD_MUTEX_INITIALIZER, .loop = loop};
    sem_init(&thread->started, 0, 0);
    sem_init(&thread->ended, 0, 0);
    ev_async_init(&thread->async, on_async);
    ev_set_priority(&thread->async, EV_MAXPRI);
    ev_async_start(loop, &thread->async);

    /* The loop reads signals from a descriptor, which works only if no thread takes them. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const int error = pthread_create(&thread->id, NULL, run_rounds, thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (error)
        log_bug("cannot start a thread: %s", strerror(error));
}

void round_end_thread(struct round_thread *thread)
{
    sem_post(&thread->started);
    pthread_join(thread->id, NULL);
    store_close(thread->store);
}
