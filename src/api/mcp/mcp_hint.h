/* What a tool's result tells a model beyond the REST reply. Each gives NULL for nothing. */
#ifndef RESTANTE_API_MCP_MCP_HINT_H
#define RESTANTE_API_MCP_MCP_HINT_H

#include "operations/sending.h"

/* For a reply that could mislead a model, or leave it with no next step. */
const char *mcp_hint_after(struct arena *arena, const struct operation *operation,
                           const void *reply);

/* The send repeats one that ended unhandled; or nobody has ever received at its address. */
const char *mcp_hint_if_lost(struct arena *arena, const struct sending_sent *sent);
const char *mcp_hint_if_unknown(struct arena *arena, const struct sending_sent *sent);

/* Either may be NULL. */
const char *mcp_hint_join(struct arena *arena, const char *first, const char *second);

/* For those remedies that a tool can carry out. */
extern const struct refusal_wording mcp_hint_remedies[REFUSAL_ACTION_COUNT];

#endif
