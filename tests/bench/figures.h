/* What the run has measured: for each figure, one value from each round. */
#ifndef RESTANTE_BENCH_FIGURES_H
#define RESTANTE_BENCH_FIGURES_H

#include "base/name.h"

/* A figure is named by what was measured, of which subject, and in which unit. The subject is a
 * system or a state of Restante's store. The strings must last for the whole run. */
struct figures_name {
    const char *what, *subject, *unit;
};

void figures_add(struct figures_name name, double value);

/* NAN if it was not measured. */
double figures_median(struct figures_name name);

/* Those that have a figure of `what`, in the order of their first. */
struct name_list figures_subjects(struct arena *into, const char *what);

/* Three significant digits, with commas between the thousands. */
struct figures_text {
    char text[32];
};
struct figures_text figures_text(double value);

#endif
