/* Preloaded into the CLI: its timers run ten times as fast, so that a test can outlast them. */
#include <poll.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "fast_clock.h"

#define NANOS INT64_C(1000000000)

static struct timespec time_of(int64_t nanos)
{
    return (struct timespec){nanos / NANOS, nanos % NANOS};
}

int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
    const int outcome = (int)syscall(SYS_clock_gettime, clock_id, tp);
    if (clock_id != CLOCK_REALTIME && clock_id != CLOCK_REALTIME_COARSE)
        *tp = time_of((tp->tv_sec * NANOS + tp->tv_nsec) * FAST_CLOCK_SPEED);
    return outcome;
}

int poll(struct pollfd *fds, nfds_t nfds, int timeout)
{
    struct timespec limit = time_of(timeout * (NANOS / 1000) / FAST_CLOCK_SPEED);
    return (int)syscall(SYS_ppoll, fds, nfds, timeout < 0 ? NULL : &limit, NULL, 0);
}
