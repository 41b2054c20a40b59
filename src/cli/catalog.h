/* Every command, in the order that the help lists them. */
#ifndef RESTANTE_CLI_CATALOG_H
#define RESTANTE_CLI_CATALOG_H

#include "cli/command.h"

struct catalog_entry {
    const struct command *command;
    const char *heading; /* starts a new part of the list, unless NULL */
};

/* Ends with a NULL command. */
extern const struct catalog_entry catalog[];

/* The command named `word`, or `word` and `next`, which may be NULL. NULL if there is none. */
const struct command *catalog_find(const char *word, const char *next);

bool catalog_has_group(const char *word);

#endif
