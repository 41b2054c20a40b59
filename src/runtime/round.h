/* A round is one try for the write lock, and if that succeeds one transaction, for some jobs.
 *
 * Rounds run one at a time on a thread and a connection of their own, so the loop goes on during a
 * sync, a checkpoint or a wait for the lock. That thread touches nothing but the round, its store,
 * and what the jobs' runs do. Between rounds the store is the loop's. */
#ifndef RESTANTE_RUNTIME_ROUND_H
#define RESTANTE_RUNTIME_ROUND_H

#include <ev.h>
#include <pthread.h>
#include <semaphore.h>

#include "runtime/job.h"

struct round {
    struct store *store;
    const struct settings *settings;
    struct {
        struct job **at;
        size_t count;
    } jobs;
    size_t bytes;             /* of their requests */
    struct counter_set stats; /* to store with them */
    bool overtakes;           /* a large job waits behind it */
    struct transaction_scope scope;
    size_t asked; /* that has the locks of this many of its first jobs */

    /* What came of it. */
    bool got_lock;
    int64_t lock_micros, checkpoint_micros, commit_micros;
    enum transaction_state state;
    size_t held; /* this many of its first jobs have their locks */
    size_t ran;  /* this many of its first jobs share that state; the rest are to run again */
    size_t bytes_read;
    bool logged;         /* the event log grew, or a turn's output */
    const char *problem; /* if it failed */

    struct arena arena; /* it holds the round itself, and parts of its jobs' replies */
};

struct round_thread {
    struct store *store;
    struct round *round; /* the one that it has, or NULL */
    void (*on_end)(struct round_thread *thread, struct round *round); /* on the loop */

    pthread_t id;
    sem_t started, ended;
    pthread_mutex_t mutex; /* for `is_open`, and the round's jobs while that is true */
    bool is_open;
    struct ev_loop *loop;
    ev_async async;
};

/* The first takes over `store`. The second is for a thread that has no round. */
void round_start_thread(struct round_thread *thread, struct store *store, struct ev_loop *loop,
                        void (*on_end)(struct round_thread *thread, struct round *round));
void round_end_thread(struct round_thread *thread);

struct round *round_new(const struct settings *settings);
void round_free(struct round *round);

/* `since` is when the first try for this lock was made, on the steady clock. */
void round_start(struct round_thread *thread, struct round *round, int64_t since);

/* True if the round still waits for its lock. Jobs may then be added, until round_close(). */
bool round_reopen(struct round_thread *thread);
void round_close(struct round_thread *thread);

/* In place of `on_end`: blocks until the round has ended. NULL if there is none. */
struct round *round_await(struct round_thread *thread);

#endif
