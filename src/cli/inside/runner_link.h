/* A command's connection to the runner of the turn that it runs in. execution_steps.h has what the
 * two say. Each function exits with a message if it cannot do its part. */
#ifndef RESTANTE_CLI_INSIDE_RUNNER_LINK_H
#define RESTANTE_CLI_INSIDE_RUNNER_LINK_H

#include "cli/invocation.h"
#include "cli/runner/switchboard.h"

/* `text` as the name of a step. */
const char *runner_link_name(struct invocation *call, const char *text);

void runner_link_open(struct invocation *call, struct switchboard_line *line);

/* The start of a request. `name` may be NULL. */
json_object *runner_link_request(const char *verb, const char *name);

/* Frees `request`, and gives the reply. Does not return if the program is to wait. */
struct bytes runner_link_exchange(struct invocation *call, struct switchboard_line *line,
                                  json_object *request);

/* All of that, for a request whose own `request` is `body`. Gives the result, if there is one. */
struct bytes runner_link_ask(struct invocation *call, const char *verb, const char *name,
                             json_object *body);

#endif
