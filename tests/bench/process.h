/* Starts and stops the servers under test. Any failure ends the run with a message. */
#ifndef RESTANTE_BENCH_PROCESS_H
#define RESTANTE_BENCH_PROCESS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/arena.h"

struct process {
    const char *const *argv; /* ends with NULL; needed only by the call that starts it */
    const char *dir;         /* its working directory, made if missing; NULL for ours */
    bool unprivileged;       /* under root it runs as `nobody`, who is given `dir` */
    int stop_signal;         /* also what it gets if the benchmark dies */

    pid_t pid;
    int64_t started_at;
};

/* The last program that the glob matches. */
const char *process_find(struct arena *arena, const char *pattern);

void process_start(struct process *process);
void process_stop(struct process *process);

/* Starts it, and waits for it to succeed. */
void process_run(struct process *process);

/* A short pause for a loop that waits until a server is ready. Fails if it has died, or has had
 * long enough. */
void process_await(const struct process *process);

/* Writes a file in `dir` that only the process can read. */
void process_give_file(const struct process *process, const char *name, const char *text);

/* Makes tls.crt and tls.key in `dir`. */
void process_give_certificate(const struct process *process);

#endif
