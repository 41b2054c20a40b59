#include "cli/catalog.h"

#include <string.h>

#include "cli/help.h"
#include "cli/serve.h"

const struct catalog_entry catalog[] = {
    {.command = &serve_command, .heading = "On this host"},
    {.command = &help_show_command},
    {0},
};

const struct command *catalog_find(const char *word, const char *next)
{
    for (const struct catalog_entry *entry = catalog; entry->command; entry++) {
        const char *second = command_in_group(entry->command, word);
        if (second ? next && strcmp(second, next) == 0
                   : strcmp(entry->command->name, word) == 0 && !strchr(word, ' '))
            return entry->command;
    }
    return NULL;
}

bool catalog_has_group(const char *word)
{
    for (const struct catalog_entry *entry = catalog; entry->command; entry++) {
        if (command_in_group(entry->command, word))
            return true;
    }
    return false;
}
