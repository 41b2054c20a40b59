/* Turns through the libraries, beside their peers. A trial is a script, which prints a line of
 * JSON. */
#include "measure.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "base/memory.h"
#include "figures.h"
#include "folder.h"
#include "restante.h"

static const struct library {
    const char *row, *system_name; /* as the options have them */
    const char *name;
    const struct system *system;
    const char *dir; /* the server's */
    int steps;       /* recorded in each turn */
} libraries[] = {
    {"node", "restante", "typescript", &restante_system, RESTANTE_DIR, 0},
    {"node", "bullmq", "bullmq", &redis_system, "redis", 0},
    {"node", "restate", "restate", &restate_system, "restate", 0},
    {"node", "dbos", "dbos", &postgresql_system, "postgresql", 0},
    {"python", "restante", "python", &restante_system, RESTANTE_DIR, 0},
};

static double field(const struct buffer *output, const char *quoted_name)
{
    const char *found = strstr(output->data, quoted_name);
    if (!found)
        errx(EXIT_FAILURE, "a trial did not print %s", quoted_name);
    return strtod(strchr(found, ':') + 1, NULL);
}

static void record(const struct library *library)
{
    struct buffer output = {0};
    if (!folder_read(FOLDER_LOG, &output))
        err(EXIT_FAILURE, "%s", FOLDER_LOG);
    const double rate = field(&output, "\"turnsPerSecond\"");
    const double latency = field(&output, "\"latencyMs\"");
    figures_add((struct figures_name){library->row, library->name, "/s"}, rate);
    figures_add((struct figures_name){library->row, library->name, "ms"}, latency);
    fprintf(stderr, "%-6s %-12s %s turns/s, a lone turn %.2f ms, client CPU %.1f us each\n",
            library->row, library->name, figures_text(rate).text, latency,
            field(&output, "\"cpuMicros\""));
    buffer_free(&output);
}

static void run_trial(const struct options *options, const struct library *library)
{
    struct system_server server = {.system = library->system, .options = options};
    library->system->start(&server);
    folder_flush();
    struct arena arena = {0};
    const bool is_python = strcmp(library->name, "python") == 0;
    struct process script = {
        .argv = (const char *[]){is_python ? "/usr/bin/python3" : "node", /* with Debian's h11 */
                                 arena_printf(&arena, "%s/turns.%s", options->scripts,
                                              is_python ? "py" : "mjs"),
                                 arena_printf(&arena, "%g", options->seconds), library->dir,
                                 arena_printf(&arena, "%d", server.port), server.secret,
                                 arena_printf(&arena, "%d", library->steps), library->name, NULL},
    };
    process_run(&script);
    record(library);
    process_stop(&server.process);
    arena_free(&arena);
}

void measure_libraries(const struct options *options)
{
    for (int round = 0; round < options->rounds; round++) {
        for (size_t i = 0; i < COUNT_OF(libraries); i++) {
            const struct library *library = &libraries[round % 2 ? COUNT_OF(libraries) - 1 - i : i];
            if (options_want_row(options, library->row) &&
                options_want_system(options, library->system_name))
                run_trial(options, library);
        }
    }
}
