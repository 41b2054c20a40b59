#include "folder.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/result.h"
#include "samples.h"

enum {
    SHOWN_LOG_BYTES = 2000,
    SYNCS = 200,
};

static volatile sig_atomic_t runner;

static void pass_on(int number)
{
    if (runner > 0)
        kill(runner, number);
}

static void show_log(void)
{
    struct buffer log = {0};
    if (folder_read(FOLDER_LOG, &log) && log.size > 0) {
        const size_t skipped = log.size > SHOWN_LOG_BYTES ? log.size - SHOWN_LOG_BYTES : 0;
        fprintf(stderr, "The last server's log ends:\n%s", log.data + skipped);
    }
    buffer_free(&log);
}

static _Noreturn void outlive_runner(const char *folder)
{
    signal(SIGINT, pass_on);
    signal(SIGTERM, pass_on);
    signal(SIGHUP, pass_on);
    int status = 0;
    waitpid(runner, &status, 0);
    runner = 0;
    if (WIFEXITED(status) && WEXITSTATUS(status) != 0)
        show_log();
    while (wait(NULL) > 0)
        continue;
    folder_remove(folder);
    if (WIFSIGNALED(status))
        errx(RESULT_EXIT_FAILED, "ended by signal %d", WTERMSIG(status));
    exit(WEXITSTATUS(status));
}

void folder_enter(const char *parent)
{
    if (chdir(parent) != 0)
        err(RESULT_EXIT_USAGE, "%s", parent);

    /* Under root the peers run as another user, who must be able to pass through. */
    char name[] = "restante-bench.XXXXXX";
    if (!mkdtemp(name) || chmod(name, 0711) != 0 || chdir(name) != 0)
        err(RESULT_EXIT_FAILED, "cannot make a folder in %s", parent);

    prctl(PR_SET_CHILD_SUBREAPER, 1);
    runner = fork();
    if (runner < 0)
        err(RESULT_EXIT_FAILED, "fork");
    if (runner > 0)
        outlive_runner(get_current_dir_name());
    prctl(PR_SET_PDEATHSIG, SIGTERM);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

void folder_remove(const char *path)
{
    if (nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS) != 0 && errno != ENOENT)
        err(RESULT_EXIT_FAILED, "cannot remove %s", path);
}

void folder_flush(void)
{
    const int folder = open(".", O_RDONLY | O_CLOEXEC);
    if (folder < 0 || syncfs(folder) != 0)
        err(RESULT_EXIT_FAILED, "cannot flush the disk");
    close(folder);
}

double folder_time_sync(void)
{
    static const char page[4096] = {1};

    folder_flush();
    const int file = open("sync", O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    struct samples times = {0};
    for (int i = 0; i < SYNCS; i++) {
        const int64_t start = clock_steady_micros();
        if (pwrite(file, page, sizeof page, 0) != sizeof page || fdatasync(file) != 0)
            err(RESULT_EXIT_FAILED, "cannot sync a file");
        samples_add(&times, (double)(clock_steady_micros() - start) / 1e3);
    }
    close(file);
    const double median = samples_quantile(&times, 0.5);
    samples_free(&times);
    return median;
}

bool folder_read(const char *path, struct buffer *text)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    text->size = 0;
    char piece[4096];
    ssize_t size;
    do {
        size = read(file, piece, sizeof piece);
        buffer_add(text, (struct bytes){piece, size > 0 ? (size_t)size : 0});
    } while (size > 0);
    close(file);
    return size == 0;
}
