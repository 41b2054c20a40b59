/* The stream of a turn's output. It reads a page whenever its outbox is empty. */
#ifndef RESTANTE_API_STREAM_OUTPUT_STREAM_H
#define RESTANTE_API_STREAM_OUTPUT_STREAM_H

#include "api/request.h"

void output_stream_open(struct request *request);

#endif
