#include "cli/invocation.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/settings.h"
#include "cli/duration.h"
#include "cli/terminal.h"

/* What getopt_long() returns. A declared option is FIRST_OPTION plus its index. */
enum {
    OPERAND = 1,
    FIRST_OPTION = 256,
};

void invocation_refuse(const struct invocation *call, const char *format, ...)
{
    struct arena arena = {0};
    va_list arguments;
    va_start(arguments, format);
    const char *problem = arena_vprintf(&arena, format, arguments);
    va_end(arguments);
    terminal_note("%s (see 'restante %s --help')", problem, call->command->name);
    arena_free(&arena);
    exit(RESULT_EXIT_USAGE);
}

static const struct invocation_option *find(const struct invocation *call, const char *option)
{
    for (size_t i = 0; i < call->options.count; i++) {
        if (strcmp(call->options.at[i].option->name, option) == 0)
            return &call->options.at[i];
    }
    return NULL;
}

static int64_t read_integer(const struct invocation *call, const struct command_option *option,
                            const char *text)
{
    char *rest;
    errno = 0;
    const int64_t number = strtoll(text, &rest, 10);
    if (errno != 0 || rest == text || bytes_trim(bytes_of(rest)).size > 0 ||
        number < option->least || number > option->most)
        invocation_refuse(call,
                          "--%s takes a whole number from %" PRId64 " to %" PRId64 ", not '%s'",
                          option->name, option->least, option->most, text);
    return number;
}

static int64_t read_time(const struct invocation *call, const struct command_option *option,
                         const char *text)
{
    int64_t time;
    if (!duration_parse(text, &time))
        invocation_refuse(call, "--%s takes a time such as 90, 0.5s, 15m, 2h or 7d, not '%s'",
                          option->name, text);
    if (option->most > 0 && time > option->most * CLOCK_SECOND)
        invocation_refuse(call, "--%s is at most %s", option->name,
                          duration_format(option->most * CLOCK_SECOND).text);
    return time;
}

/* As the declaration spells it. */
static const char *read_choice(struct invocation *call, const struct command_option *option,
                               const char *text)
{
    for (struct bytes rest = bytes_of(option->value); rest.data;) {
        const struct bytes choice = bytes_split(&rest, '|');
        if (bytes_mean(bytes_of(text), choice))
            return arena_copy(&call->arena, choice).data;
    }
    invocation_refuse(call, "--%s takes one of %s, not '%s'", option->name, option->value, text);
}

static void add_option(struct invocation *call, const struct command_option *option,
                       const char *text)
{
    if (option->type != COMMAND_LIST && option->type != COMMAND_FLAG && find(call, option->name))
        invocation_refuse(call, "--%s is given twice", option->name);
    struct invocation_option given = {.option = option, .text = text};
    if (text && option->type == COMMAND_INTEGER)
        given.number = read_integer(call, option, text);
    else if (text && (option->type == COMMAND_TIME || option->type == COMMAND_OPTIONAL_TIME))
        given.number = read_time(call, option, text);
    else if (text && option->type == COMMAND_CHOICE)
        given.text = read_choice(call, option, text);
    *ARENA_PUSH(&call->arena, &call->options) = given;
}

static const struct option *getopt_table(struct invocation *call)
{
    struct {
        struct option *at;
        size_t count;
    } table = {0};
    const struct command_option *option;
    for (int i = 0; (option = command_option_at(call->command, (size_t)i)); i++) {
        const int value = option->type == COMMAND_FLAG            ? no_argument
                          : option->type == COMMAND_OPTIONAL_TIME ? optional_argument
                                                                  : required_argument;
        *ARENA_PUSH(&call->arena, &table) =
            (struct option){option->name, value, NULL, FIRST_OPTION + i};
    }
    *ARENA_PUSH(&call->arena, &table) = (struct option){"help", no_argument, NULL, 'h'};
    *ARENA_PUSH(&call->arena, &table) = (struct option){0};
    return table.at;
}

/* getopt_long() sees an optional value only after `=`, but people write `--wait 30`. */
static const char *value_of(const struct command_option *option, int argc, char **argv)
{
    int64_t time;
    if (option->type == COMMAND_OPTIONAL_TIME && !optarg && optind < argc &&
        duration_parse(argv[optind], &time))
        return argv[optind++];
    return optarg;
}

static _Noreturn void refuse_option(const struct invocation *call, int found, char **argv)
{
    if (found == ':')
        invocation_refuse(call, "%s needs a value", argv[optind - 1]);
    if (optopt >= FIRST_OPTION)
        invocation_refuse(call, "--%s takes no value",
                          command_option_at(call->command, (size_t)(optopt - FIRST_OPTION))->name);
    if (optopt != 0)
        invocation_refuse(call, "there is no option -%c; put -- before an operand with a dash",
                          isgraph((unsigned char)optopt) ? optopt : '?');
    invocation_refuse(call, "there is no option %s", argv[optind - 1]);
}

static void check_operands(const struct invocation *call)
{
    const struct command *command = call->command;
    if (call->operands.count < command->least_operands)
        invocation_refuse(call, "%s needs %s", command->name, command->operands);
    if (call->operands.count <= command->most_operands)
        return;
    const char *extra = call->operands.at[command->most_operands];
    if (settings_is_url(extra)) /* it may hold a password */
        invocation_refuse(call, "a database's URL is no operand; give it as an option's value");
    invocation_refuse(call, "'%s' is one operand too many; quote text that has spaces", extra);
}

/* No option starts with a digit, so a chat's id such as -1001234567890 is an operand. */
static int next_argument(int argc, char **argv, const struct option *table)
{
    if (optind >= argc || argv[optind][0] != '-' || !isdigit((unsigned char)argv[optind][1]))
        return getopt_long(argc, argv, "-:h", table, NULL);
    optarg = argv[optind++];
    return OPERAND;
}

bool invocation_parse(struct invocation *call, int argc, char **argv)
{
    const struct option *table = getopt_table(call);
    for (int found; (found = next_argument(argc, argv, table)) != -1;) {
        if (found == OPERAND) {
            *ARENA_PUSH(&call->arena, &call->operands) = optarg;
        } else if (found >= FIRST_OPTION) {
            const struct command_option *option =
                command_option_at(call->command, (size_t)(found - FIRST_OPTION));
            add_option(call, option, value_of(option, argc, argv));
        } else if (found == 'h') {
            return false;
        } else {
            refuse_option(call, found, argv);
        }
    }
    call->operands_before_dashes = call->operands.count;
    for (; optind < argc; optind++)
        *ARENA_PUSH(&call->arena, &call->operands) = argv[optind];
    *ARENA_PUSH(&call->arena, &call->operands) = NULL;
    call->operands.count--;
    check_operands(call);
    return true;
}

const char *invocation_operand(const struct invocation *call, size_t index)
{
    return index < call->operands.count ? call->operands.at[index] : NULL;
}

bool invocation_has(const struct invocation *call, const char *option)
{
    return find(call, option) != NULL;
}

const char *invocation_text(const struct invocation *call, const char *option)
{
    const struct invocation_option *given = find(call, option);
    return given ? given->text : NULL;
}

int64_t invocation_number(const struct invocation *call, const char *option, int64_t otherwise)
{
    const struct invocation_option *given = find(call, option);
    return given && given->text ? given->number : otherwise;
}

struct name_list invocation_list(struct invocation *call, const char *option)
{
    struct name_list values = {0};
    for (size_t i = 0; i < call->options.count; i++) {
        if (strcmp(call->options.at[i].option->name, option) == 0)
            *ARENA_PUSH(&call->arena, &values) = call->options.at[i].text;
    }
    return values;
}

void invocation_exclude(const struct invocation *call, const char *one, const char *other)
{
    if (find(call, one) && find(call, other))
        invocation_refuse(call, "--%s and --%s do not go together", one, other);
}
