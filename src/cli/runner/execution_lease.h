/* Keeps a run's lease while its program runs, sends its outbox under it, and stops the
 * program when the lease or the item is gone. */
#ifndef RESTANTE_CLI_RUNNER_EXECUTION_LEASE_H
#define RESTANTE_CLI_RUNNER_EXECUTION_LEASE_H

#include "base/clock.h"
#include "cli/runner/execution_state.h"

#define EXECUTION_LEASE_CHECK CLOCK_SECOND        /* between two looks for a cancellation */
#define EXECUTION_LEASE_GRACE (10 * CLOCK_SECOND) /* from SIGTERM to SIGKILL */

/* Call it as soon as the item is claimed. */
void execution_lease_start(struct execution *run);

/* When execution_lease_attend() next has something to do (steady), or 0 for never. */
int64_t execution_lease_next(struct execution *run);
void execution_lease_attend(struct execution *run);

/* Stops the program, in time for the lease if that cannot be renewed again. */
void execution_lease_stop(struct execution *run, enum execution_stop why);

/* After `reply`: if the lease lapsed and this runner has claimed the item again, goes on under the
 * new receipt, with its outbox to be sent from the start. */
bool execution_lease_inherit(struct execution *run, const struct client_reply *reply);

/* Whether the outbox is still being sent. */
bool execution_lease_is_kept(const struct execution *run);

/* Sends the rest of a finished program's outbox. False if a step or an item is left in it. */
bool execution_lease_flush(struct execution *run);

/* A refusal that waiting would not end soon. */
bool execution_lease_lacks_room(enum result result);

struct client_request execution_lease_verb(const struct execution *run, struct arena *arena,
                                           const char *verb, struct bytes body);

/* Tries for as long as it takes. After an abort it tries once. */
struct client_reply execution_lease_insist(struct execution *run, struct client_request request);

/* The same for a request that the run can do without, so a lack of room is not waited out. */
struct client_reply execution_lease_offer(struct execution *run, struct client_request request);

void execution_lease_end(struct execution *run);

#endif
