/* PostgreSQL as a queue: one table, one index, and a prepared statement for each step. */
#include "postgresql.h"

#include <err.h>
#include <postgresql/libpq-fe.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/id.h"

/* Debian keeps the server's programs off the PATH. */
#define PROGRAMS "/usr/lib/postgresql/*/bin"

/* No checkpoint falls inside a trial, and a plan made on the empty table still uses the index. */
#define CONFIGURATION                                                                              \
    "listen_addresses = '127.0.0.1'\nport = %d\nunix_socket_directories = ''\n"                    \
    "max_connections = %d\nssl = on\nssl_cert_file = '../tls.crt'\n"                               \
    "ssl_key_file = '../tls.key'\nfsync = on\nsynchronous_commit = on\n"                           \
    "shared_buffers = 512MB\nmin_wal_size = 1GB\nmax_wal_size = 8GB\nenable_seqscan = off\njit = " \
    "off\n"

/* The lease is in no index, so that taking one is a heap-only update. No payload is compressed. */
static const char schema[] = "SET client_min_messages = warning;"
                             "DROP TABLE IF EXISTS messages;"
                             "CREATE TABLE messages ("
                             "  mailbox text NOT NULL,"
                             "  id bigserial,"
                             "  leased_until timestamptz NOT NULL DEFAULT '-infinity',"
                             "  payload text NOT NULL,"
                             "  PRIMARY KEY (mailbox, id));"
                             "ALTER TABLE messages ALTER payload SET STORAGE EXTERNAL";

static const char insert[] = "INSERT INTO messages (mailbox, payload) VALUES ($1, $2)";

static const char receive[] =
    "UPDATE messages SET leased_until = now() + interval '60 s' "
    "WHERE mailbox = $1 AND id = ("
    "  SELECT id FROM messages WHERE mailbox = $1 AND leased_until < now()"
    "  ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED) "
    "RETURNING id, payload";

static const char ack[] = "DELETE FROM messages WHERE mailbox = $1 AND id = $2";

static const char *const statement_names[] = {
    [WORK_SEND] = "send",
    [WORK_SEND_BATCH] = "batch",
    [WORK_RECEIVE] = "receive",
    [WORK_ACK] = "ack",
};

/* The caller clears the result. */
static PGresult *checked(PGconn *connection, PGresult *result)
{
    if (PQresultStatus(result) != PGRES_COMMAND_OK && PQresultStatus(result) != PGRES_TUPLES_OK)
        errx(EXIT_FAILURE, "PostgreSQL: %s", PQerrorMessage(connection));
    return result;
}

/* The files are named so that libpq does not look for them in the home folder. */
static const char *address(struct arena *arena, const struct system_server *server)
{
    return arena_printf(arena,
                        "hostaddr=127.0.0.1 port=%d dbname=postgres user=bench password=%s "
                        "sslmode=%s sslrootcert=postgresql/tls.crt sslcert=none gssencmode=disable",
                        server->port, server->secret,
                        server->system == &postgresql_tls_system ? "require" : "disable");
}

int64_t postgresql_ask(const struct system_server *server, const char *database, const char *sql)
{
    struct arena arena = {0};
    PGconn *connection =
        PQconnectdb(arena_printf(&arena, "%s dbname=%s options=--client_min_messages=error",
                                 address(&arena, server), database));
    PGresult *result = checked(connection, PQexec(connection, sql));
    const int64_t value = PQntuples(result) > 0 ? strtoll(PQgetvalue(result, 0, 0), NULL, 10) : 0;
    PQclear(result);
    PQfinish(connection);
    arena_free(&arena);
    return value;
}

static void make_cluster(struct arena *arena, const struct system_server *server)
{
    struct process initdb = server->process;
    initdb.argv = (const char *[]){process_find(arena, PROGRAMS "/initdb"),
                                   "--pgdata=data",
                                   "--username=bench",
                                   "--pwfile=password",
                                   "--auth=md5",
                                   "--no-locale",
                                   NULL};
    process_give_file(&initdb, "password", server->secret);
    process_give_certificate(&initdb);
    process_run(&initdb);
}

/* The cluster lasts for the whole run, so that it recycles its log files as a server in use does.
 */
static void start(struct system_server *server)
{
    static struct id_text password;
    const bool first = !password.text[0];
    if (first)
        password = id_random_text("");

    struct arena arena = {0};
    server->port = wire_free_port();
    snprintf(server->secret, sizeof server->secret, "%s", password.text);
    server->process = (struct process){
        .argv = (const char *[]){process_find(&arena, PROGRAMS "/postgres"), "-D", "data", NULL},
        .dir = "postgresql",
        .unprivileged = true,
        .stop_signal = SIGINT, /* SIGTERM would wait for the clients */
    };
    if (first)
        make_cluster(&arena, server);
    process_give_file(
        &server->process, "data/postgresql.conf",
        arena_printf(&arena, CONFIGURATION, server->port, server->options->connections + 50));
    process_start(&server->process);
    server->parts[0] = (struct system_part){"server", server->process.pid};

    while (PQping(address(&arena, server)) != PQPING_OK)
        process_await(&server->process);
    PGconn *connection = PQconnectdb(address(&arena, server));
    PQclear(checked(connection, PQexec(connection, schema)));
    PQfinish(connection);
    arena_free(&arena);
}

static void prepare(PGconn *connection, enum work_step step, const char *sql)
{
    PQclear(checked(connection, PQprepare(connection, statement_names[step], sql, 0, NULL)));
}

static void connect_client(struct system_client *client)
{
    struct arena arena = {0};
    PGconn *connection = PQconnectdb(address(&arena, client->server));
    arena_free(&arena);

    struct buffer insert_many = {0};
    buffer_add_text(&insert_many, insert);
    for (int i = 1; i < WORK_BATCH_SIZE; i++)
        buffer_printf(&insert_many, ", ($%d, $%d)", 2 * i + 1, 2 * i + 2);
    prepare(connection, WORK_SEND, insert);
    prepare(connection, WORK_SEND_BATCH, insert_many.data);
    prepare(connection, WORK_RECEIVE, receive);
    prepare(connection, WORK_ACK, ack);
    buffer_free(&insert_many);

    /* By default the first five runs of each are planned anew, which outlasts a warm-up. */
    PQclear(checked(connection, PQexec(connection, "SET plan_cache_mode = force_generic_plan")));
    client->postgresql = connection;
    client->wire.fd = PQsocket(connection);
}

static void disconnect_client(struct system_client *client)
{
    PQfinish(client->postgresql);
}

static void ask(struct system_client *client, enum work_step step)
{
    const char *values[2 * WORK_BATCH_SIZE];
    int count = 0;
    if (step == WORK_SEND_BATCH) {
        for (int i = 0; i < WORK_BATCH_SIZE; i++) {
            values[count++] = work_any_mailbox();
            values[count++] = work_payload();
        }
    } else {
        values[count++] = client->mailbox;
        if (step != WORK_RECEIVE)
            values[count++] = step == WORK_ACK ? client->receipt : work_payload();
    }
    if (!PQsendQueryPrepared(client->postgresql, statement_names[step], count, values, NULL, NULL,
                             0))
        errx(EXIT_FAILURE, "PostgreSQL: %s", PQerrorMessage(client->postgresql));
}

static bool succeeded(struct system_client *client, enum work_step step, PGresult *result)
{
    if (strtol(PQcmdTuples(result), NULL, 10) != (step == WORK_SEND_BATCH ? WORK_BATCH_SIZE : 1))
        return false;
    if (step != WORK_RECEIVE)
        return true;
    snprintf(client->receipt, sizeof client->receipt, "%s", PQgetvalue(result, 0, 0));
    return strcmp(PQgetvalue(result, 0, 1), work_payload()) == 0;
}

static enum system_outcome hear(struct system_client *client, enum work_step step)
{
    PGconn *connection = client->postgresql;
    if (!PQconsumeInput(connection))
        errx(EXIT_FAILURE, "PostgreSQL: %s", PQerrorMessage(connection));
    if (PQisBusy(connection))
        return SYSTEM_PENDING;

    /* The result and the end of the commit arrive together, so this does not wait. */
    bool success = true;
    for (PGresult *result; (result = PQgetResult(connection)); PQclear(result))
        success = succeeded(client, step, result) && success;
    return system_outcome(success);
}

static struct system_tally tally(struct system_client *client)
{
    PGresult *result =
        checked(client->postgresql,
                PQexec(client->postgresql, "SELECT last_value * is_called::int, "
                                           "(SELECT count(*) FROM messages) FROM messages_id_seq"));
    const struct system_tally found = {
        .accepted = strtoll(PQgetvalue(result, 0, 0), NULL, 10),
        .unfinished = strtoll(PQgetvalue(result, 0, 1), NULL, 10),
    };
    PQclear(result);
    return found;
}

const struct system postgresql_system = {
    "postgresql", start, connect_client, disconnect_client, ask, hear, tally,
};

const struct system postgresql_tls_system = {
    "postgresql-tls", start, connect_client, disconnect_client, ask, hear, tally,
};
