/* The commands for dead letters. */
#ifndef RESTANTE_CLI_DEAD_H
#define RESTANTE_CLI_DEAD_H

#include "cli/command.h"

extern const struct command dead_list_command, dead_show_command, dead_replay_command,
    dead_discard_command, dead_purge_command;

#endif
