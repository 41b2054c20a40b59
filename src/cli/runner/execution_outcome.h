/* What the end of a program means for the item that it ran for. */
#ifndef RESTANTE_CLI_RUNNER_EXECUTION_OUTCOME_H
#define RESTANTE_CLI_RUNNER_EXECUTION_OUTCOME_H

#include "base/arena.h"
#include "cli/runner/program.h"

enum execution_outcome_kind {
    EXECUTION_OUTCOME_ACK,
    EXECUTION_OUTCOME_RELEASE,
    EXECUTION_OUTCOME_SUSPEND,
    EXECUTION_OUTCOME_FAIL,
    EXECUTION_OUTCOME_REJECT, /* a failure that a retry would only repeat, side effects and all */
};

struct execution_outcome {
    enum execution_outcome_kind kind;
    struct bytes result; /* JSON; absent if there is none */
    const char *reason;  /* a few words of ours; may be NULL */
    struct bytes error;  /* the reason and a line that sums up, then the end of what it printed */
    struct bytes delay;  /* seconds as JSON, if the program named them */
    struct bytes pause;  /* the same, of its queue */
    struct bytes suspension; /* the request, as JSON */
};

/* Of a finished program. With `as_text`, output that reads as JSON is a string like any other. */
struct execution_outcome execution_outcome_of(struct arena *arena, const struct program *program,
                                              bool as_text);

/* What the program asked for. `recorded` has each RECORD_OUTCOME of its record, one or more. */
struct execution_outcome execution_outcome_recorded(struct arena *arena,
                                                    const struct program *program,
                                                    struct bytes_list recorded);

struct execution_outcome execution_outcome_failure(struct arena *arena,
                                                   const struct program *program,
                                                   enum execution_outcome_kind kind,
                                                   const char *reason);

#endif
