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

/* False if the part that it chose is down already. Every kind strikes once before any repeats. */
bool faults_strike(struct faults *faults);

/* Continues the stopped processes whose time is up. True if none is left. */
bool faults_heal(struct faults *faults);

void faults_print(const struct faults *faults);

#endif
