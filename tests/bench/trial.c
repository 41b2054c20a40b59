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

struct cpu {
    double parts[SYSTEM_MOST_PARTS];
    double generator;
};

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

static struct load_result run_metered(const struct system_server *server, struct load *load,
                                      double seconds, struct cpu *cpu)
{
    for (size_t i = 0; i < SYSTEM_MOST_PARTS && server->parts[i].name; i++)
        cpu->parts[i] = -usage_family_cpu_micros(server->parts[i].pid);
    cpu->generator = -usage_cpu_micros(getpid());
    const struct load_result result = load_run(load, seconds, INT64_MAX);
    cpu->generator += usage_cpu_micros(getpid());
    for (size_t i = 0; i < SYSTEM_MOST_PARTS && server->parts[i].name; i++)
        cpu->parts[i] += usage_family_cpu_micros(server->parts[i].pid);
    return result;
}

struct load_result trial_run(const struct system_server *server, const struct work *work,
                             double seconds, const char *subject)
{
    const struct system_tally before = take_tally(server);
    work_set_payload_bytes(work->payload_bytes);
    struct load *load = load_open(server, work);
    folder_flush();
    const struct load_result warm_up = load_run(load, WARM_UP_SECONDS, INT64_MAX);
    struct cpu cpu = {0};
    const struct load_result result = run_metered(server, load, seconds, &cpu);
    load_close(load);
    work_set_payload_bytes(WORK_PAYLOAD_BYTES);
    check_tally(server, work, before, warm_up.operations + result.operations,
                warm_up.failures + result.failures);

    const double messages = (double)(result.operations * (work->messages ? work->messages : 1));
    figures_add((struct figures_name){work->name, subject, "/s"}, messages / result.seconds);
    if (result.failures > 0)
        warnx("%" PRId64 " steps failed, and were tried again", result.failures);

    fprintf(stderr, "%-6s %-14s %7.0f/s  p50 %6.1f ms  p99 %6.1f ms  CPU us each:", work->name,
            subject, messages / result.seconds, result.p50, result.p99);
    for (size_t i = 0; i < SYSTEM_MOST_PARTS && server->parts[i].name; i++)
        fprintf(stderr, " %s %.1f,", server->parts[i].name, cpu.parts[i] / messages);
    fprintf(stderr, " generator %.1f\n", cpu.generator / messages);
    return result;
}
