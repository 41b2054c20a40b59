#include "base/clock.h"

#include <math.h>
#include <time.h>

static int64_t micros(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

int64_t clock_wall(void)
{
    return micros(CLOCK_REALTIME) / 1000;
}

int64_t clock_steady(void)
{
    return micros(CLOCK_MONOTONIC) / 1000;
}

int64_t clock_steady_micros(void)
{
    return micros(CLOCK_MONOTONIC);
}

int64_t clock_from_seconds(double seconds)
{
    const int64_t rounded = llround(seconds * CLOCK_SECOND);
    return rounded == 0 && seconds > 0 ? 1 : rounded;
}
