/* Serves step_command.h and journal_commands.h for one run of a turn, and ends a run that has to
 * wait.
 *
 * A request has `verb`, and `within` if it comes from inside a step:
 *
 *   step    {name, stdout}   `stdout` is that descriptor's inode. Unless the step is recorded, the
 *                            reply has its numbered `name`, its `key`, and `isDirect` if that is
 *                            the program's stdout, which the runner then writes for it. The caller
 *                            goes on with `write` {text}, and `end` {result? | fault?}.
 *   wait    {name, request}  of a suspension
 *   call    {name, request}  of a child
 *   append  {request}
 *   use     {request}        with a `usage`
 *
 * The last reply has a `result` to print, or `error` and `status`, or `waits`, or nothing. After
 * `waits` the caller does nothing until it is killed. */
#ifndef RESTANTE_CLI_RUNNER_EXECUTION_STEPS_H
#define RESTANTE_CLI_RUNNER_EXECUTION_STEPS_H

#include "cli/runner/execution_outcome.h"
#include "cli/runner/execution_state.h"

/* Learns the recorded steps. False, with a note, if the server does not give them all. */
bool execution_steps_start(struct execution *run);

/* When execution_steps_attend() next has something to do (steady), or 0 for never. */
int64_t execution_steps_next(const struct execution *run);
void execution_steps_attend(struct execution *run);

/* Whether the run is not over, even if the program has exited. */
bool execution_steps_are_pending(const struct execution *run);

/* Of a run that was stopped to wait. */
struct execution_outcome execution_steps_wait(struct execution *run);

void execution_steps_end(struct execution *run);

#endif
