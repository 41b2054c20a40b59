/* What a model is shown of a tool call, in a form that every client can parse. */
#ifndef RESTANTE_API_MCP_MCP_RESULT_H
#define RESTANTE_API_MCP_MCP_RESULT_H

#include "call/operation.h"

/* The content of a result of tools/call. It frees `value`, the JSON of an object. `hint` and the
 * names of the `ignored` arguments may be NULL. */
void mcp_result_show(struct shape *out, struct arena *arena, struct buffer *value, const char *hint,
                     const char *ignored);

#endif
