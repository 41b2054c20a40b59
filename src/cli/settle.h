/* The commands that end or prolong a lease. */
#ifndef RESTANTE_CLI_SETTLE_H
#define RESTANTE_CLI_SETTLE_H

#include "cli/command.h"

/* For an agent whose step takes minutes, and which cannot extend a lease in the middle of it. */
#define SETTLE_LONG_LEASE INT64_C(1800000)

extern const struct command settle_ack_command, settle_release_command, settle_fail_command,
    settle_extend_command;

#endif
