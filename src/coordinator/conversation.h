/* A conversation is a lane that lets one turn out at a time. It exists from its first turn. */
#ifndef RESTANTE_COORDINATOR_CONVERSATION_H
#define RESTANTE_COORDINATOR_CONVERSATION_H

#include "access/token.h"
#include "access/workspace.h"
#include "queue/item.h"

enum conversation_if_busy {
    CONVERSATION_QUEUE,
    CONVERSATION_REJECT,
    CONVERSATION_INTERRUPT,
};

struct conversation_turn {
    const char *conversation;
    const char *queue;
    struct bytes payload;
    struct bytes key;
    int64_t max_retries; /* below zero for the setting */
    int64_t delay, ttl;
    const char *group, *reply_to;
    enum conversation_if_busy if_busy;
    const struct token *by;
    bool is_task;
};

/* NULL if there is none. */
struct lane *conversation_find(struct txn *txn, int64_t workspace, const char *name);

/* As record_want(), for a submit with `key`, which may be absent. */
void conversation_want(struct txn *txn, int64_t workspace, const char *name, struct bytes key);

/* `*turn` is the new turn, or with `*duplicate` the one that first had the key. */
enum result conversation_submit(struct txn *txn, const struct workspace *workspace,
                                const struct conversation_turn *submitted, struct item *turn,
                                bool *duplicate);

struct conversation_list {
    struct store_ids lanes; /* in order of name */
    const char *next;       /* to give as `after`, or NULL at the end */
};

/* Those on `queues`, or on any if that is NULL. It passes over only so many others, and `next`
 * never names one of them. */
struct conversation_list conversation_list(struct txn *txn, int64_t workspace,
                                           const struct name_list *queues, const char *prefix,
                                           const char *after, int64_t limit);

void conversation_delete(struct txn *txn, struct lane *lane);

#endif
