/* Redis Streams: a stream with one consumer group for each mailbox. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/id.h"
#include "base/memory.h"
#include "folder.h"
#include "system.h"

#define COMMAND(wire, ...) add_command(wire, (const char *[]){__VA_ARGS__, NULL})

/* Snapshots and log rewrites are off, so that no trial pays for housekeeping. */
#define CONFIGURATION                           \
    "bind 127.0.0.1\nport %d\nrequirepass %s\n" \
    "appendonly yes\nappendfsync always\nauto-aof-rewrite-percentage 0\nsave \"\"\n"

static const char tally_script[] =
    "local accepted, unfinished = 0, 0\n"
    "for _, stream in ipairs(redis.call('KEYS', '*')) do\n"
    "  local unread = redis.call('XINFO', 'GROUPS', stream)[1][12]\n"
    "  accepted = accepted + redis.call('XLEN', stream)\n"
    "  unfinished = unfinished + unread + redis.call('XPENDING', stream, 'g')[1]\n"
    "end\n"
    "return {tostring(accepted), tostring(unfinished)}";

struct replies {
    bool failed;
    struct bytes strings[4]; /* the first few, at any depth */
    size_t string_count;
};

/* printf would be most of the generator's work in a batch. */
static void add_length(struct buffer *out, char mark, size_t length)
{
    char line[32];
    char *start = line + sizeof line;
    *--start = '\n';
    *--start = '\r';
    do
        *--start = (char)('0' + length % 10);
    while ((length /= 10) > 0);
    *--start = mark;
    buffer_add(out, (struct bytes){start, (size_t)(line + sizeof line - start)});
}

static void add_command(struct wire *wire, const char *const *words)
{
    size_t count = 0;
    while (words[count])
        count++;
    add_length(&wire->out, '*', count);
    for (; *words; words++) {
        add_length(&wire->out, '$', strlen(*words));
        buffer_add_text(&wire->out, *words);
        buffer_add_text(&wire->out, "\r\n");
    }
}

/* False until `count` whole replies have arrived. */
static bool take_replies(const struct wire *wire, long count, struct replies *replies)
{
    *replies = (struct replies){0};
    const char *at = wire->in.data, *const end = at + wire->in.size;
    for (; count > 0; count--) {
        const char *line_end = memchr(at, '\n', (size_t)(end - at));
        if (!line_end)
            return false;
        const char type = *at;
        const long number = strtol(at + 1, NULL, 10);
        at = line_end + 1;
        if (type == '-' || number < 0) {
            replies->failed = true;
        } else if (type == '*') {
            count += number;
        } else if (type == '$') {
            if (end - at < number + 2)
                return false;
            if (replies->string_count < COUNT_OF(replies->strings))
                replies->strings[replies->string_count++] = (struct bytes){at, (size_t)number};
            at += number + 2;
        }
    }
    return true;
}

static struct replies call(struct wire *wire, long count)
{
    wire_send(wire);
    struct replies replies;
    while (!take_replies(wire, count, &replies)) {
        wire_wait(wire);
        wire_read(wire);
    }
    if (replies.failed)
        errx(EXIT_FAILURE, "Redis answered %.200s", wire->in.data);
    return replies;
}

static void start(struct system_server *server)
{
    server->port = wire_free_port();
    snprintf(server->secret, sizeof server->secret, "%s", id_random_text("").text);
    server->process = (struct process){
        .argv = (const char *[]){"redis-server", "./redis.conf", NULL},
        .dir = "redis",
        .unprivileged = true,
    };
    char configuration[512];
    snprintf(configuration, sizeof configuration, CONFIGURATION, server->port, server->secret);
    folder_remove(server->process.dir);
    process_give_file(&server->process, "redis.conf", configuration);
    process_start(&server->process);
    server->parts[0] = (struct system_part){"server", server->process.pid};

    struct wire wire;
    while (!wire_try_open(&wire, server->port, WIRE_PLAIN))
        process_await(&server->process);
    COMMAND(&wire, "AUTH", server->secret);
    for (int i = 0; i < WORK_MAILBOXES; i++)
        COMMAND(&wire, "XGROUP", "CREATE", work_mailbox(i), "g", "$", "MKSTREAM");
    call(&wire, 1 + WORK_MAILBOXES);
    wire_close(&wire);
}

static void connect_client(struct system_client *client)
{
    wire_open(&client->wire, client->server->port, WIRE_PLAIN);
    COMMAND(&client->wire, "AUTH", client->server->secret);
    call(&client->wire, 1);
}

static void ask(struct system_client *client, enum work_step step)
{
    struct wire *wire = &client->wire;
    if (step == WORK_SEND) {
        COMMAND(wire, "XADD", client->mailbox, "*", "p", work_payload());
    } else if (step == WORK_SEND_BATCH) {
        for (int i = 0; i < WORK_BATCH_SIZE; i++)
            COMMAND(wire, "XADD", work_any_mailbox(), "*", "p", work_payload());
    } else if (step == WORK_RECEIVE) {
        COMMAND(wire, "XREADGROUP", "GROUP", "g", "c", "COUNT", "1", "STREAMS", client->mailbox,
                ">");
    } else {
        COMMAND(wire, "XACK", client->mailbox, "g", client->receipt);
    }
    wire_send(wire);
}

static enum system_outcome hear(struct system_client *client, enum work_step step)
{
    wire_read(&client->wire);
    struct replies replies;
    if (!take_replies(&client->wire, step == WORK_SEND_BATCH ? WORK_BATCH_SIZE : 1, &replies))
        return SYSTEM_PENDING;
    if (step == WORK_ACK)
        return system_outcome(strcmp(client->wire.in.data, ":1\r\n") == 0);
    if (step != WORK_RECEIVE || replies.failed)
        return system_outcome(!replies.failed);

    /* The strings are the stream, the entry's id, the field and its value. */
    const struct bytes id = replies.strings[1];
    snprintf(client->receipt, sizeof client->receipt, "%.*s", (int)id.size, id.data);
    return system_outcome(bytes_equal(replies.strings[3], bytes_of(work_payload())));
}

static struct system_tally tally(struct system_client *client)
{
    COMMAND(&client->wire, "EVAL", tally_script, "0");
    const struct replies replies = call(&client->wire, 1);
    if (replies.string_count != 2)
        errx(EXIT_FAILURE, "Redis gave no tally");
    return (struct system_tally){
        .accepted = strtoll(replies.strings[0].data, NULL, 10),
        .unfinished = strtoll(replies.strings[1].data, NULL, 10),
    };
}

const struct system redis_system = {
    "redis", start, connect_client, system_close_wire, ask, hear, tally,
};
