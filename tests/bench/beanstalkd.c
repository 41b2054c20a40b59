/* beanstalkd: a tube for each mailbox. Choosing the tube is pipelined with the command that needs
 * it. It has no TLS and no batches. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "folder.h"
#include "system.h"

static void start(struct system_server *server)
{
    server->port = wire_free_port();
    char port[16];
    snprintf(port, sizeof port, "%d", server->port);
    server->process = (struct process){
        .argv =
            (const char *[]){"beanstalkd", "-l", "127.0.0.1", "-p", port, "-b", ".", "-f0", NULL},
        .dir = "beanstalkd",
        .unprivileged = true,
    };
    folder_remove(server->process.dir);
    process_start(&server->process);
    server->parts[0] = (struct system_part){"server", server->process.pid};

    struct wire wire;
    while (!wire_try_open(&wire, server->port, WIRE_PLAIN))
        process_await(&server->process);
    wire_close(&wire);
}

static void connect_client(struct system_client *client)
{
    wire_open(&client->wire, client->server->port, WIRE_PLAIN);
}

static void ask(struct system_client *client, enum work_step step)
{
    struct buffer *out = &client->wire.out;
    if (step == WORK_SEND)
        buffer_printf(out, "use %s\r\nput 0 0 60 %d\r\n%s\r\n", client->mailbox, WORK_PAYLOAD_BYTES,
                      work_payload());
    else if (step == WORK_RECEIVE)
        buffer_printf(out, "watch %s\r\nreserve-with-timeout 0\r\nignore %s\r\n", client->mailbox,
                      client->mailbox);
    else
        buffer_printf(out, "delete %s\r\n", client->receipt);
    wire_send(&client->wire);
}

static enum system_outcome hear_job(struct system_client *client)
{
    const char *reply = client->wire.in.data;
    if (!strstr(reply, "\nWATCHING 1\r\n"))
        return SYSTEM_PENDING;
    return system_outcome(sscanf(reply, "WATCHING 2 RESERVED %63s", client->receipt) == 1 &&
                          strstr(reply, work_payload()));
}

static enum system_outcome hear(struct system_client *client, enum work_step step)
{
    wire_read(&client->wire);
    if (step == WORK_RECEIVE)
        return hear_job(client);
    const char *reply = client->wire.in.data;
    const char *line_end = strchr(reply, '\n');
    if (!line_end || (step == WORK_SEND && !strchr(line_end + 1, '\n')))
        return SYSTEM_PENDING;
    return system_outcome(strstr(reply, step == WORK_SEND ? "\nINSERTED " : "DELETED\r\n"));
}

static int64_t statistic(const struct wire *wire, const char *label)
{
    const char *found = strstr(wire->in.data, label);
    if (!found)
        errx(EXIT_FAILURE, "beanstalkd's statistics have no %s", label);
    return strtoll(found + strlen(label), NULL, 10);
}

static struct system_tally tally(struct system_client *client)
{
    struct wire *wire = &client->wire;
    buffer_add_text(&wire->out, "stats\r\n");
    wire_send(wire);
    while (!strstr(wire->in.data, "\n\r\n")) {
        wire_wait(wire);
        wire_read(wire);
    }
    return (struct system_tally){
        .accepted = statistic(wire, "total-jobs:"),
        .unfinished =
            statistic(wire, "current-jobs-ready:") + statistic(wire, "current-jobs-reserved:"),
    };
}

const struct system beanstalkd_system = {
    "beanstalkd", start, connect_client, system_close_wire, ask, hear, tally,
};
