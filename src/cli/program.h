/* One run of a user's program: its input written, its output collected, and its end seen. */
#ifndef RESTANTE_CLI_PROGRAM_H
#define RESTANTE_CLI_PROGRAM_H

#include <signal.h>
#include <stdint.h>

#include "base/buffer.h"

enum program_channel {
    PROGRAM_STDIN,
    PROGRAM_STDOUT,
    PROGRAM_STDERR,
    PROGRAM_EXIT, /* a pidfd */
    PROGRAM_CHANNELS
};

/* Set the first two, and zero the rest. */
struct program {
    struct bytes input;
    const char *label; /* its stderr is copied to ours, a line at a time after this, unless NULL */

    struct buffer output;
    bool overflowed;      /* it wrote more than a result may hold, and `output` is only the start */
    struct buffer errors; /* the end of its stderr */
    int exit_status;      /* after program_finish(), and unless `signal` is set */
    int signal;

    pid_t pid;
    int fds[PROGRAM_CHANNELS]; /* -1 once closed */
    struct buffer line;
};

/* Runs it in a session of its own, with no shell. 0, or the errno that kept it from starting. It
 * gets SIGTERM if the calling thread dies. */
int program_start(struct program *program, const char *const *argv, const char *const *environment);

/* Moves data until something changes, `deadline` (steady) passes or `interrupt` is readable. */
void program_pump(struct program *program, int64_t deadline, int interrupt);

bool program_has_exited(const struct program *program);

/* It has exited, and so has everything that shared its output. */
bool program_is_gone(const struct program *program);

/* To its whole process group. */
void program_signal(const struct program *program, int signal);

/* Reads what is left and waits for it. */
void program_finish(struct program *program);

void program_free(struct program *program);

#endif
