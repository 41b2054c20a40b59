/* `restante check`. */
#ifndef RESTANTE_CLI_STORE_CHECK_H
#define RESTANTE_CLI_STORE_CHECK_H

#include "cli/command.h"

extern const struct command store_check_command;

#endif
