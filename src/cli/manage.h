/* An operator's commands for workspaces, and for the mailboxes and queues in them. */
#ifndef RESTANTE_CLI_MANAGE_H
#define RESTANTE_CLI_MANAGE_H

#include "cli/command.h"

extern const struct command manage_workspace_list_command, manage_workspace_create_command,
    manage_workspace_set_command, manage_mailbox_show_command, manage_mailbox_set_command,
    manage_mailbox_purge_command, manage_queue_pause_command, manage_queue_resume_command;

#endif
