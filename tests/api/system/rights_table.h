/* Who may use each route. rights.c tries every entry, and fails if a route has none. */
#ifndef RESTANTE_SYSTEM_RIGHTS_TABLE_H
#define RESTANTE_SYSTEM_RIGHTS_TABLE_H

#include <stddef.h>

enum rights_role {
    RIGHTS_PUBLIC,   /* no token is needed */
    RIGHTS_READER,   /* any token */
    RIGHTS_ANSWERER, /* an agent, or a viewer that may answer */
    RIGHTS_AGENT,
    RIGHTS_RUNNER, /* an agent that may claim */
    RIGHTS_ADMIN,
};

/* What the request points at. */
enum rights_scope {
    RIGHTS_NOTHING,   /* nothing in any workspace */
    RIGHTS_WORKSPACE, /* anything in the caller's workspace */
    RIGHTS_NAME,      /* an address or a queue, which must be the caller's */
    RIGHTS_ID,        /* an item or a receipt, whose address or queue must be the caller's */
};

/* In `path` and `body`, <word> stands for a part of the scene: see rights_scene.c. */
struct rights_entry {
    const char *method, *path, *body;
    enum rights_role role;
    enum rights_scope scope;
    int status; /* for a caller who may */
};

extern const struct rights_entry rights_table[];
extern const size_t rights_table_size;

/* All that a client may call besides the public routes and A2A, as "METHOD /path/{name}". Ends in
 * NULL. */
extern const char *const rights_of_clients[];

#endif
