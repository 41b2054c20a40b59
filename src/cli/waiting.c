#include "cli/waiting.h"

#include <errno.h>
#include <string.h>
#include <sys/timerfd.h>

#include "base/clock.h"
#include "cli/terminal.h"

struct waiting waiting_start(struct invocation *call, int64_t limit)
{
    return (struct waiting){
        call, limit, clock_steady(), {.patience = remote_patience(call, limit)}};
}

int64_t waiting_hold(const struct waiting *waiting)
{
    /* After a failure, a quick reply shows that the outage is over. */
    if (waiting->backoff.failures > 0)
        return 0;
    const int64_t left = waiting->limit - (clock_steady() - waiting->started);
    return left < 0 ? 0 : left < WAITING_LONGEST_POLL ? left : WAITING_LONGEST_POLL;
}

bool waiting_try(struct waiting *waiting, const struct client_request *request,
                 struct client_reply *reply)
{
    struct invocation *call = waiting->call;
    *reply = client_try(remote_client(call), &call->arena, request);
    if (reply->result == RESULT_OK)
        waiting->backoff.failures = 0;
    if (client_pause(remote_client(call), &waiting->backoff, reply))
        return false;
    reply->uncertain = reply->uncertain && strcmp(request->method, "GET") != 0;
    reply->json = remote_accept(call, *reply);
    return true;
}

bool waiting_poll(struct waiting *waiting, const char *path, struct client_reply *reply)
{
    struct arena *arena = &waiting->call->arena;
    struct client_request request = {.method = "GET", .hold = waiting_hold(waiting)};
    request.path =
        compose_query(arena, path, "waitSeconds", compose_seconds_text(arena, request.hold));
    return waiting_try(waiting, &request, reply);
}

bool waiting_continues(const struct waiting *waiting)
{
    return waiting->backoff.failures > 0 || waiting_hold(waiting) > 0;
}

int waiting_open_timer(int64_t limit)
{
    const struct itimerspec when = {
        .it_value = {limit / CLOCK_SECOND, limit % CLOCK_SECOND * 1000000}};
    const int timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
    if (timer < 0 || timerfd_settime(timer, 0, &when, NULL) != 0)
        terminal_fail(RESULT_EXIT_FAILED, "cannot set a timer: %s", strerror(errno));
    return timer;
}
