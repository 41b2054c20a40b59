/* The sweep: expiry, lapses, drains and purges, in small transactions.
 *
 * Each stride reads and changes its rows in one transaction, so two sweepers at once only share the
 * work, and a stride cannot undo an ack that came after it looked. */
#ifndef RESTANTE_UPKEEP_SWEEP_H
#define RESTANTE_UPKEEP_SWEEP_H

#include "call/call.h"

/* call_nothing -> call_nothing: one stride. It sets `again` until the sweep is over. */
extern const struct operation sweep_stride;

/* Where a process begins each sweep but its first. Among several hosts, only one sweeps in each
 * interval. */
struct call_progress sweep_next(const struct store *store);

/* Call after a stride that met damage. The sweep then takes the same rows one by one, and leaves
 * out the one that fails. */
void sweep_pass_damage(struct call_progress *progress);

#endif
