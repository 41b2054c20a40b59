/* Puts results and errors in the envelope of a request's binding. The request's `context` is its
 * a2a_call. */
#ifndef RESTANTE_API_A2A_A2A_RESPOND_H
#define RESTANTE_API_A2A_A2A_RESPOND_H

#include "api/a2a/a2a_decode.h"
#include "api/request.h"

/* Of the two that A2A has, the one that the client asked for. */
const char *a2a_respond_media_type(const struct request *request);

/* These make a reply's body, or an event's data: of a result's JSON in place, and of a fault. */
void a2a_respond_wrap(const struct request *request, struct buffer *result);
void a2a_respond_print_fault(const struct request *request, enum a2a_fault fault,
                             const char *message, struct buffer *text);

/* Of a job that was refused. Its reply is an a2a_reply. */
enum a2a_fault a2a_respond_fault_of(const struct job *job);

/* These end the request. The first frees `result`. */
void a2a_respond(struct request *request, struct buffer *result);
void a2a_respond_refuse(struct request *request, enum a2a_fault fault, const char *message);

#endif
