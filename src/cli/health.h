/* The commands about the whole instance: its status and the freeze. */
#ifndef RESTANTE_CLI_HEALTH_H
#define RESTANTE_CLI_HEALTH_H

#include "cli/command.h"

extern const struct command health_status_command, health_freeze_on_command,
    health_freeze_off_command, health_freeze_show_command;

#endif
