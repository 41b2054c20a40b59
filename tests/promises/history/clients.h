/* Senders, receivers, runners, and readers of views and of output. They judge nothing: they record
 * what they see. They keep nothing in scratch memory between steps. */
#ifndef RESTANTE_HISTORY_CLIENTS_H
#define RESTANTE_HISTORY_CLIENTS_H

#include "promises/history/history.h"
#include "support/stack.h"

/* In the history's arena. Each call goes to any of the hosts. */
struct clients *clients_start(const struct history_hosts *hosts, struct history *history);

/* Lets each client act on what has reached it. It does not wait. */
void clients_step(struct clients *clients);

/* From now on no new send begins, and every delivery is acked. */
void clients_wind_down(struct clients *clients);

/* Whether a send or a lease verb is still owed a definite reply, or a reader its turn's end. */
bool clients_busy(const struct clients *clients);

/* Whether every view reader has been told of a position at or past `seq`. */
bool clients_have_viewed(const struct clients *clients, int64_t seq);

#endif
