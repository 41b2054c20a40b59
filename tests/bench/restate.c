/* Restate's server, for peers/restate.mjs. It syncs its log by default. */
#include <signal.h>
#include <unistd.h>

#include "base/arena.h"
#include "folder.h"
#include "system.h"

/* On few cores, few partitions are faster than the default of 24. Only the ingress has a port. */
#define CONFIGURATION                                                                    \
    "base-dir = '.'\nnode-name = 'bench'\nlisten-mode = 'unix'\nbind-ip = '127.0.0.1'\n" \
    "disable-telemetry = true\ndisable-prometheus = true\nlog-filter = 'warn'\n"         \
    "default-num-partitions = %ld\ndefault-journal-retention = '0s'\n"                   \
    "[ingress]\nlisten-mode = 'tcp'\nbind-address = '127.0.0.1:%d'\n"

static void start(struct system_server *server)
{
    struct arena arena = {0};
    const char *pattern = arena_printf(
        &arena, "%s/peers/node_modules/@restatedev/restate-server-*/bin/restate-server",
        server->options->scripts);
    server->port = wire_free_port();
    server->process = (struct process){
        .argv = (const char *[]){process_find(&arena, pattern), "--config-file=restate.toml", NULL},
        .dir = "restate",
        .stop_signal = SIGKILL, /* its store is of no more use */
    };
    folder_remove(server->process.dir);
    process_give_file(
        &server->process, "restate.toml",
        arena_printf(&arena, CONFIGURATION, sysconf(_SC_NPROCESSORS_ONLN), server->port));
    process_start(&server->process);
    arena_free(&arena);

    struct wire wire;
    while (!wire_try_open(&wire, server->port, WIRE_PLAIN))
        process_await(&server->process);
    wire_close(&wire);
}

const struct system restate_system = {.name = "restate", .start = start};
