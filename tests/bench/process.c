#include "process.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <grp.h>
#include <limits.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "folder.h"

#define LONGEST_START (60 * CLOCK_SECOND)

/* NULL if the process runs as we do. */
static const struct passwd *user_of(const struct process *process)
{
    if (!process->unprivileged || geteuid() != 0)
        return NULL;
    const struct passwd *user = getpwnam("nobody");
    if (!user)
        errx(EXIT_FAILURE, "there is no user 'nobody' to run the peers as");
    return user;
}

static void hand_over(const struct process *process, const char *path)
{
    const struct passwd *user = user_of(process);
    if (user && chown(path, user->pw_uid, user->pw_gid) != 0)
        err(EXIT_FAILURE, "cannot give %s to nobody", path);
}

static void make_dir(const struct process *process)
{
    if (mkdir(process->dir, 0700) != 0 && errno != EEXIST)
        err(EXIT_FAILURE, "cannot make %s", process->dir);
    hand_over(process, process->dir);
}

static _Noreturn void become(const struct process *process, int log)
{
    const struct passwd *user = user_of(process);
    if (setpgid(0, 0) != 0 || dup2(log, STDOUT_FILENO) < 0 || dup2(log, STDERR_FILENO) < 0 ||
        (process->dir && chdir(process->dir) != 0) ||
        (user && (setgroups(0, NULL) || setgid(user->pw_gid) || setuid(user->pw_uid))))
        err(EXIT_FAILURE, "cannot prepare to run %s", process->argv[0]);
    prctl(PR_SET_PDEATHSIG, process->stop_signal); /* after setuid(), which clears it */
    signal(SIGPIPE, SIG_DFL);
    execvp(process->argv[0], (char *const *)process->argv);
    err(EXIT_FAILURE, "cannot run %s", process->argv[0]);
}

const char *process_find(struct arena *arena, const char *pattern)
{
    glob_t found;
    if (glob(pattern, 0, NULL, &found) != 0)
        errx(EXIT_FAILURE, "there is no %s; ./dev bench installs the peers", pattern);
    const char *last = arena_printf(arena, "%s", found.gl_pathv[found.gl_pathc - 1]);
    globfree(&found);
    return last;
}

void process_start(struct process *process)
{
    if (process->dir)
        make_dir(process);
    if (process->stop_signal == 0)
        process->stop_signal = SIGTERM;
    const int log = open(FOLDER_LOG, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600);
    if (log < 0 || fflush(NULL) != 0 || (process->pid = fork()) < 0)
        err(EXIT_FAILURE, "cannot start %s", process->argv[0]);
    if (process->pid == 0)
        become(process, log);
    close(log);
    process->started_at = clock_steady();
}

void process_stop(struct process *process)
{
    kill(process->pid, process->stop_signal);
    waitpid(process->pid, NULL, 0);
    process->pid = 0;
}

void process_run(struct process *process)
{
    process_start(process);
    int status;
    if (waitpid(process->pid, &status, 0) < 0 || status != 0)
        errx(EXIT_FAILURE, "%s failed", process->argv[0]);
}

void process_await(const struct process *process)
{
    if (waitpid(process->pid, NULL, WNOHANG) != 0)
        errx(EXIT_FAILURE, "a server ended as it started");
    if (clock_steady() - process->started_at > LONGEST_START)
        errx(EXIT_FAILURE, "a server was not ready in %g s", clock_seconds(LONGEST_START));
    usleep(5000);
}

void process_give_file(const struct process *process, const char *name, const char *text)
{
    make_dir(process);
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", process->dir, name);
    const int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (file < 0 || dprintf(file, "%s", text) < 0 || close(file) != 0)
        err(EXIT_FAILURE, "cannot write %s", path);
    hand_over(process, path);
}

void process_give_certificate(const struct process *process)
{
    struct process openssl = *process;
    openssl.argv = (const char *[]){"openssl",
                                    "req",
                                    "-x509",
                                    "-newkey",
                                    "ec",
                                    "-pkeyopt",
                                    "ec_paramgen_curve:P-256",
                                    "-nodes",
                                    "-subj",
                                    "/CN=localhost",
                                    "-keyout",
                                    "tls.key",
                                    "-out",
                                    "tls.crt",
                                    NULL};
    process_run(&openssl);
}
