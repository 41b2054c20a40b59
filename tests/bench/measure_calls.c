/* Lists, output, suspensions, A2A and erasure, among few things and among many. calls.mjs makes the
 * calls, and names their figures. */
#include "measure.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "figures.h"
#include "folder.h"
#include "restante.h"

static void record(const char *among)
{
    static struct arena labels;
    static const char mark[] = "figure ";

    struct buffer output = {0};
    if (!folder_read(FOLDER_LOG, &output))
        err(EXIT_FAILURE, "%s", FOLDER_LOG);
    for (struct bytes rest = buffer_bytes(&output); rest.data;) {
        struct bytes line = bytes_split(&rest, '\n');
        if (strncmp(line.data, mark, strlen(mark)) != 0)
            continue;
        const char *label = arena_copy(&labels, bytes_split(&line, ':')).data + strlen(mark);
        const double micros = strtod(line.data, NULL);
        figures_add((struct figures_name){among, label, "µs"}, micros);
        fprintf(stderr, "calls  %-12s %s: %s us\n", among, label, figures_text(micros).text);
    }
    buffer_free(&output);
}

static void run_trial(const struct options *options, const char *count, const char *among)
{
    folder_remove(RESTANTE_DIR);
    struct system_server server =
        restante_serve(options, RESTANTE_DIR,
                       (const char *[]){"coordinator.max-queued=100000",
                                        "coordinator.max-active-conversations=100000", NULL});
    folder_flush();
    struct arena arena = {0};
    const char *script = arena_printf(&arena, "%s/calls.mjs", options->scripts);
    process_run(&(struct process){
        .argv = (const char *[]){"node", script, count, RESTANTE_DIR, options->restante, NULL}});
    record(among);
    process_stop(&server.process);
    arena_free(&arena);
}

void measure_calls(const struct options *options)
{
    for (int round = 0; round < options->rounds && options_want_row(options, "calls"); round++) {
        run_trial(options, "1000", "among few");
        run_trial(options, "10000", "among many");
    }
}
