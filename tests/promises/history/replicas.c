#include "promises/history/replicas.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "promises/history/history.h"
#include "support/cable.h"
#include "support/database.h"
#include "support/http.h"

enum {
    LONGEST_PAUSE = 500 /* milliseconds, before each step of a failover */
};

struct replicas {
    enum replicas_mode mode;
    struct database *at[REPLICAS_COUNT];
    int primary;
    struct cable *stream; /* from the standby to the primary */
    char *name;           /* of the store's database */
    int64_t next_step_at;
};

static struct database *start_server(const struct replicas *replicas,
                                     const struct database *primary)
{
    return database_start((struct database_plan){
        STRINGS(replicas->mode == REPLICAS_SYNCHRONOUS ? "synchronous_standby_names=standby"
                                                       : "synchronous_standby_names=",
                "wal_keep_size=256MB", "wal_retrieve_retry_interval=100ms"),
        .primary = primary});
}

static void add_standby(struct replicas *replicas)
{
    replicas->stream = cable_open(replicas->at[replicas->primary]->port, 0);
    replicas->at[!replicas->primary] =
        start_server(replicas, &(struct database){.port = cable_port(replicas->stream)});
    replicas_await_standby(replicas);
}

struct replicas *replicas_start(enum replicas_mode mode)
{
    struct replicas *replicas = memory_new(sizeof *replicas);
    replicas->mode = mode;
    replicas->at[0] = start_server(replicas, NULL);
    add_standby(replicas);
    replicas->name = memory_checked(strdup(strrchr(database_create(replicas->at[0]), '/') + 1));
    return replicas;
}

void replicas_stop(struct replicas *replicas)
{
    if (!replicas)
        return;
    cable_close(replicas->stream);
    for (int i = 0; i < REPLICAS_COUNT; i++) {
        if (replicas->at[i])
            database_remove(replicas->at[i]);
    }
    free(replicas->name);
    free(replicas);
}

int replicas_port(const struct replicas *replicas, int place)
{
    return replicas->at[place] ? replicas->at[place]->port : 0;
}

const char *replicas_url(const struct replicas *replicas, const int ports[REPLICAS_COUNT])
{
    return scratch_text("postgresql://restante:" DATABASE_PASSWORD "@127.0.0.1:%d,127.0.0.1:%d/%s",
                        ports[0], ports[1], replicas->name);
}

void replicas_await_standby(const struct replicas *replicas)
{
    const char *url = database_admin_url(replicas->at[replicas->primary]);
    const char *end = database_run(url, "SELECT pg_current_wal_flush_lsn()");
    WAIT_UNTIL(*database_run(
        url, "SELECT 1 FROM pg_stat_replication WHERE state = 'streaming' AND flush_lsn >= '%s'",
        end));
}

void replicas_stall_standby(const struct replicas *replicas, bool stalled)
{
    cable_set(replicas->stream, stalled ? CABLE_SILENT : CABLE_WHOLE);
}

void replicas_fail_over(struct replicas *replicas)
{
    replicas_stall_standby(replicas, true);
    database_crash(replicas->at[replicas->primary]);
    cable_close(replicas->stream);
    replicas->stream = NULL;
    replicas->next_step_at = clock_steady() + history_random(LONGEST_PAUSE);
}

bool replicas_mend(struct replicas *replicas)
{
    if (replicas->stream || clock_steady() < replicas->next_step_at)
        return replicas->stream;
    if (replicas->at[replicas->primary]->pid) {
        add_standby(replicas);
        return true;
    }
    database_remove(replicas->at[replicas->primary]);
    replicas->at[replicas->primary] = NULL;
    replicas->primary = !replicas->primary;
    database_promote(replicas->at[replicas->primary]);
    replicas->next_step_at = clock_steady() + history_random(LONGEST_PAUSE);
    return false;
}
