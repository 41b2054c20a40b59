/* What the benchmark needs from Restante and from each peer. */
#ifndef RESTANTE_BENCH_SYSTEM_H
#define RESTANTE_BENCH_SYSTEM_H

#include "options.h"
#include "process.h"
#include "wire.h"
#include "work.h"

enum {
    SYSTEM_MOST_PARTS = 4
};

/* A process and its children, whose CPU time is shown together. */
struct system_part {
    const char *name;
    pid_t pid;
};

struct system_server {
    const struct system *system;
    const struct options *options;
    struct process process;
    int port;
    char secret[128];                            /* a token or a password */
    struct system_part parts[SYSTEM_MOST_PARTS]; /* those in use have a name */
    /* If there are any, the connections of a load go to each of these in turn. */
    const struct system_server *doors;
    size_t door_count;
};

struct system_client {
    const struct system_server *server;
    struct wire wire; /* PostgreSQL uses only `fd` */
    struct pg_conn *postgresql;
    const char *mailbox; /* of the operation under way */
    char receipt[64];    /* from a receive, for the ack */
    bool spent;          /* the server will take no more on this connection */
};

enum system_outcome {
    SYSTEM_PENDING,
    SYSTEM_SUCCEEDED,
    SYSTEM_FAILED,
};

/* The server's own account of its messages. */
struct system_tally {
    int64_t accepted;
    int64_t unfinished; /* waiting or leased */
};

struct system {
    const char *name;

    /* Starts it with no messages. It is stopped with process_stop(). */
    void (*start)(struct system_server *server);

    void (*connect)(struct system_client *client);
    void (*disconnect)(struct system_client *client);

    /* Sends the request for a step. */
    void (*ask)(struct system_client *client, enum work_step step);

    /* Reads what has arrived. A receive succeeds only if it brings the payload. */
    enum system_outcome (*hear)(struct system_client *client, enum work_step step);

    struct system_tally (*tally)(struct system_client *client);
};

extern const struct system restante_system, redis_system, postgresql_system, beanstalkd_system;
extern const struct system postgresql_tls_system;
extern const struct system restate_system; /* which can only be started */

static inline enum system_outcome system_outcome(bool succeeded)
{
    return succeeded ? SYSTEM_SUCCEEDED : SYSTEM_FAILED;
}

static inline void system_close_wire(struct system_client *client)
{
    wire_close(&client->wire);
}

#endif
