/* The variables that tell a command which item it runs for. */
#ifndef RESTANTE_CLI_RUNNER_EXECUTION_ENVIRONMENT_H
#define RESTANTE_CLI_RUNNER_EXECUTION_ENVIRONMENT_H

#include "base/arena.h"
#include "cli/runner/execution_plan.h"

/* Our own environment, with the item's variables and without any other item's. Ends with NULL. */
const char *const *execution_environment(struct arena *arena, const struct execution_plan *plan,
                                         struct bytes item, const char *record_path,
                                         const char *socket_path);

#endif
