/* Preloaded into a stack: fails the system calls on its store as DISK_FAULT_FILE says. */
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "disk.h"

static const volatile enum disk_fault *fault;

__attribute__((constructor)) static void map_fault(void)
{
    const char *path = getenv("DISK_FAULT_FILE");
    const int file = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    const void *mapped = mmap(NULL, sizeof *fault, PROT_READ, MAP_SHARED, file, 0);
    if (mapped == MAP_FAILED)
        abort();
    close(file);
    fault = mapped;
}

static enum disk_fault fault_on(int fd)
{
    if (!fault || *fault == DISK_SOUND)
        return DISK_SOUND;
    char link[32], path[4096] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    const bool is_store = readlink(link, path, sizeof path - 1) > 0 && strstr(path, "/restante.db");
    return is_store ? *fault : DISK_SOUND;
}

static int fail_with(int reason)
{
    errno = reason;
    return -1;
}

ssize_t pread64(int fd, void *buf, size_t nbytes, off64_t offset)
{
    if (fault_on(fd) == DISK_ALL_FAILS)
        return fail_with(EIO);
    return syscall(SYS_pread64, fd, buf, nbytes, offset);
}

ssize_t pwrite64(int fd, const void *buf, size_t n, off64_t offset)
{
    const enum disk_fault now = fault_on(fd);
    if (now == DISK_ALL_FAILS || now == DISK_WRITES_FAIL)
        return fail_with(EIO);
    if (now == DISK_FULL)
        return fail_with(ENOSPC);
    return syscall(SYS_pwrite64, fd, buf, n, offset);
}

int fsync(int fd)
{
    enum disk_fault now;
    while ((now = fault_on(fd)) == DISK_SYNCS_HANG) {
        chmod(getenv("DISK_FAULT_FILE"), DISK_HUNG_MODE);
        usleep(10000);
    }
    if (now == DISK_ALL_FAILS || now == DISK_SYNCS_FAIL)
        return fail_with(EIO);
    return (int)syscall(SYS_fsync, fd);
}

int fdatasync(int fildes)
{
    return fsync(fildes);
}
