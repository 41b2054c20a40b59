/* What a command is. One declaration drives its parsing, its help and its completion. */
#ifndef RESTANTE_CLI_COMMAND_H
#define RESTANTE_CLI_COMMAND_H

#include <stddef.h>
#include <stdint.h>

#include "base/result.h"

enum command_option_type {
    COMMAND_FLAG,
    COMMAND_TEXT,
    COMMAND_LIST,          /* text that may be given more than once */
    COMMAND_CHOICE,        /* one of the words in `value`, which is like "all|live" */
    COMMAND_INTEGER,       /* from `least` to `most` */
    COMMAND_TIME,          /* 90, 0.5, 15m, 2h or 7d; at most `most` seconds, unless that is 0 */
    COMMAND_OPTIONAL_TIME, /* a flag that a time may follow */
};

struct command_option {
    const char *name; /* without its dashes */
    enum command_option_type type;
    const char *value; /* what the help calls the value; DIR, FILE and PATH complete as such */
    const char *help;
    int64_t least, most;
};

/* Decides which shared options a command takes. */
enum command_reach {
    COMMAND_LOCAL, /* talks to no server, and takes none of them */
    COMMAND_AGENT, /* with --dir, uses agent.token */
    COMMAND_ADMIN, /* with --dir, uses admin.token */
};

#define COMMAND_ANY_NUMBER SIZE_MAX

/* The `options` of a command, written in place. */
#define COMMAND_OPTIONS(...) ((const struct command_option[]){__VA_ARGS__, {0}})

struct invocation;

struct command {
    const char *name;     /* one word, or a group and a word: "token create" */
    const char *operands; /* as the help shows them; may be NULL */
    size_t least_operands, most_operands;
    const char *summary; /* a few words, for the list of commands */
    const char *details; /* lines of at most 80 columns, with no last line break; may be NULL */
    const char *example;
    const struct command_option *options; /* ends with a NULL name; may be NULL */
    enum command_reach reach;
    enum result_exit (*run)(struct invocation *call);
};

/* Stands in for the command while the words that name it are still to come. */
extern const struct command command_with_shared_options;

/* Its own options and then the shared ones, counted from 0. NULL after the last. */
const struct command_option *command_option_at(const struct command *command, size_t index);

/* NULL if it has none of that name. */
const struct command_option *command_option_named(const struct command *command, const char *name);

/* The word after `group` in the command's name, or NULL if it is not in that group. */
const char *command_in_group(const struct command *command, const char *group);

#endif
