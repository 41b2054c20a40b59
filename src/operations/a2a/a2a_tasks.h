/* A2A's methods, as operations on the turns of one queue. Each takes an a2a_request, gives an
 * a2a_reply, and leaves the rules to the operations on turns. */
#ifndef RESTANTE_OPERATIONS_A2A_A2A_TASKS_H
#define RESTANTE_OPERATIONS_A2A_A2A_TASKS_H

#include "operations/a2a/a2a_view.h"

extern const struct operation a2a_tasks_send; /* a submit, or with an `id` a resume */
extern const struct operation a2a_tasks_get, a2a_tasks_cancel, a2a_tasks_list;

/* The task once it is at rest. Until then it waits, and shows no more than the state. */
extern const struct operation a2a_tasks_await;

/* The task with a page of the output that follows `cursor`. It waits until the stream is to close.
 */
extern const struct operation a2a_tasks_stream;

#endif
