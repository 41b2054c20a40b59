/* What a turn's earlier steps add to the time of its next. */
#include "measure.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "figures.h"
#include "restante.h"
#include "samples.h"

enum {
    EARLY = 5,
    LATE = 5000,
    PAIRS = 200,
};

/* In milliseconds. */
static double time_step(struct system_client *client, const struct restante_lease *lease,
                        int number)
{
    char body[WORK_PAYLOAD_BYTES + 64];
    snprintf(body, sizeof body, "{\"name\":\"step-%d\",\"result\":%s}", number, work_payload());
    const int64_t start = clock_steady_micros();
    restante_post(client, "leases", lease->receipt, "steps", body);
    const struct http_reply reply = restante_await(client);
    const int64_t end = clock_steady_micros();
    if (!strstr(reply.body.data, "\"duplicate\":false"))
        errx(EXIT_FAILURE, "step %d was not recorded: %s", number, reply.body.data);
    return (double)(end - start) / 1e3;
}

void measure_steps_on(const struct system_server *server, const char *subject)
{
    struct system_client client = restante_connect(server);
    const struct restante_lease old = restante_start_turn(&client);
    for (int number = 1; number < LATE; number++)
        time_step(&client, &old, number);
    struct samples early = {0}, late = {0};
    for (int pair = 0; pair < PAIRS; pair++) {
        const struct restante_lease fresh = restante_start_turn(&client);
        for (int number = 1; number < EARLY; number++)
            time_step(&client, &fresh, number);
        samples_add(&early, time_step(&client, &fresh, EARLY));
        samples_add(&late, time_step(&client, &old, LATE + pair));
    }
    const double early_p50 = samples_quantile(&early, 0.5), late_p50 = samples_quantile(&late, 0.5);
    figures_add((struct figures_name){"5th step", subject, "ms"}, early_p50);
    figures_add((struct figures_name){"5,000th step", subject, "ms"}, late_p50);
    fprintf(stderr, "long   %-14s 5th step %.3f ms, 5,000th %.3f ms\n", subject, early_p50,
            late_p50);
    samples_free(&early);
    samples_free(&late);
    wire_close(&client.wire);
}

void measure_steps(const struct options *options)
{
    for (int round = 0; round < options->rounds && options_want_row(options, "long"); round++) {
        struct system_server server = restante_start(options, NULL);
        measure_steps_on(&server, "restante");
        process_stop(&server.process);
    }
}
