/* Named numbers, such as tokens or cents, that are added up. */
#ifndef RESTANTE_CLI_RUNNER_USAGE_H
#define RESTANTE_CLI_RUNNER_USAGE_H

#include "base/arena.h"

/* Both are JSON objects of numbers, and `sums` may be absent. Absent if the server would not take
 * the result: too many names, or a sum that is not finite. */
struct bytes usage_add(struct arena *arena, struct bytes sums, struct bytes more);

#endif
