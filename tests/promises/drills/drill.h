/* A drill checks that all is well, causes a fault, checks its effect, and checks again. */
#ifndef RESTANTE_DRILLS_DRILL_H
#define RESTANTE_DRILLS_DRILL_H

#include "support/feed.h"
#include "support/sql.h"

#define DRILL_STATUS "/administration/coordinator/status"

/* Waits for /readyz to be clear, then checks reads, writes, sign-in and each kind of new stream. */
void drill_check_healthy(const struct stack *stack);

/* The reads of an agent and of an admin, about one message that it can read. */
void drill_check_reads(const struct stack *stack, const char *message);

/* Waits until /readyz has that status and matches the pattern, and /metrics has that value. */
void drill_await_readiness(const struct stack *stack, int status, const char *pattern, ...)
    SCRATCH_FORMAT(3);
void drill_await_metric(const struct stack *stack, const char *series, int value);

struct reply drill_send(const struct stack *stack);
struct reply drill_sign_in(const struct stack *stack);

/* Holds the write lock, as a forgotten sqlite3 shell does, until sqlite3_close(). */
sqlite3 *drill_lock(const struct stack *stack);

/* SIGSTOP, at a moment when the process does not hold the write lock. */
void drill_stop(const struct stack *stack, pid_t pid);

/* SIGKILL. Both wait until it has taken effect. */
void drill_kill(pid_t pid);

#endif
