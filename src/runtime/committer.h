/* Group commit. The jobs that are queued when the store is free make a round: they share one
 * transaction and one sync, and hear their results after it. A lone job waits for no company.
 *
 * Each workspace has a line, and the lines take turns, so a workspace with a long one delays
 * another by a single job.
 *
 * Rounds run one at a time, on a thread and a connection of their own, so that the loop goes on
 * during a sync, a checkpoint or a wait for the lock. All else here is the loop's, and between
 * rounds so is that connection. */
#ifndef RESTANTE_RUNTIME_COMMITTER_H
#define RESTANTE_RUNTIME_COMMITTER_H

#include <ev.h>
#include <pthread.h>
#include <semaphore.h>

#include "runtime/round.h"

struct committer {
    struct job_context *context;
    void (*on_growth)(struct committer *committer); /* of the event log, before the jobs hear */

    struct counter_set counts; /* of rounds; each would cost every round a row to store at once */
    struct list lines;
    int64_t stalled_since; /* on the steady clock: the first try for the next commit, or 0 */
    int64_t away_since;    /* the same for the round that is with the thread */
    int overtakings;       /* rounds in a row that went before a large job */

    struct store *store;
    struct round *round; /* the one that the thread has, or NULL */
    pthread_t thread;
    sem_t started, ended;
    pthread_mutex_t mutex; /* for `is_open`, and the round's jobs while that is true */
    bool is_open;          /* the round waits for its lock, and takes more jobs */
    struct ev_loop *loop;
    ev_async async;
};

/* It takes over `store`. */
void committer_init(struct committer *committer, struct job_context *context, struct store *store,
                    struct ev_loop *loop, void (*on_growth)(struct committer *committer));
void committer_free(struct committer *committer);

void committer_add(struct committer *committer, struct job *job);

/* Whether any job is queued or in a round. */
bool committer_is_busy(struct committer *committer);

/* Before the loop sleeps: starts a round, or adds to one that has yet to get its lock. It also
 * fails the jobs that have waited too long for a store that makes no progress. */
void committer_advance(struct committer *committer);

/* For when the loop is to run no more: one round, to its end. */
void committer_run(struct committer *committer);

#endif
