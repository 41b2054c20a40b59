/* POST /v1/batch: many calls in one request, each with its own outcome.
 *
 * They run in steps. A step is one job, so one transaction, and takes the calls in order until it
 * has read as much as the reply has room for. Nearly always the first step is the last. */
#ifndef RESTANTE_API_REST_BATCH_H
#define RESTANTE_API_REST_BATCH_H

#include "api/request.h"

extern const struct operation batch_calls;

void batch_serve(struct request *request);

#endif
