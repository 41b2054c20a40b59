/* A turn's output: its runner writes it, and anyone who may read the turn follows it. */
#ifndef RESTANTE_OPERATIONS_JOURNAL_STREAMING_H
#define RESTANTE_OPERATIONS_JOURNAL_STREAMING_H

#include "operations/items.h"
#include "queue/journal/output.h"

struct streaming_write_request {
    const char *receipt;
    struct bytes_list values;
    int64_t offset; /* below zero if it is not given */
    struct bytes step;
};

struct streaming_written {
    int64_t count; /* by this lease */
    int64_t lease_expires_at;
    bool cancelled;
};

/* What a reader has been sent. It is the id of each event. */
struct streaming_position {
    struct output_cursor output;
    int64_t suspension; /* its number */
    bool has_ended;
};

struct streaming_read_request {
    const char *id;
    struct bytes after; /* a position as text; absent for the start */
};

struct streaming_page {
    struct streaming_position from;
    struct output_page output;
    struct items_view turn; /* with a result but no payload; as it stands after the last chunk */
};

struct streaming_position_text {
    char text[64];
};

/* streaming_write_request -> streaming_written */
extern const struct operation streaming_write;

/* streaming_read_request -> streaming_page. It waits while the turn is unfinished. */
extern const struct operation streaming_read;

struct streaming_position_text streaming_format(struct streaming_position position);

/* For a transcript too. `*fresh` is those of the values that the lease has not `written` already.
 */
enum result streaming_skip_repeats(struct txn *txn, const struct streaming_write_request *request,
                                   int64_t written, struct bytes_list *fresh);
void streaming_show_written(struct shape *out, const struct streaming_written *reply);

/* clang-format off */
#define STREAMING_PLACE_FIELDS(tag, path, what) \
    FIELD("offset", INTEGER, tag, path offset, \
          "How many " what " this run wrote before. With it, a repeat stores nothing twice.", \
          BETWEEN(0, 1e9), .fallback = -1), \
    FIELD("step", LABEL, tag, path step, "The step that they belong to, and are kept with.")
/* clang-format on */

/* The data of the stream's last event. */
void streaming_show_end(struct shape *out, const struct items_view *view);

#endif
