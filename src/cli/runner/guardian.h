/* A small process between the runner and one program. Whatever the program starts stays below it,
 * in any process group or session, so it can stop them all. It does so too if the runner dies. */
#ifndef RESTANTE_CLI_RUNNER_GUARDIAN_H
#define RESTANTE_CLI_RUNNER_GUARDIAN_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/resource.h>
#include <sys/types.h>

struct guardian_plan {
    const char *const *argv, *const *environment;
    int64_t orphan_grace;       /* from SIGTERM to SIGKILL, if the runner dies */
    const char *temporaries[2]; /* files to remove at the end; may be NULL */
    struct rlimit descriptors;
};

struct guardian {
    pid_t pid, program;
    int fd; /* readable when there is news; -1 once no process is left to guard */
    bool program_ended;
    int status; /* the program's, as wait() gives it */
};

/* Runs the program in a session of its own, with no shell, and with `standard` as its stdin, stdout
 * and stderr. 0, or the errno that kept it from starting. */
int guardian_start(struct guardian *guardian, const struct guardian_plan *plan,
                   const int standard[static 3]);

/* Takes one piece of news. */
void guardian_listen(struct guardian *guardian);

/* Every process gets SIGTERM at the first call, and SIGKILL at the earliest `kill_at` (steady). */
void guardian_stop(const struct guardian *guardian, int64_t kill_at);

/* Every process gets SIGKILL now, and none sees another end first. */
void guardian_halt(const struct guardian *guardian);

/* Ends the guardian, and leaves what still runs to itself. */
void guardian_dismiss(struct guardian *guardian);

#endif
