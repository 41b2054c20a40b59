/* Tells the server how a run ended, and then the person who watches. */
#ifndef RESTANTE_CLI_RUNNER_EXECUTION_REPORT_H
#define RESTANTE_CLI_RUNNER_EXECUTION_REPORT_H

#include "cli/runner/execution_outcome.h"
#include "cli/runner/execution_state.h"

/* Anything but RESULT_EXIT_OK means that no more can be run. */
enum result_exit execution_report(struct execution *run, struct execution_outcome outcome);

#endif
