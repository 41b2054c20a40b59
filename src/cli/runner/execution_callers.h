/* Keeps the connections of the commands that a turn's program runs, and ends a program that has to
 * wait once they are at rest. */
#ifndef RESTANTE_CLI_RUNNER_EXECUTION_CALLERS_H
#define RESTANTE_CLI_RUNNER_EXECUTION_CALLERS_H

#include "cli/runner/execution_state.h"

/* When execution_callers_attend() next has something to do (steady), or 0 for never. */
int64_t execution_callers_next(const struct execution *run);
void execution_callers_attend(struct execution *run);

/* Whether the run is not over, even if the program has exited. */
bool execution_callers_are_pending(const struct execution *run);

void execution_callers_end(struct execution *run);

#endif
