#include "worker/pool.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <systemd/sd-daemon.h>

#include "base/child.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/result.h"
#include "base/unix_socket.h"
#include "runtime/runtime.h"
#include "store/location.h"
#include "worker/worker.h"

enum {
    TICK_MS = 250,
    FIRST_RESTART_MS = 100,
    LONGEST_RESTART_MS = 5000,
};

struct pool {
    const struct settings *settings;
    int socket;
    struct worker_board *board;
    struct child workers[SETTINGS_MOST_WORKERS];
    struct {
        uint64_t pulse;
        int64_t silent_for;
    } watch[SETTINGS_MOST_WORKERS];
    int64_t ticked_at;
};

static int run_worker(const struct child *child)
{
    const struct pool *pool = child->data;
    return worker_run(pool->settings, pool->socket, pool->board, (int)(child - pool->workers));
}

/* Silence is added up tick by tick, so that a pause of the whole pool is not held against it. */
static void kill_if_hung(struct pool *pool, size_t index, int64_t elapsed)
{
    const pid_t pid = pool->workers[index].pid;
    const uint64_t pulse = atomic_load(&pool->board->pulses[index]);
    const bool silent = pid != 0 && pulse == pool->watch[index].pulse;
    pool->watch[index].pulse = pulse;
    pool->watch[index].silent_for = silent ? pool->watch[index].silent_for + elapsed : 0;
    if (pool->watch[index].silent_for < pool->settings->pool_hang)
        return;
    log_warning("worker (pid %d) has hung for %g s; killing it", pid,
                clock_seconds(pool->settings->pool_hang));
    kill(pid, SIGKILL);
    pool->watch[index].silent_for = 0;
}

static bool tick(void *data)
{
    struct pool *pool = data;
    const int64_t now = clock_steady();
    const int64_t elapsed = now - pool->ticked_at < TICK_MS ? now - pool->ticked_at : TICK_MS;
    sd_notify(0, pool->ticked_at ? "WATCHDOG=1" : "READY=1");
    pool->ticked_at = now;
    for (size_t i = 0; i < (size_t)pool->settings->pool_workers; i++)
        kill_if_hung(pool, i, elapsed);
    return true;
}

static void announce_stop(void *data)
{
    (void)data;
    sd_notify(0, "STOPPING=1");
    log_info("stopping");
}

static int open_socket(const struct settings *settings)
{
    if (sd_listen_fds(true) > 0) {
        fcntl(SD_LISTEN_FDS_START, F_SETFL, O_NONBLOCK);
        return SD_LISTEN_FDS_START;
    }
    const int fd = unix_socket_listen(settings->pool_socket);
    if (fd < 0)
        log_error("cannot listen at pool.socket, %s: %s", settings->pool_socket, strerror(errno));
    return fd;
}

/* Each parked request holds a descriptor. */
static void allow_many_files(void)
{
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
}

int pool_run(const struct settings *settings)
{
    struct pool pool = {.settings = settings};
    signal(SIGXFSZ, SIG_IGN); /* a limit on file size is then a failed write, like a full disk */
    if (!runtime_prepare_store(settings) || (pool.socket = open_socket(settings)) < 0)
        return RESULT_EXIT_FAILED;
    allow_many_files();
    void *shared =
        mmap(NULL, sizeof *pool.board, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pool.board = memory_checked(shared == MAP_FAILED ? NULL : shared);
    for (int64_t i = 0; i < settings->pool_workers; i++)
        pool.workers[i] = (struct child){"worker", run_worker, &pool, .orphan_signal = SIGKILL};

    struct arena arena = {0};
    log_info("version %s starts %" PRId64 " workers on the store %s", PACKAGE_VERSION,
             settings->pool_workers, location_describe(settings_store(settings), &arena));
    arena_free(&arena);
    child_supervise(&(struct child_plan){
        .children = pool.workers,
        .count = (size_t)settings->pool_workers,
        .stop_together = true,
        .first_delay = FIRST_RESTART_MS,
        .longest_delay = LONGEST_RESTART_MS,
        .stop_grace = settings->pool_shutdown + settings->store_busy + CLOCK_SECOND,
        .tick = tick,
        .tick_interval = TICK_MS,
        .stopping = announce_stop,
        .data = &pool,
    });
    return RESULT_EXIT_OK;
}
