/* What a turn has done so far: its steps, and the tree of its children. */
#ifndef RESTANTE_CLI_API_TURN_STEPS_H
#define RESTANTE_CLI_API_TURN_STEPS_H

#include "base/buffer.h"
#include "cli/invocation.h"

/* Each appends a table, or nothing if it would have no rows. */
void turn_steps_add(struct invocation *call, const char *id, struct buffer *out);
void turn_steps_add_children(struct invocation *call, const char *id, struct buffer *out);

#endif
