/* Preloaded into a daemon: kills it just before write number CRASH_AT. A write is a statement that
 * changes the store, or one of SQLite's own writes to a file. */
#include <dlfcn.h>
#include <signal.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static void count_write(void)
{
    static long writes;
    const char *fatal = getenv("CRASH_AT");
    if (fatal && ++writes == strtol(fatal, NULL, 10))
        raise(SIGKILL);
}

int sqlite3_step(sqlite3_stmt *statement)
{
    int (*real)(sqlite3_stmt *);
    *(void **)&real = dlsym(RTLD_NEXT, "sqlite3_step");
    if (!sqlite3_stmt_readonly(statement))
        count_write();
    return real(statement);
}

ssize_t pwrite64(int fd, const void *buf, size_t n, off64_t offset)
{
    count_write();
    return syscall(SYS_pwrite64, fd, buf, n, offset);
}
