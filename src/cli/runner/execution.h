/* One turn or message under `restante work`, from its claim to its last lease verb. */
#ifndef RESTANTE_CLI_RUNNER_EXECUTION_H
#define RESTANTE_CLI_RUNNER_EXECUTION_H

#include "cli/runner/execution_state.h"

/* `item` is the delivery's JSON. Anything but RESULT_EXIT_OK means that no more can be run. */
enum result_exit execution_run(struct execution_runner *runner, struct bytes item);

#endif
