/* What the end of a program means for the item that it ran for. */
#ifndef RESTANTE_CLI_RUNNER_JOB_OUTCOME_H
#define RESTANTE_CLI_RUNNER_JOB_OUTCOME_H

#include "base/arena.h"
#include "cli/runner/program.h"

enum job_outcome_kind {
    JOB_OUTCOME_ACK,
    JOB_OUTCOME_RELEASE,
    JOB_OUTCOME_SUSPEND,
    JOB_OUTCOME_FAIL,
    JOB_OUTCOME_REJECT, /* a failure that a retry would only repeat, side effects and all */
};

struct job_outcome {
    enum job_outcome_kind kind;
    struct bytes result; /* JSON; absent if there is none */
    const char *reason;  /* a few words of ours; may be NULL */
    struct bytes error;  /* the reason and a line that sums up, then the end of what it printed */
    struct bytes delay;  /* seconds as JSON, if the program named them */
    struct bytes pause;  /* the same, of its queue */
    struct bytes suspension; /* the request, as JSON */
};

/* Of a finished program. With `as_text`, output that reads as JSON is a string like any other. */
struct job_outcome job_outcome_of(struct arena *arena, const struct program *program, bool as_text);

/* What the program asked for. `recorded` has each RECORD_OUTCOME of its record, one or more. */
struct job_outcome job_outcome_recorded(struct arena *arena, const struct program *program,
                                        struct bytes_list recorded);

struct job_outcome job_outcome_failure(struct arena *arena, const struct program *program,
                                       enum job_outcome_kind kind, const char *reason);

#endif
