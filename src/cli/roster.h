/* The commands for teams. */
#ifndef RESTANTE_CLI_ROSTER_H
#define RESTANTE_CLI_ROSTER_H

#include "cli/command.h"

extern const struct command roster_list_command, roster_show_command, roster_set_command,
    roster_join_command, roster_leave_command, roster_delete_command;

#endif
