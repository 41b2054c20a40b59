#include "figures.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "samples.h"

struct figure {
    struct figures_name name;
    struct samples values;
};

static struct arena arena;
static struct {
    struct figure *at;
    size_t count;
} figures;

static struct figure *find(struct figures_name name)
{
    for (size_t i = 0; i < figures.count; i++) {
        const struct figures_name *known = &figures.at[i].name;
        if (strcmp(known->what, name.what) == 0 && strcmp(known->subject, name.subject) == 0 &&
            strcmp(known->unit, name.unit) == 0)
            return &figures.at[i];
    }
    return NULL;
}

void figures_add(struct figures_name name, double value)
{
    struct figure *figure = find(name);
    if (!figure) {
        figure = ARENA_PUSH(&arena, &figures);
        figure->name = name;
    }
    samples_add(&figure->values, value);
}

double figures_median(struct figures_name name)
{
    struct figure *figure = find(name);
    return figure ? samples_quantile(&figure->values, 0.5) : NAN;
}

struct name_list figures_subjects(struct arena *into, const char *what)
{
    struct name_list subjects = {0};
    for (size_t i = 0; i < figures.count; i++) {
        if (strcmp(figures.at[i].name.what, what) == 0)
            *ARENA_PUSH(into, &subjects) = figures.at[i].name.subject;
    }
    return subjects;
}

struct figures_text figures_text(double value)
{
    struct figures_text out;
    const double last_digit = value > 0 ? pow(10, floor(log10(value)) - 2) : 1;
    const double rounded = round(value / last_digit) * last_digit;
    const int whole = (int)rounded;
    if (whole >= 1000000)
        snprintf(out.text, sizeof out.text, "%d,%03d,000", whole / 1000000, whole / 1000 % 1000);
    else if (whole >= 1000)
        snprintf(out.text, sizeof out.text, "%d,%03d", whole / 1000, whole % 1000);
    else
        snprintf(out.text, sizeof out.text, "%.3g", rounded);
    return out;
}
