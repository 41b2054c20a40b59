/* The commands that follow one message or turn by its id. */
#ifndef RESTANTE_CLI_TRACK_H
#define RESTANTE_CLI_TRACK_H

#include "cli/invocation.h"

#define TRACK_TIMEOUT_OPTION                                                              \
    {                                                                                     \
        "timeout", COMMAND_TIME, "TIME", .help = "stop waiting after TIME, with status 8" \
    }

extern const struct command track_wait_command, track_show_command, track_cancel_command;

/* Both wait for at most `limit`, print what came, and say how to go on if nothing did. */
enum result_exit track_answer(struct invocation *call, const char *id, int64_t limit);
enum result_exit track_result(struct invocation *call, const char *id, int64_t limit);

#endif
