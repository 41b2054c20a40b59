/* The users and the runners of the agent that journal.h describes. Users interrupt its turns and
 * delete its conversations, and runners give up at any point. */
#ifndef RESTANTE_HISTORY_AGENTS_H
#define RESTANTE_HISTORY_AGENTS_H

#include "promises/history/clients.h"

void agents_join(struct clients *clients);

/* Fills in what is `stored` of each turn. */
void agents_read_store(struct journal_history *journal, const struct stack *stack);

#endif
