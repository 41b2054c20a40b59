/* Each trial has the machine to itself, and a server just started with no messages. */
#include "measure.h"

#include "base/memory.h"
#include "trial.h"

static const struct work *const works[] = {
    &work_limit, &work_send,  &work_keyed,    &work_cycle,
    &work_turns, &work_batch, &work_cycle_4k, &work_cycle_64k,
};
static const struct system *const systems[] = {
    &beanstalkd_system, &redis_system, &postgresql_tls_system, &postgresql_system, &restante_system,
};

static bool can_do(const struct system *system, const struct work *work)
{
    if (system == &beanstalkd_system)
        return work == &work_send || work == &work_cycle;
    return system == &restante_system || work->steps[0] <= WORK_ACK;
}

void measure_rates(const struct options *options)
{
    const size_t count = COUNT_OF(works) * COUNT_OF(systems);
    for (int round = 0; round < options->rounds; round++) {
        for (size_t i = 0; i < count; i++) {
            /* Every other round runs backwards, so that none always follows the same one. */
            const size_t place = round % 2 ? count - 1 - i : i;
            const struct work *work = works[place / COUNT_OF(systems)];
            const struct system *system = systems[place % COUNT_OF(systems)];
            if (!options_want_row(options, work->name) ||
                !options_want_system(options, system->name) || !can_do(system, work))
                continue;
            struct system_server server = {.system = system, .options = options};
            system->start(&server);
            trial_run(&server, work, options->seconds, system->name);
            process_stop(&server.process);
        }
    }
}
