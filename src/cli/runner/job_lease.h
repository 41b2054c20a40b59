/* Keeps a job's lease while its program runs, sends the program's output under it, and stops the
 * program when the lease or the item is gone. */
#ifndef RESTANTE_CLI_RUNNER_JOB_LEASE_H
#define RESTANTE_CLI_RUNNER_JOB_LEASE_H

#include "base/clock.h"
#include "cli/runner/job_state.h"

#define JOB_LEASE_CHECK CLOCK_SECOND        /* between two looks for a cancellation */
#define JOB_LEASE_GRACE (10 * CLOCK_SECOND) /* from SIGTERM to SIGKILL */

/* Call it as soon as the item is claimed. */
void job_lease_start(struct job *job);

/* When job_lease_attend() next has something to do (steady), or 0 for never. */
int64_t job_lease_next(const struct job *job);
void job_lease_attend(struct job *job);

/* Stops the program, in time for the lease if that cannot be renewed again. */
void job_lease_stop(struct job *job, enum job_stop why);

/* After `reply`: if the lease lapsed and this runner has claimed the item again, goes on under the
 * new receipt, with its output to be sent from the start. */
bool job_lease_inherit(struct job *job, const struct client_reply *reply);

/* Sends the rest of a finished program's output. True if the server then has all of it. */
bool job_lease_flush(struct job *job);

struct client_request job_lease_verb(const struct job *job, struct arena *arena, const char *verb,
                                     struct bytes body);

/* Tries for as long as it takes. After an abort it tries once. */
struct client_reply job_lease_insist(struct job *job, struct client_request request);

/* The same for a request that the job can do without, so a lack of room is not waited out. */
struct client_reply job_lease_offer(struct job *job, struct client_request request);

void job_lease_end(struct job *job);

#endif
