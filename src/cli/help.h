/* The help, made from the commands' declarations. */
#ifndef RESTANTE_CLI_HELP_H
#define RESTANTE_CLI_HELP_H

#include <stdio.h>

#include "cli/command.h"

extern const struct command help_show_command;

void help_overview(FILE *out);
void help_group(FILE *out, const char *group);
void help_command(const struct command *command);

#endif
