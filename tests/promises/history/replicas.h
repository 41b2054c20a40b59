/* A primary and its standby, which take turns in two places. */
#ifndef RESTANTE_HISTORY_REPLICAS_H
#define RESTANTE_HISTORY_REPLICAS_H

#include <stdbool.h>

enum {
    REPLICAS_COUNT = 2
};

enum replicas_mode {
    REPLICAS_SYNCHRONOUS,
    REPLICAS_ASYNCHRONOUS,
};

struct replicas;

struct replicas *replicas_start(enum replicas_mode mode);
void replicas_stop(struct replicas *replicas);

/* That of the server in a place, or 0 while it has none. */
int replicas_port(const struct replicas *replicas, int place);

/* The store's, by way of these ports. */
const char *replicas_url(const struct replicas *replicas, const int ports[REPLICAS_COUNT]);

/* Returns once the standby has all that is committed. */
void replicas_await_standby(const struct replicas *replicas);
void replicas_stall_standby(const struct replicas *replicas, bool stalled);

/* Kills every process of the primary. What was on its way to the standby never arrives. */
void replicas_fail_over(struct replicas *replicas);

/* Takes the next step that is due after that: promotes the standby, and later gives it a new one.
 * True if none is left. */
bool replicas_mend(struct replicas *replicas);

#endif
