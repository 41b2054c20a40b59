/* One run of a user's program: its input written, its output collected, and its end seen. */
#ifndef RESTANTE_CLI_RUNNER_PROGRAM_H
#define RESTANTE_CLI_RUNNER_PROGRAM_H

#include <stdint.h>

#include "base/buffer.h"
#include "cli/runner/guardian.h"

enum program_channel {
    PROGRAM_STDIN,
    PROGRAM_STDOUT,
    PROGRAM_STDERR,
    PROGRAM_CHANNELS
};

enum program_phase {
    PROGRAM_RUNNING,
    PROGRAM_LINGERING, /* it has exited, but something that it started holds its output open */
    PROGRAM_FILTERING, /* the same after a moment, and that is a filter which is still at work */
    PROGRAM_ENDED,     /* its output is whole; what it started may still run */
};

/* Set the first three, and zero the rest. */
struct program {
    struct bytes input;
    const char *label; /* its stderr is copied to ours, a line at a time after this, unless NULL */
    bool streams;      /* so `output` may hold as much as a turn's output, and not just a result */

    enum program_phase phase;
    struct buffer output;
    bool overflowed; /* it wrote more than it may, and `output` is only the start */
    struct buffer output_end, errors_end; /* the last few KiB of stdout and of stderr */
    int exit_status;                      /* once it has exited, and unless `signal` is set */
    int signal;
    bool filter_outwaited; /* its output may lack its end */

    struct guardian guardian;
    int fds[PROGRAM_CHANNELS]; /* -1 once closed */
    ino_t input_inode, output_inode;
    struct buffer line;
    struct {
        int64_t at, look_at; /* steady */
        bool had_filter, overflowed;
        size_t output_size;
    } exit;
};

/* 0, or the errno that kept it from starting. */
int program_start(struct program *program, const struct guardian_plan *plan);

/* Moves data until something changes, `deadline` (steady) passes or an interrupt is readable. */
void program_pump(struct program *program, int64_t deadline, const int interrupts[static 2]);

/* Reads what its stdout holds now. */
void program_catch_up(struct program *program);

/* For what reaches its stdout by another way: the first adds to `output_end`, and the second to
 * `output`. */
void program_note_output(struct program *program, struct bytes more);
void program_add_output(struct program *program, struct bytes more);

/* If it has exited, what it left is still at work for it, and is no daemon. */
void program_linger_on(struct program *program);

bool program_is_idle(const struct program *program);
bool program_has_failed(const struct program *program);

/* The start of `output` that will stay, whatever becomes of the processes that it left. */
struct bytes program_certain_output(const struct program *program);

/* It and all that it started get SIGTERM once, and SIGKILL at the earliest `kill_at` (steady). */
void program_stop(const struct program *program, int64_t kill_at);

/* The same with SIGKILL at once, so that none of them does anything more. */
void program_halt(const struct program *program);

/* It has exited, and so has everything that it started. */
bool program_is_gone(const struct program *program);

/* Reads what is left, and lets go of whatever still runs. */
void program_finish(struct program *program);

void program_free(struct program *program);

#endif
