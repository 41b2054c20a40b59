#include "cli/runner/execution_callers.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "cli/runner/execution_lease.h"
#include "cli/runner/execution_steps.h"

/* A program that has to wait is ended once it has been quiet and idle, so that calls which it makes
 * side by side are all submitted. One that it makes too late is submitted by its next run. */
#define QUIET INT64_C(50)
#define LONGEST_BUSY (2 * CLOCK_SECOND)

enum {
    MOST_NEWS = 64 /* at a time, so that the lease is seen to */
};

static void listen_to(struct execution *run, struct execution_caller *caller)
{
    const bool is_there = switchboard_listen(&caller->line);
    for (struct bytes request; !caller->is_done && switchboard_take(&caller->line, &request);)
        execution_steps_serve(run, caller, request);
    if (!is_there && !caller->is_done)
        execution_steps_note_gone(run, caller);
}

static void accept_caller(struct execution *run)
{
    struct execution_caller *caller = memory_new(sizeof *caller);
    if (switchboard_accept(&run->switchboard, &caller->line)) {
        caller->next = run->steps.callers;
        run->steps.callers = caller;
        return;
    }
    if (!run->steps.fault)
        run->steps.fault = arena_printf(
            &run->arena, "the runner cannot take so many steps at once: %s", strerror(errno));
    free(caller);
}

static void dismiss(struct execution *run, bool everyone)
{
    for (struct execution_caller **link = &run->steps.callers, *caller; (caller = *link);) {
        if (!caller->is_done && !everyone) {
            link = &caller->next;
            continue;
        }
        *link = caller->next;
        switchboard_hang_up(&run->switchboard, &caller->line);
        arena_free(&caller->arena);
        free(caller);
    }
}

static bool is_at_work(const struct execution *run)
{
    for (const struct execution_caller *caller = run->steps.callers; caller;
         caller = caller->next) {
        if (caller->fate || caller->retry_at ||
            (caller->step && caller->step->state == STEP_BOOK_RUNNING))
            return true;
    }
    return false;
}

static bool is_to_be_halted(const struct execution *run)
{
    return (run->steps.is_held_up || run->steps.fault) && !run->steps.is_halted && !is_at_work(run);
}

/* With SIGKILL: a shell that traps SIGTERM would go on, with no answer. */
static void halt_when_idle(struct execution *run)
{
    const int64_t now = clock_steady(), quiet = now - run->steps.news_at;
    if (run->stop == EXECUTION_STOP_NONE &&
        (quiet < QUIET || (quiet < LONGEST_BUSY && !program_is_idle(&run->program))))
        return;
    run->steps.is_halted = true;
    program_halt(&run->program);
    execution_lease_stop(run, program_has_failed(&run->program) ? EXECUTION_STOP_LEFTOVERS
                                                                : EXECUTION_STOP_WAIT);
}

void execution_callers_attend(struct execution *run)
{
    struct switchboard_line *line;
    for (int i = 0; i < MOST_NEWS && switchboard_next(&run->switchboard, &line); i++) {
        if (line)
            listen_to(run, CONTAINER_OF(line, struct execution_caller, line));
        else
            accept_caller(run);
        dismiss(run, false);
        run->steps.news_at = clock_steady();
    }
    for (struct execution_caller *caller = run->steps.callers; caller; caller = caller->next) {
        if (caller->fate || caller->retry_at)
            execution_steps_follow_up(run, caller);
    }
    dismiss(run, false);
    if (!run->steps.fault)
        run->steps.fault = run->outbox.refusal;
    if (is_at_work(run))
        program_linger_on(&run->program);
    else if (is_to_be_halted(run))
        halt_when_idle(run);
}

int64_t execution_callers_next(const struct execution *run)
{
    int64_t next = is_to_be_halted(run) ? clock_steady() + QUIET : 0;
    for (const struct execution_caller *caller = run->steps.callers; caller; caller = caller->next)
        next = clock_earlier(next, caller->fate && caller->fate->is_known ? clock_steady()
                                                                          : caller->retry_at);
    return next;
}

bool execution_callers_are_pending(const struct execution *run)
{
    return is_at_work(run) || is_to_be_halted(run);
}

void execution_callers_end(struct execution *run)
{
    dismiss(run, true);
    switchboard_close(&run->switchboard);
}
