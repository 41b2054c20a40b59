#include "interfaces/runner/scene.h"

#include <stdlib.h>

const char *scene_folder;

const struct stack *scene_stack(void)
{
    return stack_shared(STRINGS("coordinator.retry-backoff-seconds=0.01"));
}

struct caller scene_prepare(const struct stack *stack)
{
    scene_folder = files_temp_folder();
    return api_workspace(stack);
}

const char *scene_file(const char *name)
{
    return scratch_text("%s/%s", scene_folder, name);
}

pid_t scene_await_pid(const char *name)
{
    WAIT_UNTIL(cli_file_has(scene_file(name), "\n"));
    return (pid_t)strtol(files_read("%s", scene_file(name)), NULL, 10);
}
