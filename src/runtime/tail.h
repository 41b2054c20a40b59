/* A worker reads each log (ledger/position.h) once, for all of its streams and waiters: after its
 * own commits, on a hint from the bus, and at every poll. It reads only those in which it has some.
 */
#ifndef RESTANTE_RUNTIME_TAIL_H
#define RESTANTE_RUNTIME_TAIL_H

#include <ev.h>

#include "runtime/audience.h"
#include "runtime/job.h"

enum tail_notice {
    TAIL_DEGRADED,  /* the bus is down */
    TAIL_RECOVERED, /* it is back, and the tail has read to the end since */
    TAIL_STOPPING,
};

struct tail_log;

/* A stream. Its callbacks may unsubscribe it, but no other. */
struct tail_subscriber {
    struct list link;
    void (*on_notice)(struct tail_subscriber *subscriber, enum tail_notice notice);
    /* Or NULL. The tail is about to pass over events of that log that are gone. */
    void (*on_gap)(struct tail_subscriber *subscriber, const struct tail_log *log);
    /* Or NULL. For one that reads the logs itself: they may have grown. */
    void (*on_poke)(struct tail_subscriber *subscriber);
};

struct tail_log {
    struct list link;
    int64_t number;
    size_t users;
    int64_t cursor;
    size_t output_users; /* the users that wait for output, which has no events */
    int64_t chunk_cursor;
};

struct tail {
    struct ev_loop *loop;
    struct job_context *context;
    struct list logs; /* one with no user goes at the next run */
    void (*on_page)(struct tail *tail, const struct view_page *page);
    bool poked;
    bool degraded;
    struct list watchers, listeners; /* subscribers with and without `on_poke` */
    struct audience views;
    ev_timer poll;
};

void tail_init(struct tail *tail, struct ev_loop *loop, struct job_context *context,
               void (*on_page)(struct tail *tail, const struct view_page *page));

/* The tail gives every event of the workspace after `seen_seq`, unless the cursor of its log is
 * past that already. The result lasts until tail_unuse(). */
struct tail_log *tail_use(struct tail *tail, int64_t workspace, int64_t seen_seq);
void tail_unuse(struct tail_log *log);

/* For a user: its pages also have the output that was written after `seen_chunk`. */
void tail_use_output(struct tail *tail, struct tail_log *log, int64_t seen_chunk);
void tail_unuse_output(struct tail_log *log);

/* One that joins `views` also calls tail_use(). Unsubscribe with list_remove(). */
void tail_subscribe(struct tail *tail, struct tail_subscriber *subscriber);
void tail_announce(struct tail *tail, enum tail_notice notice);

/* The log may have grown. */
void tail_poke(struct tail *tail);

/* Reads one page of each log, if it has been poked. After a full page it stays poked. */
void tail_run(struct tail *tail, bool bus_up);

void tail_free(struct tail *tail);

#endif
