/* A conversation's transcript: a turn's runner adds to it, and later ones read it. */
#ifndef RESTANTE_OPERATIONS_JOURNAL_TRANSCRIPTS_H
#define RESTANTE_OPERATIONS_JOURNAL_TRANSCRIPTS_H

#include "operations/journal/streaming.h"
#include "queue/journal/transcript.h"

struct transcripts_request {
    struct streaming_write_request write;
    bool summary;
};

struct transcripts_query {
    const char *conversation;
    const char *before; /* a turn, or NULL */
    struct call_page page;
    enum items_order order;
    bool all;
};

/* transcripts_request -> streaming_written */
extern const struct operation transcripts_append;

/* transcripts_query -> transcript_page */
extern const struct operation transcripts_read;

#endif
