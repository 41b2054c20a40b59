#include "cli/program.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/pidfd.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/bounds.h"
#include "base/clock.h"
#include "cli/terminal.h"

enum {
    CHUNK_BYTES = 64 << 10,
    KEPT_OUTPUT_BYTES = BOUNDS_PAYLOAD_BYTES + 4096, /* with room for white space around it */
    KEPT_ERROR_BYTES = 4096,
    LONGEST_LINE = 4096,
    REPORT = PROGRAM_EXIT, /* until the exec, the fourth pipe carries its errno */
};

static void close_fd(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

/* The parent has threads, so nothing here may allocate or lock. */
static _Noreturn void become(const int theirs[PROGRAM_CHANNELS], const char *const *argv,
                             const char *const *environment)
{
    /* Away from the terminal, Ctrl-C does not reach it and a prompt cannot suspend it. */
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    signal(SIGPIPE, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        dup2(theirs[fd], fd);
    /* libcurl's sockets are not close-on-exec. */
    close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC);
    execvpe(argv[0], (char *const *)argv, (char *const *)environment);
    const int error = errno;
    _exit(write(theirs[REPORT], &error, sizeof error) < 0 ? 126 : 127);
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
        if (channel != REPORT)
            fcntl(ours[channel], F_SETFL, O_NONBLOCK);
    }
    return error;
}

int program_start(struct program *program, const char *const *argv, const char *const *environment)
{
    int theirs[PROGRAM_CHANNELS];
    int error = open_pipes(program->fds, theirs);
    if (error == 0 && (program->pid = fork()) == 0)
        become(theirs, argv, environment);
    if (program->pid < 0)
        error = errno;
    for (int channel = 0; channel < PROGRAM_CHANNELS; channel++)
        close_fd(&theirs[channel]);
    if (error != 0)
        return error;

    const bool running = read(program->fds[REPORT], &error, sizeof error) == 0;
    close_fd(&program->fds[REPORT]);
    if (running && (program->fds[PROGRAM_EXIT] = pidfd_open(program->pid, 0)) < 0)
        error = errno;
    if (error != 0) {
        program_signal(program, SIGKILL);
        waitpid(program->pid, NULL, 0);
    }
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

static void keep_output(struct program *program, struct bytes more)
{
    program->overflowed =
        program->overflowed || program->output.size + more.size > KEPT_OUTPUT_BYTES;
    if (!program->overflowed)
        buffer_add(&program->output, more);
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
    struct buffer *errors = &program->errors;
    buffer_add(errors, more);
    if (errors->size > KEPT_ERROR_BYTES) {
        size_t start = errors->size - KEPT_ERROR_BYTES;
        while (((uint8_t)errors->data[start] & 0xC0) == 0x80)
            start++;
        errors->size -= start;
        memmove(errors->data, errors->data + start, errors->size + 1);
    }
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

void program_pump(struct program *program, int64_t deadline, int interrupt)
{
    struct pollfd polled[PROGRAM_CHANNELS + 1] = {[PROGRAM_CHANNELS] = {interrupt, POLLIN, 0}};
    for (int channel = 0; channel < PROGRAM_CHANNELS; channel++)
        polled[channel] =
            (struct pollfd){program->fds[channel], channel == PROGRAM_STDIN ? POLLOUT : POLLIN, 0};
    const int64_t left = deadline - clock_steady();
    poll(polled, PROGRAM_CHANNELS + 1, left > 0 ? (int)left : 0);

    if (polled[PROGRAM_STDIN].revents)
        write_input(program);
    if (polled[PROGRAM_STDOUT].revents)
        read_output(program, PROGRAM_STDOUT);
    if (polled[PROGRAM_STDERR].revents)
        read_output(program, PROGRAM_STDERR);
    if (polled[PROGRAM_EXIT].revents)
        close_fd(&program->fds[PROGRAM_EXIT]);
}

bool program_has_exited(const struct program *program)
{
    return program->fds[PROGRAM_EXIT] < 0;
}

bool program_is_gone(const struct program *program)
{
    return program_has_exited(program) && program->fds[PROGRAM_STDOUT] < 0 &&
           program->fds[PROGRAM_STDERR] < 0;
}

/* Until it has been waited for, its id cannot pass to another process. */
void program_signal(const struct program *program, int signal)
{
    kill(-program->pid, signal);
}

/* Reads only what the pipe holds now: something left in the background may never stop writing. */
static void drain(struct program *program, enum program_channel channel)
{
    int left = 0;
    ioctl(program->fds[channel], FIONREAD, &left);
    for (ssize_t got; left > 0 && (got = read_output(program, channel)) > 0;)
        left -= (int)got;
}

void program_finish(struct program *program)
{
    int status = 0;
    waitpid(program->pid, &status, 0);
    program->exit_status = WEXITSTATUS(status);
    program->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    drain(program, PROGRAM_STDOUT);
    drain(program, PROGRAM_STDERR);
    flush_line(program);
}

void program_free(struct program *program)
{
    for (int channel = 0; channel < PROGRAM_CHANNELS; channel++)
        close_fd(&program->fds[channel]);
    buffer_free(&program->output);
    buffer_free(&program->errors);
    buffer_free(&program->line);
}
