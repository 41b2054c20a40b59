/* The server's refusals advise in the terms of REST. This puts them in those of the CLI. */
#ifndef RESTANTE_CLI_ADVICE_H
#define RESTANTE_CLI_ADVICE_H

#include "base/arena.h"

/* The message of `error`, which must have one, with a command for its remedy and an option for its
 * field. */
const char *advice_reword(struct arena *arena, struct bytes error);

#endif
