#include "samples.h"

#include <math.h>
#include <stdlib.h>

void samples_add(struct samples *samples, double value)
{
    *ARENA_PUSH(&samples->arena, samples) = value;
}

static int ascending(const void *first, const void *second)
{
    const double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

double samples_quantile(struct samples *samples, double quantile)
{
    if (samples->count == 0)
        return NAN;
    qsort(samples->at, samples->count, sizeof *samples->at, ascending);
    const double place = quantile * (double)(samples->count - 1);
    const double below = samples->at[(size_t)floor(place)];
    const double above = samples->at[(size_t)ceil(place)];
    return below + (above - below) * (place - floor(place));
}

void samples_free(struct samples *samples)
{
    arena_free(&samples->arena);
    *samples = (struct samples){0};
}
