#include "cli/runner/program.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/bounds.h"
#include "base/clock.h"
#include "cli/runner/descendants.h"
#include "cli/terminal.h"

/* How long after the exit its output may stay open, and how long while a filter is at work. */
#define LINGER CLOCK_SECOND
#define FILTER_LINGER (30 * CLOCK_SECOND)

enum {
    CHUNK_BYTES = 64 << 10,
    KEPT_OUTPUT_BYTES = BOUNDS_PAYLOAD_BYTES + 4096, /* with room for white space around it */
    /* More than the server takes, so that it is the one to refuse. */
    KEPT_STREAM_BYTES = (8 << 20) + CHUNK_BYTES,
    KEPT_END_BYTES = 4096,
    LONGEST_LINE = 4096,
};

static void close_fd(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

static int open_pipes(int ours[PROGRAM_CHANNELS], int theirs[PROGRAM_CHANNELS])
{
    int error = 0;
    for (int channel = 0; channel < PROGRAM_CHANNELS; channel++) {
        int ends[2] = {-1, -1};
        if (pipe2(ends, O_CLOEXEC) != 0)
            error = errno;
        ours[channel] = ends[channel == PROGRAM_STDIN];
        theirs[channel] = ends[channel != PROGRAM_STDIN];
        fcntl(ours[channel], F_SETFL, O_NONBLOCK);
    }
    return error;
}

static ino_t inode_of(int fd)
{
    struct stat status;
    return fstat(fd, &status) == 0 ? status.st_ino : 0;
}

int program_start(struct program *program, const struct guardian_plan *plan)
{
    int theirs[PROGRAM_CHANNELS];
    int error = open_pipes(program->fds, theirs);
    program->input_inode = inode_of(theirs[PROGRAM_STDIN]);
    program->output_inode = inode_of(theirs[PROGRAM_STDOUT]);
    if (error == 0)
        error = guardian_start(&program->guardian, plan, theirs);
    for (int channel = 0; channel < PROGRAM_CHANNELS; channel++)
        close_fd(&theirs[channel]);
    return error;
}

static void write_input(struct program *program)
{
    struct bytes *input = &program->input;
    const ssize_t written = write(program->fds[PROGRAM_STDIN], input->data, input->size);
    if (written > 0)
        *input = (struct bytes){input->data + written, input->size - (size_t)written};
    /* A program need not read its input. */
    if (input->size == 0 || (written < 0 && errno != EAGAIN))
        close_fd(&program->fds[PROGRAM_STDIN]);
}

static void keep_end(struct buffer *end, struct bytes more)
{
    buffer_add(end, more);
    if (end->size > KEPT_END_BYTES) {
        size_t start = end->size - KEPT_END_BYTES;
        while (((uint8_t)end->data[start] & 0xC0) == 0x80)
            start++;
        end->size -= start;
        memmove(end->data, end->data + start, end->size + 1);
    }
}

void program_note_output(struct program *program, struct bytes more)
{
    keep_end(&program->output_end, more);
}

static void add_output(struct program *program, struct bytes more)
{
    const size_t most = program->streams ? KEPT_STREAM_BYTES : KEPT_OUTPUT_BYTES;
    program->overflowed = program->overflowed || program->output.size + more.size > most;
    if (!program->overflowed)
        buffer_add(&program->output, more);
}

static void keep_output(struct program *program, struct bytes more)
{
    program_note_output(program, more);
    add_output(program, more);
}

/* All that it has printed so far will stay. */
static void vouch_for_output(struct program *program)
{
    program->exit.output_size = program->output.size;
    program->exit.overflowed = program->overflowed;
}

void program_add_output(struct program *program, struct bytes more)
{
    add_output(program, more);
    vouch_for_output(program);
}

void program_linger_on(struct program *program)
{
    if (program->phase == PROGRAM_RUNNING)
        return;
    program->exit.look_at = clock_steady() + 2 * LINGER;
    vouch_for_output(program);
}

static void flush_line(struct program *program)
{
    struct buffer out = {0};
    if (program->line.size > 0) {
        terminal_escape_lines(&out, buffer_bytes(&program->line), program->label);
        fputs(out.data, stderr);
    }
    buffer_free(&out);
    program->line.size = 0;
}

static void keep_errors(struct program *program, struct bytes more)
{
    keep_end(&program->errors_end, more);
    while (program->label && more.data) {
        buffer_add(&program->line, bytes_split(&more, '\n'));
        if (more.data || program->line.size > LONGEST_LINE)
            flush_line(program);
    }
}

static ssize_t read_output(struct program *program, enum program_channel channel)
{
    char chunk[CHUNK_BYTES];
    const ssize_t got = read(program->fds[channel], chunk, sizeof chunk);
    if (got > 0)
        (channel == PROGRAM_STDOUT ? keep_output : keep_errors)(program,
                                                                (struct bytes){chunk, (size_t)got});
    else if (got == 0 || errno != EAGAIN)
        close_fd(&program->fds[channel]);
    return got;
}

/* Reads only what the pipe holds now: something left in the background may never stop writing. */
static void read_pending(struct program *program, enum program_channel channel)
{
    int left = 0;
    ioctl(program->fds[channel], FIONREAD, &left);
    for (ssize_t got; left > 0 && (got = read_output(program, channel)) > 0;)
        left -= (int)got;
}

void program_catch_up(struct program *program)
{
    read_pending(program, PROGRAM_STDOUT);
}

static bool has_writer(const struct program *program, enum program_channel channel)
{
    struct pollfd polled = {.fd = program->fds[channel]};
    return polled.fd >= 0 && poll(&polled, 1, 0) == 0; /* only a hang-up is reported */
}

static enum descendants_filter find_filter(const struct program *program)
{
    return program_is_gone(program)
               ? DESCENDANTS_NO_FILTER
               : descendants_find_filter(program->guardian.pid, program->input_inode);
}

static void note_exit(struct program *program)
{
    const int status = program->guardian.status;
    program->exit_status = WEXITSTATUS(status);
    program->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    program->phase = PROGRAM_LINGERING;
    program->exit.at = clock_steady();
    program->exit.look_at = program->exit.at + LINGER;
    /* In this order, a filter is either seen or has left all its output in the pipe. */
    program->exit.had_filter =
        has_writer(program, PROGRAM_STDOUT) && find_filter(program) != DESCENDANTS_NO_FILTER;
    read_pending(program, PROGRAM_STDOUT);
    vouch_for_output(program);
}

/* Decides whether what still holds the output is a filter to wait for, or a daemon. */
static void look_at_holders(struct program *program)
{
    const int64_t now = clock_steady();
    const bool busy = find_filter(program) == DESCENDANTS_BUSY_FILTER;
    program->filter_outwaited = busy && now >= program->exit.at + FILTER_LINGER;
    program->phase = busy && !program->filter_outwaited ? PROGRAM_FILTERING : PROGRAM_ENDED;
    program->exit.look_at = now + LINGER;
    if (!busy && !program->exit.had_filter && has_writer(program, PROGRAM_STDOUT)) {
        /* What a daemon has printed since the exit is no part of the result. */
        program->output.size = program->exit.output_size;
        program->overflowed = program->exit.overflowed;
        close_fd(&program->fds[PROGRAM_STDOUT]);
    }
}

static void advance(struct program *program)
{
    if (program->phase == PROGRAM_RUNNING && program->guardian.program_ended)
        note_exit(program);
    if (program->phase == PROGRAM_RUNNING || program->phase == PROGRAM_ENDED)
        return;
    if (program->fds[PROGRAM_STDOUT] < 0 && program->fds[PROGRAM_STDERR] < 0)
        program->phase = PROGRAM_ENDED;
    else if (clock_steady() >= program->exit.look_at)
        look_at_holders(program);
}

void program_pump(struct program *program, int64_t deadline, const int interrupts[static 2])
{
    enum {
        NEWS = PROGRAM_CHANNELS,
        INTERRUPTS,
        POLLED = INTERRUPTS + 2
    };

    struct pollfd polled[POLLED] = {[NEWS] = {program->guardian.fd, POLLIN, 0},
                                    [INTERRUPTS] = {interrupts[0], POLLIN, 0},
                                    {interrupts[1], POLLIN, 0}};
    for (int channel = 0; channel < PROGRAM_CHANNELS; channel++)
        polled[channel] =
            (struct pollfd){program->fds[channel], channel == PROGRAM_STDIN ? POLLOUT : POLLIN, 0};
    if (program->phase != PROGRAM_ENDED)
        deadline = clock_earlier(deadline, program->exit.look_at);
    const int64_t left = deadline - clock_steady();
    poll(polled, POLLED, left > 0 ? (int)left : 0);

    if (polled[PROGRAM_STDIN].revents)
        write_input(program);
    if (polled[PROGRAM_STDOUT].revents)
        read_output(program, PROGRAM_STDOUT);
    if (polled[PROGRAM_STDERR].revents)
        read_output(program, PROGRAM_STDERR);
    if (polled[NEWS].revents)
        guardian_listen(&program->guardian);
    advance(program);
}

struct bytes program_certain_output(const struct program *program)
{
    struct bytes output = buffer_bytes(&program->output);
    if (program->phase != PROGRAM_RUNNING && program->phase != PROGRAM_ENDED &&
        !program->exit.had_filter)
        output.size = program->exit.output_size;
    return output;
}

void program_stop(const struct program *program, int64_t kill_at)
{
    guardian_stop(&program->guardian, kill_at);
}

void program_halt(const struct program *program)
{
    guardian_halt(&program->guardian);
}

bool program_has_failed(const struct program *program)
{
    return program->exit_status != 0 || program->signal != 0;
}

bool program_is_idle(const struct program *program)
{
    return program_is_gone(program) || descendants_are_idle(program->guardian.pid);
}

bool program_is_gone(const struct program *program)
{
    return program->guardian.fd < 0;
}

void program_finish(struct program *program)
{
    guardian_dismiss(&program->guardian);
    read_pending(program, PROGRAM_STDOUT);
    read_pending(program, PROGRAM_STDERR);
    flush_line(program);
}

void program_free(struct program *program)
{
    for (int channel = 0; channel < PROGRAM_CHANNELS; channel++)
        close_fd(&program->fds[channel]);
    buffer_free(&program->output);
    buffer_free(&program->output_end);
    buffer_free(&program->errors_end);
    buffer_free(&program->line);
}
