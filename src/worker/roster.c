#include "worker/roster.h"

#include <sys/mman.h>
#include <sys/socket.h>

#include "base/clock.h"
#include "base/log.h"

enum {
    SILENCE_MS = 1000, /* four of the runtime's ticks */
    BUSY_EVENTS = 8,   /* that are ready at once, the loop's own included */
};

enum inbox {
    FOR_THE_WRITER,
    FOR_READERS,
};

struct roster *roster_new(int count)
{
    struct roster *roster =
        mmap(NULL, sizeof *roster, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (roster == MAP_FAILED)
        return NULL;
    roster->count = count;
    for (size_t i = 0; i < LISTENER_INBOXES; i++) {
        if (socketpair(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, roster->inboxes[i]))
            return NULL;
    }
    return roster;
}

static bool is_silent(const struct roster *roster, int worker, int64_t now)
{
    return now - roster->workers[worker].alive_at >= SILENCE_MS;
}

static int elect(struct roster *roster, int self, int64_t now)
{
    int writer = roster->writer;
    const bool was_running = roster->workers[writer].alive_at != 0;
    if (!is_silent(roster, writer, now) || is_silent(roster, self, now) ||
        !atomic_compare_exchange_strong(&roster->writer, &writer, self))
        return writer;
    if (was_running)
        log_info("worker %d is silent, so worker %d takes over the writes", writer, self);
    return self;
}

/* INT64_MAX if every reader is silent. */
static int64_t fewest_parked_on_a_reader(const struct roster *roster, int writer, int64_t now)
{
    int64_t fewest = INT64_MAX;
    for (int i = 0; i < roster->count; i++) {
        const int64_t parked = roster->workers[i].parked;
        if (i != writer && !is_silent(roster, i, now) && parked < fewest)
            fewest = parked;
    }
    return fewest;
}

void roster_steer(struct roster *roster, int self, const struct runtime *runtime,
                  struct listener *listener)
{
    const int64_t now = clock_steady(), crowd = runtime->parking.capacity / 2;
    const int writer = elect(roster, self, now);
    const bool writes = writer == self;
    const int64_t here = roster->workers[self].parked;
    const int64_t there =
        writes ? fewest_parked_on_a_reader(roster, writer, now) : roster->workers[writer].parked;
    const bool is_relief = here >= crowd && there < here;
    const bool has_room = there < crowd;
    const bool is_busy = runtime->committer.round || ev_pending_count(runtime->loop) >= BUSY_EVENTS;
    const bool pass_gets = is_relief || (writes && has_room && is_busy);
    const bool pass_others = is_relief || (!writes && has_room);

    const int other = roster->inboxes[writes ? FOR_READERS : FOR_THE_WRITER][1];
    listener->exchanges.gets_go_to = pass_gets ? other : EXCHANGE_STAY;
    listener->exchanges.others_go_to = pass_others ? other : EXCHANGE_STAY;
    listener_take_from(listener, FOR_THE_WRITER, writes);
    listener_take_from(listener, FOR_READERS, !writes || there == INT64_MAX);
}
