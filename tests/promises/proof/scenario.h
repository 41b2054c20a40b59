/* A fixed sequence of writes that leaves a bit of everything in a store. */
#ifndef RESTANTE_PROOF_SCENARIO_H
#define RESTANTE_PROOF_SCENARIO_H

#include "promises/proof/rig.h"

enum {
    SCENARIO_TEAM_SIZE = 3
};

/* Zeroed at the start. A copy of it, with a copy of the store, can go on from the same place. */
struct scenario {
    size_t step;
    int64_t elapsed;
    struct id_text agent, receipt, question;
    /* Of the steps that format 1 did not have, which leave those three as its kept store has them.
     */
    struct id_text client, runner_receipt, suspended_turn, approval, task;
    struct id_text parent, child;
    struct call sweep;
};

bool scenario_is_over(const struct scenario *scenario);

/* Runs one transaction, which always writes the same rows. Moves on only with RESULT_OK. */
enum result scenario_step(struct scenario *scenario, struct rig *rig);

/* How many of the team's messages have some copies but not all, or have them too early. */
int64_t scenario_partial_fanouts(struct rig *rig);

#endif
