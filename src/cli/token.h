/* The commands that make, list and revoke tokens. */
#ifndef RESTANTE_CLI_TOKEN_H
#define RESTANTE_CLI_TOKEN_H

#include "cli/invocation.h"

/* What `token create` was asked for, whether of a server or of a store file. */
struct token_request {
    const char *name;
    const char *role;                   /* as the API spells it */
    const char *workspace;              /* NULL for the default */
    struct name_list addresses, queues; /* empty for the role's default */
    bool answer;
    int64_t ttl; /* 0 if it never expires */
};

struct token_made {
    const char *id;
    const char *secret;
};

extern const struct command token_create_command, token_list_command, token_revoke_command;

#endif
