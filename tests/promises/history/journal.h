/* What the users and the runners of an agent with steps saw, and what the store held afterwards.
 *
 * The agent writes the chunk JOURNAL_OPENING, takes its first step, waits for a child if the turn's
 * place is odd, writes JOURNAL_BRIDGE, takes its second step and acks. A step writes one chunk and
 * has one result: the mark of the run that took it. The first also appends that to the transcript.
 */
#ifndef RESTANTE_HISTORY_JOURNAL_H
#define RESTANTE_HISTORY_JOURNAL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    JOURNAL_OPENING = -2,
    JOURNAL_BRIDGE = -3,
    JOURNAL_CHILDS_RESULT = -4,
};

enum journal_step {
    JOURNAL_FIRST,
    JOURNAL_CALL,
    JOURNAL_SECOND,
    JOURNAL_STEPS
};

enum journal_end {
    JOURNAL_OTHER_END, /* or none */
    JOURNAL_COMPLETED,
    JOURNAL_CANCELLED,
};

/* Its payload is its place in `turns`, and so is its child's. Each result is 0 if there is none. */
struct journal_turn {
    int conversation;
    int64_t item;       /* once acknowledged */
    size_t reading;     /* its reader's place in the history's `readings` */
    int64_t stopped_at; /* when its user was first told that it was interrupted or deleted */
    bool interrupted, deleted;

    struct journal_stored {
        enum journal_end end, childs_end;
        int64_t results[JOURNAL_STEPS];
        int64_t children, child; /* how many, and the last */
        int64_t items, item;     /* likewise, in the transcript */
        bool has_payload;        /* it, or a child */
    } stored;
};

/* One claim. Its mark is 1 plus its place in `runs`. */
struct journal_run {
    size_t turn;
    bool of_child;
    int64_t granted_at;
    int64_t given[JOURNAL_STEPS];    /* by the claim */
    int64_t recorded[JOURNAL_STEPS]; /* as the server acknowledged */
    int64_t child;                   /* likewise */
    bool waited, acked;
};

struct journal_history {
    struct {
        struct journal_turn *at;
        size_t count;
    } turns;
    struct {
        struct journal_run *at;
        size_t count;
    } runs;
    int conversations;
    size_t steps_after_stop;
};

static inline bool journal_calls_child(size_t turn)
{
    return turn % 2 == 1;
}

#endif
