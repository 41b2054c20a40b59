/* A chat's load. Each conversation's turn makes chunks at a steady pace and ends a step each
 * second, and has a reader on a stream of its own. Runners join their turns' writes as the
 * libraries do. */
#ifndef RESTANTE_BENCH_CHAT_H
#define RESTANTE_BENCH_CHAT_H

#include "system.h"

enum {
    CHAT_CHUNKS_A_SECOND = 30,
    CHAT_MOST_CONVERSATIONS = 8000,
};

/* A chunk is timed from when it was due until its reader has it. Those that fall due during a write
 * go together in the next, so a slow server cannot lighten its own load. */
struct chat_times {
    double p50, p99; /* milliseconds */
};

struct chat *chat_open(const struct system_server *server);

/* Starts turns until it has that many, and lets that many stream. It ends the run unless every
 * write succeeds, and each reader gets all its chunks in order. */
struct chat_times chat_run(struct chat *chat, int conversations);

void chat_close(struct chat *chat);

#endif
