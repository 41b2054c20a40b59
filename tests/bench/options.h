/* What to measure, and for how long. */
#ifndef RESTANTE_BENCH_OPTIONS_H
#define RESTANTE_BENCH_OPTIONS_H

#include "base/name.h"

struct options {
    const char *restante;       /* the program */
    const char *scripts;        /* the folder of the libraries' trials */
    const char *dir;            /* where the temporary folder goes, and so which disk is measured */
    const char *rows, *systems; /* names with commas between them */
    bool goals;
    int rounds, connections, channels, stored;
    double seconds, idle_seconds;
    struct name_list settings; /* KEY=VALUE, for `restante serve` */
};

/* Exits after --help, and with a message if anything is wrong. */
struct options options_read(int argc, char **argv);

bool options_want_row(const struct options *options, const char *row);
bool options_want_system(const struct options *options, const char *system);

#endif
