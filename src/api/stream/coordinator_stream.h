/* The admin's stream of every workspace's turn events. */
#ifndef RESTANTE_API_STREAM_COORDINATOR_STREAM_H
#define RESTANTE_API_STREAM_COORDINATOR_STREAM_H

#include "api/request.h"

void coordinator_stream_open(struct request *request);

#endif
