/* A caller's view of the event log. */
#ifndef RESTANTE_API_STREAM_VIEW_STREAM_H
#define RESTANTE_API_STREAM_VIEW_STREAM_H

#include "api/request.h"

void view_stream_open(struct request *request);

#endif
