#include "cli/inside/runner_link.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/bounds.h"
#include "cli/compose.h"
#include "cli/runner/record.h"
#include "cli/terminal.h"
#include "client/pluck.h"

const char *runner_link_name(struct invocation *call, const char *text)
{
    const struct bytes name = bytes_of(text);
    if (!name_is_label(name))
        invocation_refuse(
            call, "a step's name is 1 to %d bytes of UTF-8 with no control character, and not '%s'",
            BOUNDS_NAME_BYTES, arena_printable(&call->arena, name));
    return text;
}

/* If the runner was killed, its guardian is about to stop the program, which is not to go on first.
 */
static _Noreturn void give_up(const char *why)
{
    sleep(1);
    terminal_fail(RESULT_EXIT_FAILED, "%s", why);
}

void runner_link_open(struct invocation *call, struct switchboard_line *line)
{
    const char *path = getenv(SWITCHBOARD_VARIABLE);
    if (!record_is_of_turn())
        invocation_refuse(call, "%s%s works only in a command that `restante work` runs for a turn",
                          call->command->name, invocation_has(call, "step") ? " --step" : "");
    if (!path || !*path)
        terminal_fail(RESULT_EXIT_FAILED,
                      "the runner has no socket for steps; give it a TMPDIR that it can write to");
    if (!switchboard_dial(path, line))
        give_up(arena_printf(&call->arena,
                             "the run is over, or %s is out of this program's reach: %s", path,
                             strerror(errno)));
}

json_object *runner_link_request(const char *verb, const char *name)
{
    json_object *request = json_out_object();
    json_out_text(request, "verb", verb);
    json_out_text(request, "name", name);
    json_out_text(request, "within", getenv(RECORD_STEP_VARIABLE));
    return request;
}

/* Were it to exit, the program would go on. */
static _Noreturn void await_kill(void)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    for (;;)
        pause();
}

struct bytes runner_link_exchange(struct invocation *call, struct switchboard_line *line,
                                  json_object *request)
{
    struct bytes reply;
    switchboard_say(line, request);
    while (!switchboard_take(line, &reply)) {
        if (!switchboard_listen(line))
            give_up("the runner has gone");
    }
    if (pluck_is(reply, "waits", "true"))
        await_kill();
    const char *error = pluck_text(&call->arena, reply, "error");
    if (error)
        terminal_fail((enum result_exit)pluck_int(reply, "status"), "%s", error);
    return arena_copy(&call->arena, reply);
}

struct bytes runner_link_ask(struct invocation *call, const char *verb, const char *name,
                             json_object *body)
{
    const struct bytes json = compose_json(&call->arena, body);
    struct switchboard_line line;
    runner_link_open(call, &line);
    json_object *request = runner_link_request(verb, name);
    json_out_raw(request, "request", json);
    const struct bytes reply = runner_link_exchange(call, &line, request);
    switchboard_hang_up(NULL, &line);
    return json_scan_find(reply, "result");
}
