#include "promises/history/outages.h"

#include <stdio.h>

#include "promises/history/run.h"
#include "support/cable.h"

/* Milliseconds. A long outage outlasts a lease, and the others' patience with a lock's holder. */
enum {
    SHORT_OUTAGE = 600,
    LONG_OUTAGE = 2000,
    LEAST_SKEW = 60000,
    MOST_SKEW = 600000,
};

static const struct {
    const char *name;
    int64_t percent;
} kinds[OUTAGES_KINDS] = {
    [OUTAGES_HOST_KILLED] = {"host killed", 14},
    [OUTAGES_HOST_FROZEN] = {"host frozen", 18},
    [OUTAGES_HOST_CUT] = {"host's connections cut", 16},
    [OUTAGES_HOST_SILENCED] = {"host's connections silent", 14},
    [OUTAGES_CLOCK_SKEWED] = {"host's clock skewed", 14},
    [OUTAGES_PROCESS_STRUCK] = {"one process killed, stopped or restarted", 14},
    [OUTAGES_STANDBY_STALLED] = {"standby stalled", 6},
    [OUTAGES_FAILOVER] = {"primary killed and standby promoted", 4},
};

static struct stack *start_host(struct outages_host *state, const struct replicas *replicas)
{
    int ports[REPLICAS_COUNT];
    for (int i = 0; i < REPLICAS_COUNT; i++) {
        state->cables[i] = cable_open(replicas_port(replicas, i), 0);
        ports[i] = cable_port(state->cables[i]);
    }
    const char *url = replicas_url(replicas, ports);
    struct stack *stack = stack_start_with(
        (struct stack_plan){.settings = STRINGS(RUN_SETTINGS, "sweep.interval-seconds=0.3",
                                                scratch_text("store.url=%s", url)),
                            .movable_clock = true});
    stack_allow_log(stack, "store");
    /* nginx says so when the worker that was killed held its cache of TLS sessions. */
    stack_allow_log(stack, "was locked by");
    /* A process exits if it is restarted while its host cannot reach the database. */
    stack_allow_log(stack, "exited with status 1;");
    state->faults.stack = stack;
    return stack;
}

void outages_begin(struct outages *outages, struct replicas *replicas, size_t hosts)
{
    *outages = (struct outages){.hosts.count = hosts, .replicas = replicas};
    for (size_t i = 0; i < hosts; i++)
        outages->hosts.at[i] = start_host(&outages->states[i], replicas);
}

void outages_end(struct outages *outages)
{
    for (size_t host = 0; host < outages->hosts.count; host++) {
        for (int i = 0; i < REPLICAS_COUNT; i++)
            cable_close(outages->states[host].cables[i]);
    }
    replicas_stop(outages->replicas);
    *outages = (struct outages){0};
}

static enum outages_kind choose_kind(const struct outages *outages)
{
    enum outages_kind kind = 0;
    if (outages->total < OUTAGES_KINDS) {
        for (kind = (enum outages_kind)history_random(OUTAGES_KINDS); outages->of_kind[kind] > 0;)
            kind = (kind + 1) % OUTAGES_KINDS;
        return kind;
    }
    for (int64_t luck = history_random(100); luck >= kinds[kind].percent; kind++)
        luck -= kinds[kind].percent;
    return kind;
}

static int64_t choose_end(void)
{
    return clock_steady() + history_random(SHORT_OUTAGE) +
           (history_random(5) == 0 ? LONG_OUTAGE : 0);
}

static void set_cables(const struct outages_host *state, enum cable_state to)
{
    for (int i = 0; i < REPLICAS_COUNT; i++)
        cable_set(state->cables[i], to);
}

static bool strike_host(struct stack *stack, struct outages_host *state, enum outages_kind kind)
{
    if (kind == OUTAGES_CLOCK_SKEWED) {
        const int64_t skew = LEAST_SKEW + history_random(MOST_SKEW - LEAST_SKEW);
        stack_shift_clock(stack, history_random(2) ? skew : -skew);
        return true;
    }
    if (state->until || !faults_heal(&state->faults))
        return false;
    if (kind == OUTAGES_PROCESS_STRUCK)
        return faults_strike(&state->faults);
    if (kind == OUTAGES_HOST_KILLED)
        stack_crash(stack);
    else if (kind == OUTAGES_HOST_FROZEN)
        stack_freeze(stack);
    else
        set_cables(state, kind == OUTAGES_HOST_CUT ? CABLE_CUT : CABLE_SILENT);
    state->kind = kind;
    state->until = choose_end();
    return true;
}

static bool mend_database(const struct outages *outages)
{
    const bool whole = replicas_mend(outages->replicas);
    for (size_t host = 0; host < outages->hosts.count; host++) {
        for (int i = 0; i < REPLICAS_COUNT; i++)
            cable_aim(outages->states[host].cables[i], replicas_port(outages->replicas, i));
    }
    return whole;
}

static bool strike_database(struct outages *outages, enum outages_kind kind)
{
    if (!mend_database(outages))
        return false;
    outages->standby_stalled_until = kind == OUTAGES_FAILOVER ? 0 : choose_end();
    if (kind == OUTAGES_FAILOVER)
        replicas_fail_over(outages->replicas);
    else
        replicas_stall_standby(outages->replicas, true);
    return true;
}

bool outages_strike(void *data)
{
    struct outages *outages = data;
    const enum outages_kind kind = choose_kind(outages);
    const int64_t host = history_random((int64_t)outages->hosts.count);
    if (kind >= OUTAGES_STANDBY_STALLED
            ? !strike_database(outages, kind)
            : !strike_host(outages->hosts.at[host], &outages->states[host], kind))
        return false;
    outages->total++;
    outages->of_kind[kind]++;
    return true;
}

/* A host starts only while there is a database to start on. */
static bool heal_host(struct stack *stack, struct outages_host *state, bool may_start)
{
    if (!state->until)
        return faults_heal(&state->faults);
    if (clock_steady() < state->until || (state->kind == OUTAGES_HOST_KILLED && !may_start))
        return false;
    if (state->kind == OUTAGES_HOST_KILLED)
        stack_resume(stack);
    else if (state->kind == OUTAGES_HOST_FROZEN)
        stack_thaw(stack);
    else
        set_cables(state, CABLE_WHOLE);
    state->until = 0;
    return true;
}

bool outages_heal(void *data)
{
    struct outages *outages = data;
    if (outages->standby_stalled_until && clock_steady() >= outages->standby_stalled_until) {
        replicas_stall_standby(outages->replicas, false);
        outages->standby_stalled_until = 0;
    }
    const bool has_database = mend_database(outages) && !outages->standby_stalled_until;
    bool whole = has_database;
    for (size_t i = 0; i < outages->hosts.count; i++)
        whole &= heal_host(outages->hosts.at[i], &outages->states[i], has_database);
    return whole;
}

void outages_print(void *data)
{
    const struct outages *outages = data;
    for (enum outages_kind kind = 0; kind < OUTAGES_KINDS; kind++)
        printf("%9zu %s\n", outages->of_kind[kind], kinds[kind].name);
}
