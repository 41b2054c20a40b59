/* One run of one command: its operands and options, already checked against the declaration. */
#ifndef RESTANTE_CLI_INVOCATION_H
#define RESTANTE_CLI_INVOCATION_H

#include "base/arena.h"
#include "base/name.h"
#include "cli/command.h"

struct invocation_option {
    const struct command_option *option;
    const char *text; /* NULL if it came without a value */
    int64_t number;   /* an integer, or a time in milliseconds */
};

struct invocation {
    const struct command *command;
    const struct catalog_entry *catalog; /* of every command, for the help and the completion */
    struct name_list operands;           /* at[count] is NULL */
    size_t operands_before_dashes;       /* all of them, if there is no -- */
    struct {
        struct invocation_option *at;
        size_t count;
    } options;
    struct remote *remote; /* made by the first request */
    struct arena arena;    /* freed when the command returns */
};

/* Reads argv[1] onwards. False if it asks for the help. Exits with a message if anything is wrong.
 */
bool invocation_parse(struct invocation *call, int argc, char **argv);

/* NULL if there are not that many. */
const char *invocation_operand(const struct invocation *call, size_t index);

bool invocation_has(const struct invocation *call, const char *option);

/* NULL if it was not given. */
const char *invocation_text(const struct invocation *call, const char *option);

/* An integer, or a time in milliseconds; `otherwise` if it was not given a value. */
int64_t invocation_number(const struct invocation *call, const char *option, int64_t otherwise);

/* Every value, in the order given. */
struct name_list invocation_list(struct invocation *call, const char *option);

/* Says what is wrong with the command line and where the help is, and exits. */
_Noreturn void invocation_refuse(const struct invocation *call, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Refuses if both options were given. */
void invocation_exclude(const struct invocation *call, const char *one, const char *other);

#endif
