/* `restante step`: runs a command once for its turn, however often the program is run. */
#ifndef RESTANTE_CLI_INSIDE_STEP_COMMAND_H
#define RESTANTE_CLI_INSIDE_STEP_COMMAND_H

#include "cli/command.h"

extern const struct command step_command;

#endif
