#include "worker/pool.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "base/child.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/result.h"
#include "base/unix_socket.h"
#include "runtime/runtime.h"
#include "store/location.h"
#include "worker/worker.h"

enum {
    TICK_MS = 250,
    FROZEN_MS = 3000,
    SLICE_NANOS = 300000,
    FIRST_RESTART_MS = 100,
    LONGEST_RESTART_MS = 5000,
};

struct pool {
    const struct settings *settings;
    int socket;
    struct roster *roster;
    struct child workers[SETTINGS_MOST_WORKERS];
    struct {
        struct pulse {
            int64_t last, silent_for;
        } work, loop;
    } watch[SETTINGS_MOST_WORKERS];
    int64_t ticked_at;
};

static int run_worker(const struct child *child)
{
    const struct pool *pool = child->data;
    return worker_run(pool->settings, pool->socket, pool->roster, (int)(child - pool->workers));
}

/* Silence is added up tick by tick, so that a pause of the whole pool is not held against it. */
static int64_t silence_of(struct pulse *pulse, int64_t present, int64_t elapsed)
{
    pulse->silent_for = present == pulse->last ? pulse->silent_for + elapsed : 0;
    pulse->last = present;
    return pulse->silent_for;
}

/* A worker that is frozen may have SQLite's lock, so it gets less time once writes fail. One that
 * waits for the disk does not, since another would wait as long. */
static void kill_if_hung(struct pool *pool, size_t index, int64_t elapsed)
{
    const struct settings *settings = pool->settings;
    struct roster_entry *entry = &pool->roster->workers[index];
    const pid_t pid = pool->workers[index].pid;
    if (pid == 0) {
        entry->alive_at = 0; /* so that another takes its role at once */
        memset(&pool->watch[index], 0, sizeof pool->watch[index]);
        return;
    }
    const int64_t hung_for = silence_of(&pool->watch[index].work, entry->alive_at, elapsed);
    const int64_t frozen_for = silence_of(&pool->watch[index].loop, entry->passes, elapsed);
    const bool stops_others = !*settings->store_url && pool->roster->writes_failing &&
                              entry->alive_at != 0 && frozen_for >= FROZEN_MS;
    if (hung_for < settings->pool_hang && !stops_others)
        return;
    log_warning("worker (pid %d) has hung for %g s; killing it", pid, clock_seconds(hung_for));
    kill(pid, SIGKILL);
    memset(&pool->watch[index], 0, sizeof pool->watch[index]);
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

/* A round sleeps several times, and every write waits while it waits for a processor. From Linux
 * 6.12 a thread that asks for short time slices is run sooner when it wakes, and gets no more time.
 * The workers inherit this. glibc has no wrapper or struct for it before 2.41. */
static void ask_for_short_slices(void)
{
    struct {
        uint32_t size, policy;
        uint64_t flags;
        uint32_t nice, priority;
        uint64_t runtime, deadline, period;
    } attributes = {0};

    if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0 ||
        attributes.policy != SCHED_OTHER)
        return;
    attributes.runtime = SLICE_NANOS;
    syscall(SYS_sched_setattr, 0, &attributes, 0);
}

int pool_run(const struct settings *settings)
{
    struct pool pool = {.settings = settings};
    signal(SIGXFSZ, SIG_IGN); /* a limit on file size is then a failed write, like a full disk */
    if (!runtime_prepare_store(settings) || (pool.socket = open_socket(settings)) < 0)
        return RESULT_EXIT_FAILED;
    allow_many_files();
    ask_for_short_slices();
    pool.roster = roster_new((int)settings->pool_workers);
    if (!pool.roster) {
        log_error("cannot make what the workers share: %s", strerror(errno));
        return RESULT_EXIT_FAILED;
    }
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
