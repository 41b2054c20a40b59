/* Tasks and their updates in A2A's JSON. */
#ifndef RESTANTE_API_A2A_A2A_SHOW_H
#define RESTANTE_API_A2A_A2A_SHOW_H

#include "operations/a2a/a2a_view.h"

/* In the order of their numbers, and then NULL. */
extern const char *const a2a_show_state_names[];

void a2a_show_task(struct shape *out, const struct a2a_view *view);
void a2a_show_page(struct shape *out, const struct a2a_reply *reply, int64_t page_size);

/* These are StreamResponses. The first is also the reply to a send. */
void a2a_show_task_event(struct shape *out, const struct a2a_view *view);
void a2a_show_status_event(struct shape *out, const struct a2a_view *view);

/* The view's result, or else its chunks. Those replace the artifact if they start it, and so does
 * none. */
void a2a_show_artifact_event(struct shape *out, const struct a2a_view *view);

#endif
