/* Runs `restante work` on shell scripts whose $0 is a folder for talking to the test. */
#ifndef RESTANTE_RUNNER_SCENE_H
#define RESTANTE_RUNNER_SCENE_H

#include "support/cli.h"
#include "support/files.h"

/* Says who it is, and then runs until the test lets it go, or has ended. */
#define HELD "echo $$ >$0/pid; until [ -e $0/go -o ! -d $0 ]; do sleep 0.02; done; "

/* Without --retry, a runner that a failed test leaves behind would wait for its server for ever. */
#define START_WORK_IN(shell, agent, script, ...)                                        \
    CLI_START(agent, "work", "--retry", "60", __VA_ARGS__, "--", shell, "-c", (script), \
              scene_folder)
#define START_WORK(...) START_WORK_IN("sh", __VA_ARGS__)
#define WORK(...) assert_exit(process_finish(START_WORK(__VA_ARGS__)), 0)
#define WORK_IN_BASH(...) assert_exit(process_finish(START_WORK_IN("bash", __VA_ARGS__)), 0)

extern const char *scene_folder;

/* Shared, and quick to retry. */
const struct stack *scene_stack(void);

/* Makes a new folder, and gives the agent of a new workspace. */
struct caller scene_prepare(const struct stack *stack);

const char *scene_file(const char *name);

/* Once a script has written it to that file. */
pid_t scene_await_pid(const char *name);

#endif
