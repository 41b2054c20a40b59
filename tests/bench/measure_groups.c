/* What groups and limits add to a claim. */
#include "measure.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "figures.h"
#include "restante.h"
#include "samples.h"

enum {
    GROUPS = 10000,
    CALLS_IN_A_BATCH = 500,
    CLAIMS = 500,
};

static struct http_reply call(struct system_client *client, const char *target, struct buffer *body)
{
    restante_request(client, target, buffer_bytes(body));
    buffer_free(body);
    return restante_await(client);
}

static void submit_one_each(struct system_client *client, const char *queue, const char *part,
                            bool grouped, int first, int end)
{
    while (first < end) {
        struct buffer body = {0};
        for (int i = 0; i < CALLS_IN_A_BATCH && first < end; i++, first++) {
            buffer_printf(&body,
                          "%s{\"method\":\"POST\",\"path\":\"/v1/conversations/%s-%s-%d/turns\","
                          "\"body\":{\"queue\":\"%s\",\"payload\":%s",
                          i ? "," : "{\"calls\":[", queue, part, first, queue, work_payload());
            if (grouped)
                buffer_printf(&body, ",\"group\":\"customer-%d\"", first);
            buffer_add_text(&body, "}}");
        }
        buffer_add_text(&body, "]}");
        call(client, "POST /v1/batch", &body);
    }
}

static struct http_reply claim(struct system_client *client, const char *queue, int most)
{
    char target[64];
    snprintf(target, sizeof target, "POST /v1/queues/%s/claim", queue);
    struct buffer body = {0};
    buffer_printf(&body, "{\"max\":%d,\"leaseSeconds\":3600}", most);
    return call(client, target, &body);
}

/* Both queues have a turn running for each group but the first, and a turn ready for each. */
static void fill(struct system_client *client, const char *queue, bool grouped)
{
    submit_one_each(client, queue, "running", grouped, 1, GROUPS);
    for (int claimed = 1; claimed < GROUPS; claimed += CALLS_IN_A_BATCH)
        claim(client, queue, CALLS_IN_A_BATCH);
    submit_one_each(client, queue, "ready", grouped, 1, GROUPS);
    submit_one_each(client, queue, "ready", grouped, 0, 1);
}

static double time_claim(struct system_client *client, const char *queue)
{
    const int64_t start = clock_steady_micros();
    const struct http_reply reply = claim(client, queue, 1);
    const int64_t end = clock_steady_micros();
    if (!restante_take_delivery(client, &reply))
        errx(EXIT_FAILURE, "a claim on the queue %s got nothing", queue);
    char target[128];
    snprintf(target, sizeof target, "POST /v1/leases/%s/release", client->receipt);
    call(client, target, &(struct buffer){0});
    return (double)(end - start) / 1e3;
}

static void measure_claims(struct system_client *client)
{
    struct samples plain = {0}, grouped = {0};
    for (int i = 0; i < CLAIMS; i++) {
        samples_add(&plain, time_claim(client, "plain"));
        samples_add(&grouped, time_claim(client, "grouped"));
    }
    const double plain_p50 = samples_quantile(&plain, 0.5);
    const double grouped_p50 = samples_quantile(&grouped, 0.5);
    figures_add((struct figures_name){"claim p50", "no groups", "ms"}, plain_p50);
    figures_add((struct figures_name){"claim p50", "10,000 groups", "ms"}, grouped_p50);
    fprintf(stderr, "groups claim p50 %.3f ms, and %.3f ms with none\n", grouped_p50, plain_p50);
    samples_free(&plain);
    samples_free(&grouped);
}

void measure_groups(const struct options *options)
{
    if (!options_want_row(options, "groups"))
        return;
    struct system_server server =
        restante_start(options, "coordinator.max-active-conversations=100000");
    restante_administer(&server, "PUT /administration/workspaces/default/queues/grouped",
                        "{\"maxRunningPerGroup\":1}");
    struct system_client client = restante_connect(&server);
    work_set_payload_bytes(WORK_PAYLOAD_BYTES);
    fill(&client, "plain", false);
    fill(&client, "grouped", true);
    const struct bytes scrape = restante_scrape(&client);
    if (restante_metric(scrape, "eddi_coordinator_queue_depth") != 2 * (2 * GROUPS - 1))
        errx(EXIT_FAILURE, "some of the groups' turns were refused");
    for (int round = 0; round < options->rounds; round++)
        measure_claims(&client);
    wire_close(&client.wire);
    process_stop(&server.process);
}
