#include "cli/command.h"

#include <string.h>

static const struct command_option server_options[] = {
    {"dir", COMMAND_TEXT, "DIR", .help = "use the server that `restante serve` runs in DIR"},
    {"token-file", COMMAND_TEXT, "FILE", .help = "act with the token in FILE"},
    {"json", COMMAND_FLAG, .help = "print JSON, as the API gives it"},
    {"retry", COMMAND_TIME, "TIME", .help = "how long to keep trying a full or absent server"},
    {0},
};

const struct command command_with_shared_options = {.reach = COMMAND_AGENT};

const struct command_option *command_option_at(const struct command *command, size_t index)
{
    const struct command_option *const lists[] = {
        command->options, command->reach == COMMAND_LOCAL ? NULL : server_options};
    for (size_t list = 0; list < 2; list++) {
        for (const struct command_option *option = lists[list]; option && option->name; option++) {
            if (index-- == 0)
                return option;
        }
    }
    return NULL;
}

const struct command_option *command_option_named(const struct command *command, const char *name)
{
    const struct command_option *option;
    for (size_t i = 0; (option = command_option_at(command, i)); i++) {
        if (strcmp(option->name, name) == 0)
            break;
    }
    return option;
}

const char *command_in_group(const struct command *command, const char *group)
{
    const size_t length = strlen(group);
    const bool inside = strncmp(command->name, group, length) == 0 && command->name[length] == ' ';
    return inside ? command->name + length + 1 : NULL;
}
