/* How long a message takes to reach a receiver that is parked. */
#include "measure.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "figures.h"
#include "folder.h"
#include "load.h"
#include "restante.h"
#include "samples.h"

enum {
    QUIET_MICROS = 10000, /* before each timing: the receiver parks, and all else comes to rest */
    FEWEST_TIMINGS = 20,
};

struct scene {
    struct system_client sender, receiver;
    struct samples lone, woken; /* milliseconds */
};

static double millis_since(int64_t micros)
{
    return (double)(clock_steady_micros() - micros) / 1e3;
}

static void time_lone_send(struct scene *scene)
{
    scene->sender.mailbox = work_mailbox(0);
    usleep(QUIET_MICROS);
    const int64_t start = clock_steady_micros();
    restante_do(&scene->sender, WORK_SEND);
    samples_add(&scene->lone, millis_since(start));
}

static void time_wake(struct scene *scene)
{
    struct system_client *receiver = &scene->receiver;
    scene->sender.mailbox = receiver->mailbox;
    restante_ask_mailbox(receiver, "receive", "{\"max\":1,\"waitSeconds\":20}");
    usleep(QUIET_MICROS);

    const int64_t start = clock_steady_micros();
    restante_system.ask(&scene->sender, WORK_SEND);
    const struct http_reply delivery = restante_await(receiver);
    samples_add(&scene->woken, millis_since(start));

    restante_await(&scene->sender);
    if (!restante_take_delivery(receiver, &delivery))
        errx(EXIT_FAILURE, "a parked receiver was not given its message");
    restante_do(receiver, WORK_ACK);
}

/* A burst leaves nginx with kept connections to every worker. */
static void warm_up(const struct system_server *server)
{
    struct load *load = load_open(server, &work_cycle);
    load_run(load, 0.25, INT64_MAX);
    load_close(load);
    folder_flush();
}

void measure_wake_between(const struct system_server *sending,
                          const struct system_server *receiving, const char *subject)
{
    warm_up(sending);
    if (receiving != sending)
        warm_up(receiving);
    struct scene scene = {.sender = restante_connect(sending),
                          .receiver = restante_connect(receiving)};
    scene.receiver.mailbox = work_mailbox(1);

    const int64_t deadline = clock_steady() + clock_from_seconds(sending->options->seconds);
    while (clock_steady() < deadline || scene.woken.count < FEWEST_TIMINGS) {
        time_wake(&scene);
        time_lone_send(&scene);
    }

    const double lone = samples_quantile(&scene.lone, 0.5);
    const double woken = samples_quantile(&scene.woken, 0.5);
    figures_add((struct figures_name){"lone send p50", subject, "ms"}, lone);
    figures_add((struct figures_name){"wake p50", subject, "ms"}, woken);
    fprintf(stderr, "wake   p50 %.2f ms, a lone send %.2f ms, from %zu of each\n", woken, lone,
            scene.woken.count);

    samples_free(&scene.lone);
    samples_free(&scene.woken);
    wire_close(&scene.sender.wire);
    wire_close(&scene.receiver.wire);
}

void measure_wake(const struct options *options)
{
    for (int round = 0; round < options->rounds && options_want_row(options, "wake"); round++) {
        struct system_server server = restante_start(options, NULL);
        measure_wake_between(&server, &server, "restante");
        process_stop(&server.process);
    }
}
