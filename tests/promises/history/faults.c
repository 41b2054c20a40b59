#include "promises/history/faults.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "promises/history/history.h"
#include "support/files.h"

/* Milliseconds. A long stop outlasts a lease, the wait for the write lock and the bus's timeout. */
enum {
    SHORT_STOP = 300,
    LONG_STOP = 1200,
};

/* A whole part is away for a second, so those faults are the rarer ones. */
static const struct kind {
    const char *name;
    const char *pid_file;
    bool a_child; /* of that process */
    int signal;
    int64_t percent;
} kinds[FAULTS_KINDS] = {
    {"worker killed", "restanted", true, SIGKILL, 26},
    {"worker stopped", "restanted", true, SIGSTOP, 14},
    {"pool killed", "restanted", false, SIGKILL, 3},
    {"pool restarted", "restanted", false, SIGTERM, 2},
    {"sweeper killed", "sweeper", false, SIGKILL, 10},
    {"sweeper stopped", "sweeper", false, SIGSTOP, 10},
    {"sweeper restarted", "sweeper", false, SIGTERM, 3},
    {"nginx worker killed", "nginx", true, SIGKILL, 20},
    {"nginx worker stopped", "nginx", true, SIGSTOP, 9},
    {"nginx killed", "nginx", false, SIGKILL, 2},
    {"nginx restarted", "nginx", false, SIGTERM, 1},
};

static size_t choose_kind(const struct faults *faults)
{
    const size_t any = (size_t)history_random(FAULTS_KINDS);
    if (faults->total < FAULTS_KINDS) {
        size_t unused = any;
        while (faults->of_kind[unused] > 0)
            unused = (unused + 1) % FAULTS_KINDS;
        return unused;
    }
    size_t kind = 0;
    for (int64_t luck = history_random(100); luck >= kinds[kind].percent; kind++)
        luck -= kinds[kind].percent;
    return kind;
}

/* 0 if there is none just now. stack_pid() would wait, and the clients with it. */
static pid_t choose_victim(const struct stack *stack, const struct kind *kind)
{
    const char *text = files_read("%s/run/%s.pid", stack->dir, kind->pid_file);
    const pid_t part = text ? (pid_t)strtol(text, NULL, 10) : 0;
    if (part <= 0 || !process_alive(part))
        return 0;
    if (!kind->a_child)
        return part;
    const struct process_list children = process_children(part);
    /* A worker that keeps dying is away for seconds. With none left, the run would only wait. */
    return children.count > 1 ? children.at[history_random((int64_t)children.count)] : 0;
}

/* False if it is stopped already, or too many are. */
static bool plan_stop(struct faults *faults, pid_t victim)
{
    size_t place = FAULTS_MOST_STOPPED;
    for (size_t i = 0; i < FAULTS_MOST_STOPPED; i++) {
        if (faults->stopped[i].pid == victim)
            return false;
        if (faults->stopped[i].pid == 0)
            place = i;
    }
    if (place == FAULTS_MOST_STOPPED)
        return false;
    faults->stopped[place].pid = victim;
    faults->stopped[place].until =
        clock_steady() + history_random(SHORT_STOP) + (history_random(8) == 0 ? LONG_STOP : 0);
    return true;
}

bool faults_strike(void *data)
{
    struct faults *faults = data;
    const size_t chosen = choose_kind(faults);
    const struct kind *kind = &kinds[chosen];
    const pid_t victim = choose_victim(faults->stack, kind);
    if (!victim || (kind->signal == SIGSTOP && !plan_stop(faults, victim)) ||
        kill(victim, kind->signal) != 0)
        return false;
    faults->total++;
    faults->of_kind[chosen]++;
    return true;
}

bool faults_heal(void *data)
{
    struct faults *faults = data;
    bool whole = true;
    for (size_t i = 0; i < FAULTS_MOST_STOPPED; i++) {
        if (faults->stopped[i].pid && clock_steady() >= faults->stopped[i].until) {
            kill(faults->stopped[i].pid, SIGCONT);
            faults->stopped[i].pid = 0;
        }
        whole &= !faults->stopped[i].pid;
    }
    return whole;
}

void faults_print(void *data)
{
    const struct faults *faults = data;
    for (size_t kind = 0; kind < FAULTS_KINDS; kind++)
        printf("%9zu %s\n", faults->of_kind[kind], kinds[kind].name);
}
