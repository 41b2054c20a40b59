/* Numbers whose quantiles are wanted. A zeroed set is empty. */
#ifndef RESTANTE_BENCH_SAMPLES_H
#define RESTANTE_BENCH_SAMPLES_H

#include "base/arena.h"

struct samples {
    double *at;
    size_t count;
    struct arena arena;
};

void samples_add(struct samples *samples, double value);

/* From 0, the least, to 1, the greatest. NAN if there are none. */
double samples_quantile(struct samples *samples, double quantile);

/* Leaves it empty and usable. */
void samples_free(struct samples *samples);

#endif
