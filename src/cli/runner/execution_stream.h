/* Cuts a program's stdout into the chunks of a turn's output. */
#ifndef RESTANTE_CLI_RUNNER_EXECUTION_STREAM_H
#define RESTANTE_CLI_RUNNER_EXECUTION_STREAM_H

#include <stdint.h>

#include "base/buffer.h"

/* A zeroed stream is at its start. */
struct execution_stream {
    size_t taken;   /* bytes of stdout that are stored, or in `batch` */
    int64_t stored; /* chunks that the server is known to have */
    /* A request that may have arrived. It is repeated as it is, so that its offset stays true. */
    struct buffer batch;
    int64_t batch_chunks;
};

/* Whether there is something to send. `output` is all of stdout so far; unless it `is_whole`, a
 * character that is cut short waits for its end. */
bool execution_stream_has_more(const struct execution_stream *stream, struct bytes output,
                               bool is_whole);

/* The body of the next request. It is the same until execution_stream_confirm(). */
struct bytes execution_stream_batch(struct execution_stream *stream, struct bytes output,
                                    bool is_whole);

void execution_stream_confirm(struct execution_stream *stream);
void execution_stream_free(struct execution_stream *stream);

#endif
