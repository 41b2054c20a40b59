/* The commands with which a turn's program waits, calls children, and adds to what is kept of it.
 */
#ifndef RESTANTE_CLI_INSIDE_JOURNAL_COMMANDS_H
#define RESTANTE_CLI_INSIDE_JOURNAL_COMMANDS_H

#include "cli/invocation.h"

extern const struct command journal_commands_sleep, journal_commands_call, journal_commands_append,
    journal_commands_use;

/* `restante ask --step`. */
enum result_exit journal_commands_ask(struct invocation *call);

#endif
