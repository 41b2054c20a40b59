/* A turn's output as pages of text, for a client that cannot hold a stream. */
#ifndef RESTANTE_API_MCP_MCP_OUTPUT_H
#define RESTANTE_API_MCP_MCP_OUTPUT_H

#include "call/operation.h"

/* It waits while the turn is unfinished and has nothing new. */
extern const struct operation mcp_output_read;

#endif
