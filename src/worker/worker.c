#include "worker/worker.h"

#include <signal.h>

#include "api/router/dispatch.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "http/listener.h"
#include "metrics/attendance.h"

struct worker {
    struct runtime *runtime;
    struct listener listener;
    ev_signal terminate;
};

static void on_request(struct exchange_set *set, struct exchange *exchange)
{
    dispatch_request(CONTAINER_OF(set, struct worker, listener.exchanges)->runtime, exchange);
}

static void on_terminate(struct ev_loop *loop, ev_signal *watcher, int events)
{
    (void)loop;
    (void)events;
    struct worker *worker = CONTAINER_OF(watcher, struct worker, terminate);
    listener_shut_down(&worker->listener);
    runtime_shut_down(worker->runtime);
}

/* The runtime's tick ends each pass within a quarter of a second, unless a write hangs. */
static void serve(struct worker *worker, atomic_uint_least64_t *pulse)
{
    struct runtime *runtime = worker->runtime;
    while (!runtime->stopping) {
        runtime_pass(runtime);
        atomic_store_explicit(pulse, (uint64_t)runtime_alive_at(runtime), memory_order_relaxed);
    }
    const int64_t deadline = clock_steady() + runtime->settings->pool_shutdown;
    while (!listener_has_shut_down(&worker->listener) && clock_steady() < deadline)
        runtime_pass(runtime);
    listener_stop(&worker->listener);
}

int worker_run(const struct settings *settings, int socket, struct worker_board *board, int index)
{
    struct worker worker = {
        .runtime = runtime_open(settings, &board->writes_failing),
        .listener.exchanges = {.on_request = on_request, .worker = index},
    };
    if (!worker.runtime)
        return RESULT_EXIT_FAILED;
    ev_signal_init(&worker.terminate, on_terminate, SIGTERM);
    ev_signal_start(worker.runtime->loop, &worker.terminate);
    listener_start(&worker.listener, worker.runtime->loop, socket);
    attendance_join(settings->store_path);
    serve(&worker, &board->pulses[index]);
    runtime_free(worker.runtime);
    return RESULT_EXIT_OK;
}
