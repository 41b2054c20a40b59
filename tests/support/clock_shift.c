/* Preloaded into a stack: adds to its wall clock the milliseconds that CLOCK_SHIFT_FILE holds. */
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

static const volatile int64_t *offset;

__attribute__((constructor)) static void map_offset(void)
{
    const char *path = getenv("CLOCK_SHIFT_FILE");
    const int file = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    const void *mapped = mmap(NULL, sizeof *offset, PROT_READ, MAP_SHARED, file, 0);
    if (mapped == MAP_FAILED)
        abort();
    close(file);
    offset = mapped;
}

int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
    const int outcome = (int)syscall(SYS_clock_gettime, clock_id, tp);
    if (offset && (clock_id == CLOCK_REALTIME || clock_id == CLOCK_REALTIME_COARSE)) {
        const int64_t nanos = tp->tv_sec * INT64_C(1000000000) + tp->tv_nsec + *offset * 1000000;
        *tp = (struct timespec){nanos / 1000000000, nanos % 1000000000};
    }
    return outcome;
}

int gettimeofday(struct timeval *restrict tv, void *restrict tz)
{
    (void)tz;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    *tv = (struct timeval){now.tv_sec, now.tv_nsec / 1000};
    return 0;
}

time_t time(time_t *timer)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    if (timer)
        *timer = now.tv_sec;
    return now.tv_sec;
}
