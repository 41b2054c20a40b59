/* `restante backup`. */
#ifndef RESTANTE_CLI_STORE_BACKUP_H
#define RESTANTE_CLI_STORE_BACKUP_H

#include "cli/command.h"

extern const struct command store_backup_command;

#endif
