#include "cli/inside/step_command.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/bounds.h"
#include "cli/compose.h"
#include "cli/inside/runner_link.h"
#include "cli/output.h"
#include "cli/runner/record.h"
#include "cli/runner/step_book.h"
#include "cli/terminal.h"
#include "client/pluck.h"

enum {
    READ_BYTES = 64 << 10,
    DRAINED_BYTES = 64 << 20, /* a writer such as `yes` never ends */
    /* As a shell has them. */
    STATUS_CANNOT_RUN = 126,
    STATUS_NOT_FOUND = 127,
    STATUS_OF_SIGNAL = 128,
};

struct step_run {
    struct switchboard_line line;
    bool is_direct;
    struct buffer printed; /* up to what a turn's output holds */
    size_t shown;          /* to the runner */
};

static volatile sig_atomic_t command_pid;

/* The step outlives SIGTERM, so that it can record a command which succeeds even so. The guardian,
 * which is of another session, signals the command itself. */
static void pass_on(int signal, siginfo_t *info, void *context)
{
    (void)context;
    const int error = errno;
    if (command_pid > 0 && getsid(info->si_pid) == getsid(0))
        kill(command_pid, signal);
    errno = error;
}

static _Noreturn void become_command(const struct invocation *call)
{
    const char *const *argv = call->operands.at + 1;
    execvp(argv[0], (char *const *)argv);
    const int error = errno;
    terminal_note("cannot run %s: %s", argv[0], strerror(error));
    _exit(error == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN);
}

/* Gives the descriptor of the command's stdout. */
static int start_command(const struct invocation *call)
{
    sigset_t term, before;
    sigemptyset(&term);
    sigaddset(&term, SIGTERM);
    sigprocmask(SIG_BLOCK, &term, &before);
    signal(SIGCHLD, SIG_DFL); /* if it came ignored, the exit status would be lost */
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0 || (command_pid = fork()) < 0)
        terminal_fail(RESULT_EXIT_FAILED, "cannot start the step: %s", strerror(errno));
    if (command_pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        sigprocmask(SIG_SETMASK, &before, NULL);
        dup2(ends[1], STDOUT_FILENO);
        become_command(call);
    }
    const struct sigaction action = {.sa_sigaction = pass_on, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigaction(SIGTERM, &action, NULL);
    sigprocmask(SIG_SETMASK, &before, NULL);
    close(ends[1]);
    return ends[0];
}

static void show_runner(struct step_run *step, bool is_whole)
{
    const struct bytes all = buffer_bytes(&step->printed);
    struct bytes more = {all.data + step->shown, all.size - step->shown};
    more = is_whole ? more : compose_without_cut_character(more);
    if (!step->is_direct || more.size == 0)
        return;
    step->shown += more.size;
    struct buffer text = {0};
    compose_add_utf8(&text, more);
    json_object *request = runner_link_request("write", NULL);
    json_out_bytes(request, "text", buffer_bytes(&text));
    switchboard_say(&step->line, request);
    buffer_free(&text);
}

/* Gives its status as a shell does. */
static int run_command(const struct invocation *call, struct step_run *step)
{
    const int output = start_command(call);
    char chunk[READ_BYTES];
    for (ssize_t got; (got = read(output, chunk, sizeof chunk)) > 0;) {
        if (step->printed.size < BOUNDS_OUTPUT_BYTES)
            buffer_add(&step->printed, (struct bytes){chunk, (size_t)got});
        show_runner(step, false);
    }
    show_runner(step, true);
    close(output);
    int status = 0;
    waitpid(command_pid, &status, 0);
    command_pid = 0;
    return WIFSIGNALED(status) ? STATUS_OF_SIGNAL + WTERMSIG(status) : WEXITSTATUS(status);
}

static json_object *ending_of(struct arena *arena, const char *name, struct bytes printed)
{
    json_object *request = runner_link_request("end", NULL);
    const struct bytes result = step_book_result_of(arena, printed);
    if (result.size <= BOUNDS_PAYLOAD_BYTES)
        json_out_raw(request, "result", result);
    else
        json_out_text(request, "fault",
                      arena_printf(arena,
                                   "the step '%s' printed over the 1 MiB of JSON that a step "
                                   "records; keep that in a file or a store, and print its name",
                                   name));
    return request;
}

/* Whoever writes to a pipe that was made for this command would die of SIGPIPE, which fails a
 * program with `pipefail`. A pipe that the parent reads too, as `while read` does, is left alone.
 */
static void drain_own_input(struct arena *arena)
{
    struct stat ours, parents;
    if (fstat(STDIN_FILENO, &ours) != 0 || !S_ISFIFO(ours.st_mode) ||
        stat(arena_printf(arena, "/proc/%d/fd/0", getppid()), &parents) != 0 ||
        parents.st_ino == ours.st_ino || fork() != 0)
        return;
    closefrom(STDOUT_FILENO);
    char chunk[READ_BYTES];
    for (ssize_t got, left = DRAINED_BYTES;
         left > 0 && (got = read(STDIN_FILENO, chunk, sizeof chunk)) > 0;)
        left -= got;
    _exit(EXIT_SUCCESS);
}

static void print(struct bytes text)
{
    struct buffer out = {0};
    buffer_add(&out, text);
    output_finish(&out);
}

/* Nothing is printed before it is recorded, so no later command acts on what a crash would undo. */
static int run_and_record(struct invocation *call, struct step_run *step, const char *name)
{
    const int status = run_command(call, step);
    const struct bytes printed = buffer_bytes(&step->printed);
    runner_link_exchange(call, &step->line,
                         status == 0 ? ending_of(&call->arena, name, printed)
                                     : runner_link_request("end", NULL));
    signal(SIGTERM, SIG_DFL);
    if (!step->is_direct)
        print(printed);
    buffer_free(&step->printed);
    return status;
}

static enum result_exit run_step(struct invocation *call)
{
    if (call->operands_before_dashes != 1)
        invocation_refuse(call, "give the step's name, then --, and then the command");
    const char *given = runner_link_name(call, invocation_operand(call, 0));
    struct step_run step = {0};
    runner_link_open(call, &step.line);
    struct stat output;
    json_object *request = runner_link_request("step", given);
    if (fstat(STDOUT_FILENO, &output) == 0 && S_ISFIFO(output.st_mode))
        json_out_int(request, "stdout", (int64_t)output.st_ino);
    const struct bytes reply = runner_link_exchange(call, &step.line, request);
    const char *name = pluck_text(&call->arena, reply, "name");
    int status = 0;
    if (name) {
        const bool is_inner = getenv(RECORD_STEP_VARIABLE);
        setenv(RECORD_STEP_VARIABLE, name, true);
        setenv(RECORD_KEY_VARIABLE, pluck_text(&call->arena, reply, "key"), true);
        if (is_inner)
            become_command(call);
        step.is_direct = pluck_is(reply, "isDirect", "true");
        status = run_and_record(call, &step, name);
    } else {
        drain_own_input(&call->arena);
        print(step_book_printed(&call->arena, json_scan_find(reply, "result")));
    }
    switchboard_hang_up(NULL, &step.line);
    return (enum result_exit)status;
}

const struct command step_command = {
    .name = "step",
    .operands = "NAME -- COMMAND [ARGUMENT]...",
    .least_operands = 2,
    .most_operands = COMMAND_ANY_NUMBER,
    .summary = "In a program: run a command once, and record its stdout",
    .details = "For a program that `restante work` runs for a turn, and runs again from its start\n"
               "after a crash, a failure or a wait. A step that has been recorded then prints\n"
               "the same bytes, and COMMAND does not run. If COMMAND fails, nothing is recorded,\n"
               "and its status is the step's. It gets RESTANTE_STEP_KEY, which is the same on\n"
               "every attempt, as an idempotency key for what it does. A NAME that is used again\n"
               "is numbered. Steps that run side by side need names of their own.",
    .example = "receipt=$(restante step pay -- ./charge-card 80)",
    .run = run_step,
};
