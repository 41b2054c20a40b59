/* The commands with which an agent lends some of its rights: sessions and invites. */
#ifndef RESTANTE_CLI_GUEST_H
#define RESTANTE_CLI_GUEST_H

#include "cli/command.h"

extern const struct command guest_session_create_command, guest_session_renew_command,
    guest_session_end_command, guest_invite_command;

#endif
