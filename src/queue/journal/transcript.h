/* What a model is to remember of a conversation: the items that its turns have appended, in order.
 * They stay however a turn ends, and keep their turns for as long as the conversation lasts. */
#ifndef RESTANTE_QUEUE_JOURNAL_TRANSCRIPT_H
#define RESTANTE_QUEUE_JOURNAL_TRANSCRIPT_H

#include "queue/journal/journal.h"

struct transcript_query {
    const struct name_list *queues; /* patterns: only the items of turns on these */
    const struct item *before;      /* only what this turn is to see; or NULL */
    bool all;                       /* and not only from the latest summary on */
    bool newest_first;
    int64_t after; /* an item's id, or 0 */
    int64_t limit;
};

struct transcript_page {
    struct transcript_item {
        int64_t id, turn;
        bool is_summary;
        struct bytes value;
    } * at;
    size_t count;
    int64_t next; /* the `after` of the next page, or 0 */
};

/* Whether the turn's items count, which they do until its conversation is deleted or expires. */
static inline bool transcript_is_open_to(const struct item *turn)
{
    return turn->id > turn->lane->forgotten_through;
}

/* Whether the turn's conversation has a transcript, so that it is to outlast the retention window.
 */
bool transcript_keeps(struct txn *txn, const struct item *turn);

/* Lets a conversation be purged whose items have all been taken back or erased. */
void transcript_end_if_empty(struct txn *txn, struct lane *lane);

/* RESULT_TOO_LARGE if the turn has no room for them. `step` may be NULL. */
enum result transcript_append(struct txn *txn, struct item *turn, const char *step,
                              struct bytes_list items, bool is_summary);

struct transcript_page transcript_read(struct txn *txn, const struct lane *lane,
                                       const struct transcript_query *query);

/* Ends the transcript of the turns so far, whose retention windows run from `since`. Their items
 * are shown no more, and go with them. */
void transcript_forget(struct txn *txn, struct lane *lane, int64_t since);

#endif
