/* What a run adds to its turn's output and transcript, on its way to the outbox: what earlier runs
 * have written already is left out, and what a failed step wrote is taken back. */
#ifndef RESTANTE_CLI_RUNNER_EXECUTION_WRITES_H
#define RESTANTE_CLI_RUNNER_EXECUTION_WRITES_H

#include "cli/runner/execution_state.h"

/* Learns what the server has kept of earlier runs. */
void execution_writes_start(struct execution *run);

/* Takes what the program has printed. Unless that `is_whole`, a character that is cut short waits
 * for its end. */
void execution_writes_take_stdout(struct execution *run, bool is_whole);

/* Text of a step whose stdout is the program's: as it comes, for readers, and then all of it, for
 * the turn's result. */
void execution_writes_step_text(struct execution *run, struct step_book_entry *step,
                                struct bytes text);
void execution_writes_step_result(struct execution *run, struct bytes result);

/* `request` is an append's JSON, with one item. `step` may be NULL. */
void execution_writes_item(struct execution *run, struct step_book_entry *step,
                           struct bytes request);

/* The run has come to a step that an earlier run got into. */
void execution_writes_pass(struct execution *run);

/* Call it before a new step's record. */
void execution_writes_advance(struct execution *run);

/* What the step wrote stays only if the run ends there, as an error's last words do. */
void execution_writes_note_failure(struct execution *run, const struct step_book_entry *step);
void execution_writes_withdraw(struct execution *run);

/* Once the program is gone. */
void execution_writes_finish(struct execution *run);

void execution_writes_free(struct execution *run);

#endif
