#include "cli/runner/descendants.h"

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdalign.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_GROUPS = 4096, /* in one call; the rest wait for the next */
    MOST_STEPS = 4096,  /* up the tree, which may change while it is read */
    PATH_BYTES = 64,
};

/* The entries of a folder whose names are numbers. */
struct numbers {
    int fd;
    ssize_t at, size;
    alignas(struct dirent64) char entries[4096];
};

struct process {
    pid_t pid, parent, group;
    char state;
};

static void open_numbers(struct numbers *numbers, const char *path)
{
    numbers->fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    numbers->at = numbers->size = 0;
}

/* NULL after the last, and the folder is then closed. opendir() would allocate. */
static const char *next_number(struct numbers *numbers)
{
    while (numbers->fd >= 0) {
        if (numbers->at == numbers->size) {
            numbers->at = 0;
            numbers->size = getdents64(numbers->fd, numbers->entries, sizeof numbers->entries);
        }
        if (numbers->size <= 0) {
            close(numbers->fd);
            break;
        }
        const struct dirent64 *entry = (const void *)(numbers->entries + numbers->at);
        numbers->at += entry->d_reclen;
        if (entry->d_name[0] >= '0' && entry->d_name[0] <= '9')
            return entry->d_name;
    }
    return NULL;
}

static bool read_process(pid_t pid, struct process *process)
{
    char path[PATH_BYTES], line[256] = "";
    snprintf(path, sizeof path, "/proc/%d/stat", pid);
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    const ssize_t size = read(fd, line, sizeof line - 1);
    close(fd);
    /* It reads "PID (NAME) S PARENT GROUP ...", and the name may hold anything. */
    char *rest = size > 0 ? strrchr(line, ')') : NULL;
    if (!rest)
        return false;
    process->pid = pid;
    process->state = rest[strlen(") ")];
    process->parent = (pid_t)strtol(rest + strlen(") S"), &rest, 10);
    process->group = (pid_t)strtol(rest, NULL, 10);
    return true;
}

static bool descends(struct process process, pid_t root)
{
    struct process above = process;
    for (int step = 0; step < MOST_STEPS && above.parent > 1 && above.parent != root; step++) {
        const struct process below = above;
        /* A parent that has just ended has handed its children on. One that is hidden has not. */
        if (!read_process(below.parent, &above) &&
            (!read_process(process.pid, &above) || above.parent == below.parent))
            return false;
    }
    return above.parent == root;
}

static bool next_descendant(struct numbers *all, pid_t root, struct process *found)
{
    for (const char *name; (name = next_number(all));) {
        if (read_process((pid_t)strtol(name, NULL, 10), found) && descends(*found, root))
            return true;
    }
    return false;
}

void descendants_signal(int signal)
{
    /* All are found before any is signalled, to spare what a handler starts in order to tidy up. */
    pid_t groups[MOST_GROUPS];
    size_t count = 0;
    struct numbers all;
    open_numbers(&all, "/proc");
    for (struct process process; next_descendant(&all, getpid(), &process);) {
        size_t known = 0;
        while (known < count && groups[known] != process.group)
            known++;
        if (known == count && count < MOST_GROUPS && process.group > 1)
            groups[count++] = process.group;
    }
    for (size_t i = 0; i < count; i++) {
        if (signal == SIGTERM)
            kill(-groups[i], SIGCONT); /* a suspended process would not act on it */
        kill(-groups[i], signal);
    }
}

bool descendants_are_idle(pid_t root)
{
    bool are_idle = true;
    struct numbers all;
    open_numbers(&all, "/proc");
    for (struct process process; next_descendant(&all, root, &process);)
        are_idle = are_idle && process.state != 'R' && process.state != 'D';
    return are_idle;
}

static enum descendants_filter judge_descriptor(int folder, const char *name, ino_t ignored)
{
    /* The link's mode is that with which the descriptor was opened. */
    struct stat link, target;
    if (fstatat(folder, name, &link, AT_SYMLINK_NOFOLLOW) != 0 || (link.st_mode & S_IWUSR) ||
        fstatat(folder, name, &target, 0) != 0 || !S_ISFIFO(target.st_mode) ||
        target.st_ino == ignored)
        return DESCENDANTS_NO_FILTER;
    const int fd = openat(folder, name, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return DESCENDANTS_IDLE_FILTER;
    const bool busy = poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, 0) > 0;
    close(fd);
    return busy ? DESCENDANTS_BUSY_FILTER : DESCENDANTS_IDLE_FILTER;
}

enum descendants_filter descendants_find_filter(pid_t root, ino_t ignored)
{
    enum descendants_filter busiest = DESCENDANTS_NO_FILTER;
    struct numbers all, descriptors;
    open_numbers(&all, "/proc");
    for (struct process process; next_descendant(&all, root, &process);) {
        char path[PATH_BYTES];
        snprintf(path, sizeof path, "/proc/%d/fd", process.pid);
        open_numbers(&descriptors, path);
        /* Not only stdin: a filter that has just been forked has yet to move its pipe there. */
        for (const char *name; (name = next_number(&descriptors));) {
            const enum descendants_filter found = judge_descriptor(descriptors.fd, name, ignored);
            busiest = found > busiest ? found : busiest;
        }
    }
    return busiest;
}
