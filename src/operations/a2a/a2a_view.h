/* What A2A's methods are asked, and a task as they read it for their reply. */
#ifndef RESTANTE_OPERATIONS_A2A_A2A_VIEW_H
#define RESTANTE_OPERATIONS_A2A_A2A_VIEW_H

#include "call/call.h"
#include "operations/a2a/a2a_fault.h"
#include "queue/journal/output.h"
#include "queue/journal/suspension.h"
#include "task/task.h"

/* Each method reads its own part. */
struct a2a_request {
    const char *queue;
    const char *id, *context; /* either may be NULL */
    int64_t history_length;

    struct bytes message, message_id, parts, payload;
    bool returns_immediately;

    enum task_state state;
    int64_t since, page_size;
    struct task_place after; /* zeroed for the first page */
    bool with_artifacts;

    bool has_task; /* it has been sent the task, and its output up to `cursor` */
    struct output_cursor cursor;
};

struct a2a_view {
    struct task task;
    const char *context;
    struct task_message prompt; /* while input is required */
    struct name_list choices;
    struct bytes remark; /* on how it ended, as text */
    bool is_cut;         /* chunks are missing from its artifact */
    struct task_history history;
    bool has_artifacts; /* the next two were read */
    struct output_page output;
    struct bytes result;
    size_t bytes; /* of all that */
};

struct a2a_reply {
    enum a2a_fault fault; /* of a refusal, if its result does not tell */
    struct a2a_view one;
    struct {
        struct a2a_view *at;
        size_t count;
        int64_t total;
        bool has_more;
    } page;
};

/* Whether a stream of the task closes in this state. One that a message began is that message's
 * reply, which a request for input completes. A subscription lasts as long as the task. */
static inline bool a2a_view_closes(const struct a2a_request *request, enum task_state state)
{
    return request->message.data ? task_is_at_rest(state) : task_has_ended(state);
}

/* With its status and its newest messages. */
struct a2a_view a2a_view_of(struct call *call, const struct item *turn, int64_t history_length);

/* Adds its result, or if it has none all its output. */
void a2a_view_add_artifact(struct txn *txn, const struct item *turn, struct a2a_view *view);

/* Adds its result, and a page of output. After a reset, the page starts from the first chunk. */
void a2a_view_add_page(struct txn *txn, const struct item *turn, struct output_cursor cursor,
                       struct a2a_view *view);

#endif
