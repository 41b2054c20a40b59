#include "promises/proof/meter.h"

#include <inttypes.h>
#include <sqlite3.h>

#include "store/sqlite/connection.h"

enum {
    SLACK_PERCENT = 25
};

struct rig rig;
struct id_text agent, other;
int64_t steps;

static int count_step(void *data)
{
    (void)data;
    steps++;
    return 0;
}

int meter_set_up(UNIT_STATE)
{
    rig_open(&rig, rig_new_store());
    rig.settings.mailbox_max_queued = INT32_MAX;
    agent = rig_new_agent(&rig, "default");
    other = rig_new_agent(&rig, "other");
    sqlite3_progress_handler(connection_of(rig.store)->db, 1, count_step, NULL);
    return 0;
}

int meter_tear_down(UNIT_STATE)
{
    rig_close(&rig);
    scratch_reset();
    return 0;
}

/* The first run prepares its statements and renews its presence. */
static int64_t cost_of(void (*call)(void))
{
    call();
    steps = 0;
    call();
    return steps;
}

bool is_flat(void (*grow)(int from, int to), void (*call)(void), int little, int much)
{
    grow(0, little);
    const int64_t before = cost_of(call);
    grow(little, much);
    const int64_t after = cost_of(call);
    print_message("%" PRId64 " steps with %d, and %" PRId64 " with %d\n", before, little, after,
                  much);
    return after <= before + before * SLACK_PERCENT / 100;
}
