/* The processes below one process, as /proc shows them. Nothing here allocates or locks, so the
 * child of a process with threads may call it. */
#ifndef RESTANTE_CLI_RUNNER_DESCENDANTS_H
#define RESTANTE_CLI_RUNNER_DESCENDANTS_H

#include <stdbool.h>
#include <sys/types.h>

/* Signals each process group that holds a descendant of the caller, once. None of them may share
 * the caller's session, and then no such group holds any other process. */
void descendants_signal(int signal);

/* Whether each of them waits for something other than a processor or a disk. */
bool descendants_are_idle(pid_t root);

/* Whether one of them may be passing output on, as `tee` does after `exec > >(tee log)`. */
enum descendants_filter {
    DESCENDANTS_NO_FILTER,
    DESCENDANTS_IDLE_FILTER, /* it reads an empty pipe that something holds open */
    DESCENDANTS_BUSY_FILTER, /* it has input left to read, or has yet to act on the end of it */
};

/* A reader of the pipe with the inode `ignored` does not count. */
enum descendants_filter descendants_find_filter(pid_t root, ino_t ignored);

#endif
