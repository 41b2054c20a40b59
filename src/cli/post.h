/* The commands that put something in: messages, questions, answers and turns. */
#ifndef RESTANTE_CLI_POST_H
#define RESTANTE_CLI_POST_H

#include "cli/command.h"

extern const struct command post_send_command, post_ask_command, post_answer_command,
    post_submit_command;

#endif
