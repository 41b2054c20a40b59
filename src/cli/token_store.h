/* `token create --db`: how the first token is made, when there is none to ask a server with. */
#ifndef RESTANTE_CLI_TOKEN_STORE_H
#define RESTANTE_CLI_TOKEN_STORE_H

#include "cli/token.h"

/* Makes the store too, if there is none. Exits with a message on failure. */
struct token_made token_store_create(struct invocation *call, const char *db,
                                     const struct token_request *request);

#endif
