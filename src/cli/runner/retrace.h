/* Tells what a run writes outside its steps for the first time from what it writes again.
 *
 * The server has kept what earlier runs wrote before their last recorded step. What equals a piece
 * of that is a repeat, wherever it comes, so a program that always writes the same is exact in any
 * order. What equals none, and is followed by a recorded step, is most likely another wording of a
 * kept piece, as with a time in it. It is set aside, and proves new only if every kept piece is
 * repeated after all.
 *
 * The pieces of text are its lines, since a pipe cuts it at other places in each run. */
#ifndef RESTANTE_CLI_RUNNER_RETRACE_H
#define RESTANTE_CLI_RUNNER_RETRACE_H

#include "base/arena.h"
#include "base/buffer.h"

/* A zeroed one has nothing kept, so all is new. */
struct retrace {
    struct buffer fresh; /* what has proved new, for the caller to take */

    struct {
        struct retrace_piece *at;
        size_t count;
    } kept;                 /* sorted */
    struct bytes open_line; /* the end of the kept text, if that has no line break */
    size_t unrepeated;      /* of those */
    bool is_past;           /* no recorded step is expected any more */
    struct buffer held;     /* no repeat, but a recorded step may yet follow it */
    struct buffer aside;    /* one did */
    struct buffer line;     /* the start of one that is undecided */
    size_t line_passed;     /* how much of it a recorded step has followed */
    bool in_fresh_line;
    struct arena arena;
};

/* Call one of these first. What they are given must outlive it. Unless that `is_all` that the
 * server has kept, nothing that is set aside can prove new. */
void retrace_keep(struct retrace *retrace, struct bytes_list keys, bool is_all);
void retrace_keep_text(struct retrace *retrace, struct bytes text, bool is_all);

void retrace_add(struct retrace *retrace, struct bytes key, struct bytes piece);
void retrace_add_text(struct retrace *retrace, struct bytes text);

/* Whether something is held until the next of these two calls. */
bool retrace_is_holding(const struct retrace *retrace);

/* The run has come to a recorded step. */
void retrace_pass(struct retrace *retrace, bool is_last);

/* It is past them all, or has taken another way. With `is_final`, all that waits is decided. */
void retrace_leave(struct retrace *retrace, bool is_final);

void retrace_free(struct retrace *retrace);

#endif
