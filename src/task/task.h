/* What a turn that came over A2A keeps besides: its state as A2A sees it, and its Messages. */
#ifndef RESTANTE_TASK_TASK_H
#define RESTANTE_TASK_TASK_H

#include "queue/item.h"

/* Stored as numbers, which are A2A's own. */
enum task_state {
    TASK_UNSPECIFIED,
    TASK_SUBMITTED,
    TASK_WORKING,
    TASK_COMPLETED,
    TASK_FAILED,
    TASK_CANCELED,
    TASK_INPUT_REQUIRED,
};

struct task {
    int64_t turn;
    int64_t workspace;
    const char *queue, *conversation;
    enum task_state state;
    int64_t updated_at; /* when it came to that state */
    bool replayed;      /* it failed, and what its turn has done since is not its own */
};

/* Its caller's Messages have the even numbers, from 0. Between them are its agent's prompts. */
struct task_message {
    int64_t number;
    struct bytes json;
    bool for_client;
};

struct task_history {
    struct task_message *at; /* newest first */
    size_t count;
    size_t bytes;
};

/* A place in the order of a list, which has the latest update first. */
struct task_place {
    int64_t updated_at, turn;
};

struct task_query {
    int64_t workspace;
    const char *queue;
    enum task_state state; /* TASK_UNSPECIFIED for all */
    int64_t since;
    struct task_place after;
    int64_t limit;
};

struct task_listing {
    struct task_place *at;
    size_t count;
    int64_t total; /* on all pages */
};

static inline int64_t task_number_of_prompt(int64_t suspension)
{
    return 2 * suspension - 1;
}

static inline int64_t task_number_of_answer(int64_t suspension)
{
    return 2 * suspension;
}

static inline bool task_is_prompt(struct task_message message)
{
    return message.number % 2 == 1;
}

static inline bool task_has_ended(enum task_state state)
{
    return state == TASK_COMPLETED || state == TASK_FAILED || state == TASK_CANCELED;
}

/* Nothing more happens to it unless its caller acts. */
static inline bool task_is_at_rest(enum task_state state)
{
    return task_has_ended(state) || state == TASK_INPUT_REQUIRED;
}

/* What its row counts for towards a quota. */
int64_t task_bytes(const char *conversation);

void task_insert(struct txn *txn, const struct task *task);
struct task task_get(struct txn *txn, int64_t turn);

/* Brings the tasks of `txn->moved` into line with their turns. Call it before a job ends. One that
 * has ended stays so: a replay of its turn does not revive it. */
void task_settle(struct txn *txn);

void task_add_message(struct txn *txn, struct item *turn, struct task_message message);

/* The newest `most`, or fewer if they are large; for a client, of those that it may see. */
struct task_history task_history(struct txn *txn, int64_t turn, int64_t most, bool for_client);

/* Adds those in a range of conversations, or in all if that is NULL, and keeps the first `limit`.
 */
void task_list(struct txn *txn, const struct task_query *query,
               const struct name_range *conversations, struct task_listing *listing);

#endif
