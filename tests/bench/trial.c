#include "trial.h"

#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "figures.h"
#include "folder.h"
#include "usage.h"

#define WARM_UP_SECONDS 0.25

static struct system_tally take_tally(const struct system_server *server)
{
    struct system_client client = {.server = server};
    server->system->connect(&client);
    const struct system_tally tally = server->system->tally(&client);
    server->system->disconnect(&client);
    return tally;
}

static void check_count(const char *what, int64_t held, int64_t counted, int64_t doubtful)
{
    if (held < counted || held > counted + doubtful)
        errx(EXIT_FAILURE,
             "the server has %" PRId64 " more messages %s, but %" PRId64 " were counted", held,
             what, counted);
}

/* A step that failed may have taken effect all the same, so each leaves room for more. */
static void check_tally(const struct system_server *server, const struct work *work,
                        struct system_tally before, int64_t operations, int64_t failures)
{
    const struct system_tally after = take_tally(server);
    const int64_t sent = operations * work->messages, doubtful = failures * work->messages;
    const bool acks = work->steps[work->step_count - 1] == WORK_ACK;
    check_count("accepted", after.accepted - before.accepted, sent, doubtful);
    check_count("unfinished", after.unfinished - before.unfinished, acks ? 0 : sent, doubtful);
}

struct trial_cpu trial_cpu(const struct system_server *server)
{
    struct trial_cpu cpu = {.generator = usage_cpu_micros(getpid())};
    for (size_t i = 0; i < SYSTEM_MOST_PARTS && server->parts[i].name; i++)
        cpu.parts[i] = usage_family_cpu_micros(server->parts[i].pid);
    return cpu;
}

void trial_print_cpu(const struct system_server *server, struct trial_cpu before,
                     struct trial_cpu after, double operations)
{
    fputs("  CPU us each:", stderr);
    for (size_t i = 0; i < SYSTEM_MOST_PARTS && server->parts[i].name; i++)
        fprintf(stderr, " %s %.1f,", server->parts[i].name,
                (after.parts[i] - before.parts[i]) / operations);
    fprintf(stderr, " generator %.1f\n", (after.generator - before.generator) / operations);
}

struct load_result trial_run(const struct system_server *server, const struct work *work,
                             double seconds, const char *subject)
{
    const struct system_tally before = take_tally(server);
    work_set_payload_bytes(work->payload_bytes);
    struct load *load = load_open(server, work);
    folder_flush();
    const struct load_result warm_up = load_run(load, WARM_UP_SECONDS, INT64_MAX);
    const struct trial_cpu cpu_before = trial_cpu(server);
    const struct load_result result = load_run(load, seconds, INT64_MAX);
    const struct trial_cpu cpu_after = trial_cpu(server);
    load_close(load);
    work_set_payload_bytes(WORK_PAYLOAD_BYTES);
    check_tally(server, work, before, warm_up.operations + result.operations,
                warm_up.failures + result.failures);

    const double messages = (double)(result.operations * (work->messages ? work->messages : 1));
    figures_add((struct figures_name){work->name, subject, "/s"}, messages / result.seconds);
    if (result.failures > 0)
        warnx("%" PRId64 " steps failed, and were tried again", result.failures);

    fprintf(stderr, "%-6s %-14s %7.0f/s  p50 %6.1f ms  p99 %6.1f ms", work->name, subject,
            messages / result.seconds, result.p50, result.p99);
    trial_print_cpu(server, cpu_before, cpu_after, messages);
    return result;
}
