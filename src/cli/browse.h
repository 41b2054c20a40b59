/* The commands that list what is in a workspace. They take no lease. */
#ifndef RESTANTE_CLI_BROWSE_H
#define RESTANTE_CLI_BROWSE_H

#include "cli/command.h"

extern const struct command browse_whoami_command, browse_mailboxes_command,
    browse_messages_command, browse_questions_command, browse_conversations_command,
    browse_turns_command, browse_queues_command;

#endif
