/* The steps that most tests take on the way to what they test. Each fails the test unless it
 * succeeds. A `payload`, `fields` or `body` is a format for json_format(). */
#ifndef RESTANTE_SUPPORT_API_H
#define RESTANTE_SUPPORT_API_H

#include "support/stack.h"

/* An agent with every right in a new workspace, so that tests can share a stack. */
struct caller api_workspace(const struct stack *stack);

/* A new token in the workspace of `peer`: api_token(stack, agent, "'role':'viewer'"). */
struct caller api_token(const struct stack *stack, struct caller peer, const char *fields, ...)
    SCRATCH_FORMAT(3);

/* An end user's token for the conversations under `prefix`, on the queue `chat`. */
struct caller api_client(struct caller maker, const char *prefix);

/* A submit with any fields, which may be refused. */
struct reply api_turn(struct caller caller, const char *conversation, const char *fields, ...)
    SCRATCH_FORMAT(3);

/* Submits `count` turns with those fields, in turn to the conversations PREFIX0 to
 * PREFIX`conversations - 1`. The payload of each is its number. Gives how many were accepted. */
int api_submit_many(struct caller caller, const char *prefix, int conversations, int count,
                    const char *fields, ...) SCRATCH_FORMAT(5);

/* Claims all the turns that it can, and gives each that verb. Gives how many. */
int api_settle_all(struct caller caller, const char *queue, const char *verb, const char *body, ...)
    SCRATCH_FORMAT(4);

/* These give the id. */
const char *api_send(struct caller caller, const char *to, const char *payload, ...)
    SCRATCH_FORMAT(3);
const char *api_submit(struct caller caller, const char *conversation, const char *payload, ...)
    SCRATCH_FORMAT(3);

/* A send with any fields: api_mail(agent, "'to':'a','payload':1,'delaySeconds':5"). */
const char *api_mail(struct caller caller, const char *fields, ...) SCRATCH_FORMAT(2);

/* These give the whole reply: {"messages": [...]} and {"turns": [...]}. */
const char *api_receive(struct caller caller, const char *address, const char *body, ...)
    SCRATCH_FORMAT(3);
const char *api_claim(struct caller caller, const char *queue, const char *body, ...)
    SCRATCH_FORMAT(3);

/* These wait for one delivery, and give it. */
const char *api_receive_one(struct caller caller, const char *address);
const char *api_claim_one(struct caller caller, const char *queue);

/* A lease verb on a delivery. It may be refused. */
struct reply api_lease(struct caller caller, const char *delivery, const char *verb,
                       const char *body, ...) SCRATCH_FORMAT(4);
void api_ack(struct caller caller, const char *delivery);

/* A message or a turn, and its state. */
const char *api_item(struct caller caller, const char *id);
const char *api_state(struct caller caller, const char *id);

/* As the API shows them. */
const char *api_mailbox(struct caller caller, const char *address);
const char *api_put_team(struct caller caller, const char *address, const char *body, ...)
    SCRATCH_FORMAT(3);

/* Returns once a sweep that began after the call has ended. */
void api_await_sweep(const struct stack *stack);

/* One series as it is printed, such as "supacloud_mailbox_queued{kind=\"task\"}". */
double api_metric(const struct stack *stack, const char *series);
double api_metric_in(const char *exposition, const char *series);

#endif
