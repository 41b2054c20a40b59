/* The commands with which a program under `restante work` reads its past and sets its memory. */
#ifndef RESTANTE_CLI_INSIDE_RECORD_COMMANDS_H
#define RESTANTE_CLI_INSIDE_RECORD_COMMANDS_H

#include "cli/command.h"

extern const struct command record_commands_recall, record_commands_remember;

#endif
