/* Kills and stops the processes of a stack at random. Their own supervisors bring them back. */
#ifndef RESTANTE_HISTORY_FAULTS_H
#define RESTANTE_HISTORY_FAULTS_H

#include "support/stack.h"

enum {
    FAULTS_KINDS = 11,
    FAULTS_MOST_STOPPED = 8,
};

/* Zeroed but for `stack`, it is ready. */
struct faults {
    const struct stack *stack;
    size_t total, of_kind[FAULTS_KINDS];
    struct {
        pid_t pid; /* 0 in a free place */
        int64_t until;
    } stopped[FAULTS_MOST_STOPPED];
};

/* These three take a struct faults, and make a struct run_foe. */

/* False if the part that it chose is down already. Every kind strikes once before any repeats. */
bool faults_strike(void *data);

/* Continues the stopped processes whose time is up. True if none is left. */
bool faults_heal(void *data);

void faults_print(void *data);

#endif
