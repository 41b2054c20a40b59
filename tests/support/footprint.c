#include "support/footprint.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

#include "support/files.h"

static int64_t status_bytes(pid_t pid, const char *field)
{
    const char *status = files_read("/proc/%d/status", pid);
    const char *line = status ? strstr(status, field) : NULL;
    if (!line)
        unit_fail(UNIT_HERE, "process %d has no %s", pid, field);
    return strtoll(line + strlen(field), NULL, 10) * 1024;
}

static int64_t count_descriptors(pid_t pid)
{
    DIR *folder = opendir(scratch_text("/proc/%d/fd", pid));
    if (!folder)
        unit_fail(UNIT_HERE, "process %d is gone", pid);
    int64_t count = 0;
    for (const struct dirent *entry; (entry = readdir(folder));)
        count += entry->d_name[0] != '.';
    closedir(folder);
    return count;
}

static int64_t cpu_time(pid_t pid)
{
    clockid_t clock;
    struct timespec used;
    if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &used) != 0)
        unit_fail(UNIT_HERE, "process %d is gone", pid);
    return used.tv_sec * 1000 + used.tv_nsec / 1000000;
}

static struct process_list list_workers(const struct stack *stack)
{
    const struct process_list workers = process_children(stack_pid(stack, STACK_POOL));
    assert_true(workers.count > 0);
    return workers;
}

struct footprint footprint_of_workers(const struct stack *stack)
{
    const struct process_list workers = list_workers(stack);
    struct footprint sum = {0};
    for (size_t i = 0; i < workers.count; i++) {
        sum.heap += status_bytes(workers.at[i], "RssAnon:");
        sum.descriptors += count_descriptors(workers.at[i]);
        sum.cpu += cpu_time(workers.at[i]);
    }
    return sum;
}

void footprint_cap_workers(const struct stack *stack, int64_t room)
{
    /* A thread's first malloc() reserves 64 MiB of addresses, so each must have run a round. */
    http_put(stack->admin, "/administration/workspaces/default", "{}");
    const struct process_list workers = list_workers(stack);
    for (size_t i = 0; FOOTPRINT_TELLS_MEMORY && i < workers.count; i++) {
        const rlim_t cap = (rlim_t)(status_bytes(workers.at[i], "VmSize:") + room);
        assert_int_equal(prlimit(workers.at[i], RLIMIT_AS, &(struct rlimit){cap, cap}, NULL), 0);
    }
}
