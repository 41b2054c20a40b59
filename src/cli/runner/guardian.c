/* The guardian is forked from a process with threads, so its side may not allocate or lock.
 *
 * The two talk in packets of one number. The guardian sends the program's pid or a negated errno,
 * then the program's status, and hangs up when it has no child left. The runner sends a time to
 * kill at, DISMISSAL or HALT. */
#include "cli/runner/guardian.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "cli/runner/descendants.h"

enum {
    DISMISSAL = 0,
    HALT = -1,
    RUNNER_FD = STDERR_FILENO + 1,
    KILL_INTERVAL = 100, /* a process may fork while the others are being killed */
};

struct watch {
    const struct guardian_plan *plan;
    pid_t program; /* 0 once it has been reaped */
    int runner, deaths;
    int64_t kill_at; /* steady; 0 until they are to stop */
};

static void tell(int fd, int64_t number)
{
    send(fd, &number, sizeof number, MSG_NOSIGNAL);
}

/* False once the other side has gone. */
static bool hear(int fd, int64_t *number)
{
    /* A peer that leaves packets unread gives one reset, ahead of those that it sent itself. */
    ssize_t got;
    while ((got = recv(fd, number, sizeof *number, 0)) < 0 &&
           (errno == EINTR || errno == ECONNRESET))
        continue;
    return got == sizeof *number;
}

static _Noreturn void become_program(const struct guardian_plan *plan, int failure)
{
    /* Away from the terminal, Ctrl-C does not reach it and a prompt cannot suspend it. */
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_NOFILE, &plan->descriptors);
    signal(SIGPIPE, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    execvpe(plan->argv[0], (char *const *)plan->argv, (char *const *)plan->environment);
    const int error = errno;
    _exit(write(failure, &error, sizeof error) < 0 ? 126 : 127);
}

/* Its pid, or a negated errno. */
static pid_t start_program(const struct guardian_plan *plan)
{
    int failure[2], error = 0;
    const pid_t pid = pipe2(failure, O_CLOEXEC) == 0 ? fork() : -1;
    if (pid < 0)
        return -errno;
    if (pid == 0)
        become_program(plan, failure[1]);
    close(failure[1]);
    if (read(failure[0], &error, sizeof error) <= 0)
        return pid;
    waitpid(pid, NULL, 0);
    return -error;
}

/* Whoever kills the runner by its name or its command line must not hit its guardians too. */
static void take_own_name(void)
{
    static const char name[] = "guardian";

    prctl(PR_SET_NAME, name);
    const int fd = open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return;
    char chunk[4096];
    size_t size = 0;
    for (ssize_t got; (got = read(fd, chunk, sizeof chunk)) > 0;)
        size += (size_t)got;
    close(fd);
    if (size >= sizeof name)
        strncpy(program_invocation_name, name, size);
}

/* False once there is no child left, and so no descendant. */
static bool reap(struct watch *watch)
{
    int status;
    pid_t pid;
    while ((pid = waitpid(-1, &status, WNOHANG | __WALL)) > 0) {
        if (pid == watch->program) {
            tell(watch->runner, status);
            watch->program = 0;
        }
    }
    return pid == 0;
}

/* False at a dismissal. */
static bool obey(struct watch *watch)
{
    int64_t kill_at;
    if (!hear(watch->runner, &kill_at)) {
        watch->runner = -1;
        kill_at = clock_steady() + watch->plan->orphan_grace;
    }
    if (kill_at == DISMISSAL)
        return false;
    if (kill_at == HALT) {
        if (watch->program != 0)
            kill(-watch->program, SIGSTOP); /* first, since a shell can see its jobs stop */
        descendants_signal(SIGSTOP);
        kill_at = clock_steady();
    } else if (watch->kill_at == 0) {
        descendants_signal(SIGTERM);
    }
    watch->kill_at = clock_earlier(watch->kill_at, kill_at);
    return true;
}

/* Gives the time until it should be called again, for poll(). */
static int kill_if_due(const struct watch *watch)
{
    if (watch->kill_at == 0)
        return -1;
    const int64_t left = watch->kill_at - clock_steady();
    if (left > 0)
        return (int)left;
    descendants_signal(SIGKILL);
    if (watch->program != 0)
        kill(-watch->program, SIGKILL); /* /proc may hide it */
    return KILL_INTERVAL;
}

static void keep_watch(struct watch *watch)
{
    while (reap(watch)) {
        struct pollfd polled[] = {{watch->runner, POLLIN, 0}, {watch->deaths, POLLIN, 0}};
        poll(polled, 2, kill_if_due(watch));
        struct signalfd_siginfo death;
        if ((polled[0].revents && !obey(watch)) ||
            (polled[1].revents && read(watch->deaths, &death, sizeof death) < 0))
            return;
    }
}

static _Noreturn void become_guardian(const struct guardian_plan *plan, const int standard[3],
                                      int runner)
{
    /* Neither a signal to the runner's process group nor any that can be blocked ends it. */
    setsid();
    sigset_t signals;
    sigfillset(&signals);
    sigprocmask(SIG_SETMASK, &signals, NULL);
    prctl(PR_SET_CHILD_SUBREAPER, 1);

    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        dup2(standard[fd], fd);
    dup3(runner, RUNNER_FD, O_CLOEXEC);
    closefrom(RUNNER_FD + 1); /* the runner's connections, and the pipes of other runs */

    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    struct watch watch = {plan, .runner = RUNNER_FD, .deaths = signalfd(-1, &signals, SFD_CLOEXEC)};
    watch.program = watch.deaths < 0 ? -errno : start_program(plan);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        close(fd);
    take_own_name();
    tell(watch.runner, watch.program);
    keep_watch(&watch);
    for (size_t i = 0; i < COUNT_OF(plan->temporaries) && plan->temporaries[i]; i++)
        unlink(plan->temporaries[i]);
    _exit(EXIT_SUCCESS);
}

int guardian_start(struct guardian *guardian, const struct guardian_plan *plan,
                   const int standard[static 3])
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return errno;
    const pid_t pid = fork();
    if (pid == 0)
        become_guardian(plan, standard, ends[1]);
    int64_t started = pid < 0 ? -errno : -ECHILD;
    close(ends[1]);
    if (pid < 0) {
        close(ends[0]);
        return (int)-started;
    }
    hear(ends[0], &started);
    *guardian = (struct guardian){pid, started > 0 ? (pid_t)started : 0, .fd = ends[0]};
    if (started > 0)
        return 0;
    guardian_dismiss(guardian);
    return (int)-started;
}

void guardian_listen(struct guardian *guardian)
{
    int64_t status;
    if (hear(guardian->fd, &status)) {
        guardian->status = (int)status;
    } else {
        if (!guardian->program_ended)
            guardian->status = W_EXITCODE(0, SIGKILL); /* it dies with its guardian */
        guardian_dismiss(guardian);
    }
    guardian->program_ended = true;
}

void guardian_stop(const struct guardian *guardian, int64_t kill_at)
{
    if (guardian->fd >= 0)
        tell(guardian->fd, kill_at);
}

void guardian_halt(const struct guardian *guardian)
{
    guardian_stop(guardian, HALT);
}

void guardian_dismiss(struct guardian *guardian)
{
    if (guardian->fd < 0)
        return;
    tell(guardian->fd, DISMISSAL);
    int status = 0;
    waitpid(guardian->pid, &status, 0);
    /* With the guardian killed, the program's own group is all that can still be found. */
    if (WIFSIGNALED(status) && guardian->program != 0)
        kill(-guardian->program, SIGKILL);
    close(guardian->fd);
    *guardian = (struct guardian){.fd = -1, .program_ended = true, .status = guardian->status};
}
