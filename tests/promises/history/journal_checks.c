#include <inttypes.h>
#include <string.h>

#include "promises/history/checks.h"

#define EACH(list, element)                                   \
    for (__typeof__(*(list).at) const *(element) = (list).at; \
         (element) != (list).at + (list).count; (element)++)

static const struct journal_turn *turn_of(const struct history *history,
                                          const struct journal_run *run)
{
    return &history->journal.turns.at[run->turn];
}

static int64_t known_result(const struct journal_run *run, enum journal_step step)
{
    return run->given[step] ? run->given[step] : run->recorded[step];
}

static void check_later_claims(const struct history *history, const struct journal_run *run,
                               enum journal_step step, size_t *found)
{
    EACH(history->journal.runs, later)
    {
        if (later->turn == run->turn && !later->of_child && later->granted_at > run->granted_at &&
            later->given[step] != known_result(run, step))
            checks_report(
                found,
                "item %" PRId64 " was claimed with %" PRId64 " for its step %d, which had %" PRId64,
                turn_of(history, run)->item, later->given[step], step, known_result(run, step));
    }
}

size_t checks_steps(const struct history *history)
{
    size_t found = 0;
    EACH(history->journal.runs, run)
    {
        const struct journal_turn *turn = turn_of(history, run);
        for (enum journal_step step = 0; step < JOURNAL_STEPS; step++) {
            if (!known_result(run, step))
                continue;
            check_later_claims(history, run, step, &found);
            if (!turn->deleted && turn->stored.results[step] != known_result(run, step))
                checks_report(&found, "item %" PRId64 " has lost its step %d", turn->item, step);
        }
    }
    return found;
}

/* A cancelled turn keeps what its last run wrote, so only the part up to its last step is known. */
size_t checks_text(const struct history *history)
{
    size_t found = 0;
    EACH(history->journal.turns, turn)
    {
        if (!turn->item || turn->deleted)
            continue;
        const struct history_reading *read = &history->readings.at[turn->reading];
        const int64_t *results = turn->stored.results;
        const int64_t right[] = {JOURNAL_OPENING, results[JOURNAL_FIRST], JOURNAL_BRIDGE,
                                 results[JOURNAL_SECOND]};
        const int64_t known = results[JOURNAL_SECOND] ? 4 : results[JOURNAL_FIRST] ? 2 : 0;
        if (!read->ended || read->count < known || read->count > (known < 4 ? known + 2 : known) ||
            memcmp(read->chunks, right, (size_t)known * sizeof *right) != 0)
            checks_report(&found,
                          "the reader of item %" PRId64 " has %" PRId64
                          " chunks, which are not those of its steps",
                          turn->item, read->count);
    }
    return found;
}

size_t checks_transcripts(const struct history *history)
{
    size_t found = 0;
    EACH(history->journal.turns, turn)
    {
        const struct journal_stored *stored = &turn->stored;
        if (stored->items > 1 ||
            (stored->results[JOURNAL_FIRST] && stored->item != stored->results[JOURNAL_FIRST]))
            checks_report(&found,
                          "item %" PRId64 " has %" PRId64 " items, and not just that of its step",
                          turn->item, stored->items);
    }
    return found;
}

size_t checks_children(const struct history *history)
{
    size_t found = 0;
    EACH(history->journal.turns, turn)
    {
        const struct journal_stored *stored = &turn->stored;
        if (stored->children > 1 ||
            (stored->children == 1 && stored->childs_end == JOURNAL_OTHER_END))
            checks_report(&found, "item %" PRId64 " has several children, or one that is left over",
                          turn->item);
    }
    EACH(history->journal.runs, run)
    {
        const struct journal_turn *turn = turn_of(history, run);
        if (run->child && run->child != turn->stored.child)
            checks_report(&found, "item %" PRId64 " has lost its child %" PRId64, turn->item,
                          run->child);
        if (run->of_child && run->acked && !turn->deleted &&
            turn->stored.results[JOURNAL_CALL] != JOURNAL_CHILDS_RESULT)
            checks_report(&found, "item %" PRId64 " lacks its child's result", turn->item);
        EACH(history->journal.runs, waiter)
        {
            if (waiter->waited && waiter->turn == run->turn && !run->of_child &&
                run->granted_at > waiter->granted_at && !run->given[JOURNAL_CALL])
                checks_report(&found, "item %" PRId64 " was woken before its child had ended",
                              turn->item);
        }
    }
    return found;
}

size_t checks_stops(const struct history *history)
{
    size_t found = 0;
    EACH(history->journal.turns, turn)
    {
        const enum journal_end end = turn->stored.end;
        const bool is_right = turn->interrupted ? end == JOURNAL_CANCELLED
                              : turn->deleted   ? end != JOURNAL_OTHER_END
                                                : end == JOURNAL_COMPLETED;
        if (turn->item && !is_right)
            checks_report(&found, "item %" PRId64 " has not ended as its user was told",
                          turn->item);
    }
    EACH(history->journal.runs, run)
    {
        const struct journal_turn *turn = turn_of(history, run);
        if (turn->stopped_at && run->granted_at > turn->stopped_at)
            checks_report(&found, "item %" PRId64 " or its child started after it was stopped",
                          turn->item);
        if (run->acked &&
            (run->of_child ? turn->stored.childs_end : turn->stored.end) != JOURNAL_COMPLETED)
            checks_report(&found, "item %" PRId64 " or its child was acked, and is not completed",
                          turn->item);
    }
    return found;
}

size_t checks_deletions(const struct history *history)
{
    size_t found = 0;
    EACH(history->journal.turns, turn)
    {
        const struct journal_stored *stored = &turn->stored;
        bool has_text = stored->has_payload || stored->items > 0;
        for (enum journal_step step = 0; step < JOURNAL_STEPS; step++)
            has_text |= stored->results[step] != 0;
        if (turn->item && (turn->deleted ? has_text : !stored->has_payload))
            checks_report(&found, "item %" PRId64 " %s", turn->item,
                          turn->deleted ? "has outlasted its deletion"
                                        : "is erased, though nobody deleted it");
    }
    return found;
}
