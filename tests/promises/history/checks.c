#include "promises/history/checks.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/scratch.h"

enum {
    MOST_SHOWN = 5,
    EVERY_MEMBER = (1U << HISTORY_MEMBERS) - 1,
};

void checks_report(size_t *found, const char *format, ...)
{
    if ((*found)++ >= MOST_SHOWN)
        return;
    SCRATCH_FORMATTED(text, scratch_vtext, format);
    fprintf(stderr, "%s\n", text);
}

static struct history_row row_of(const struct history *history, int64_t item)
{
    return history->rows.at[history_place(history, item)];
}

/* By row: the end of the first lease under which it was acked, or 0. */
static const int64_t *acked_leases(const struct history *history)
{
    int64_t *leases = scratch_new(history->rows.count * sizeof *leases);
    for (size_t i = 0; i < history->deliveries.count; i++) {
        const struct history_delivery *delivery = &history->deliveries.at[i];
        const struct history_row row = row_of(history, delivery->item);
        int64_t *lease = &leases[history_place(history, delivery->item)];
        if (delivery->acked && row.exists && row.send == delivery->send &&
            (!*lease || delivery->lease_end < *lease))
            *lease = delivery->lease_end;
    }
    return leases;
}

size_t checks_lost(const struct history *history)
{
    size_t found = 0;
    for (size_t i = 0; i < history->sends.count; i++) {
        const struct history_send *send = &history->sends.at[i];
        const struct history_row row = row_of(history, send->item);
        if (send->outcome == HISTORY_ACKNOWLEDGED &&
            !(row.exists && row.send == i && row.lane == send->lane))
            checks_report(&found,
                          "send %zu to %s was acknowledged as item %" PRId64 ", and is not there",
                          i, history_lane_name(send->lane), send->item);
    }
    return found;
}

size_t checks_unfinished(const struct history *history)
{
    size_t found = 0;
    const int64_t *acked = acked_leases(history);
    for (size_t place = 1; place < history->rows.count; place++) {
        const struct history_row *row = &history->rows.at[place];
        if (!(row->finished && (acked[place] || history_is_team(row->lane))))
            checks_report(
                &found, "item %" PRId64 " in %s %s", row->item, history_lane_name(row->lane),
                row->finished ? "is finished, but nobody acked it" : "was never finished");
    }
    return found;
}

size_t checks_surplus(const struct history *history)
{
    size_t found = 0;
    int64_t *stored_as = scratch_new(history->sends.count * sizeof *stored_as);
    for (size_t place = 1; place < history->rows.count; place++) {
        const struct history_row *row = &history->rows.at[place];
        if (row->original)
            continue;
        if (stored_as[row->send])
            checks_report(&found, "send %zu is stored as item %" PRId64 " and as item %" PRId64,
                          row->send, stored_as[row->send], row->item);
        if (history->sends.at[row->send].outcome == HISTORY_REFUSED)
            checks_report(&found, "send %zu was refused, but is stored as item %" PRId64, row->send,
                          row->item);
        stored_as[row->send] = row->item;
    }
    return found;
}

size_t checks_revived(const struct history *history)
{
    size_t found = 0;
    const int64_t *acked = acked_leases(history);
    for (size_t i = 0; i < history->deliveries.count; i++) {
        const struct history_delivery *delivery = &history->deliveries.at[i];
        const int64_t lease = acked[history_place(history, delivery->item)];
        if (lease && delivery->lease_end > lease)
            checks_report(&found,
                          "item %" PRId64 " was leased again after the lease that was acked",
                          delivery->item);
    }
    return found;
}

/* Receivers cannot tell the order: a fault can take a first delivery away on the wire. */
size_t checks_mail_order(const struct history *history)
{
    size_t found = 0;
    bool *delivered = scratch_new(history->rows.count);
    int64_t newest[HISTORY_LANES] = {0};
    const struct history_events *events = &history->seen[HISTORY_WHOLE_VIEW];
    for (size_t i = 0; i < events->count; i++) {
        const int64_t item = events->at[i].delivered;
        const struct history_row row = row_of(history, item);
        if (!row.exists || delivered[history_place(history, item)])
            continue;
        delivered[history_place(history, item)] = true;
        if (item < newest[row.lane])
            checks_report(&found, "%s: item %" PRId64 " was first delivered after item %" PRId64,
                          history_lane_name(row.lane), item, newest[row.lane]);
        newest[row.lane] = item;
    }
    return found;
}

static int by_lease(const void *a, const void *b)
{
    const struct history_delivery *first = a, *second = b;
    return (first->lease_end > second->lease_end) - (first->lease_end < second->lease_end);
}

/* It goes by when a lease was granted, since a delivery can be held up on its way. */
size_t checks_overlap(const struct history *history)
{
    struct history_delivery *runs = scratch_new((history->deliveries.count + 1) * sizeof *runs);
    size_t count = 0, found = 0;
    for (size_t i = 0; i < history->deliveries.count; i++) {
        if (history_is_conversation(history->deliveries.at[i].lane))
            runs[count++] = history->deliveries.at[i];
    }
    qsort(runs, count, sizeof *runs, by_lease);
    struct history_delivery before[HISTORY_LANES] = {0};
    for (const struct history_delivery *run = runs; run < runs + count; run++) {
        const int64_t early = before[run->lane].let_go_at - (run->lease_end - HISTORY_LEASE);
        if (early > 0)
            checks_report(&found,
                          "%s: item %" PRId64 " was leased %" PRId64 " ms before item %" PRId64
                          " was let go",
                          history_lane_name(run->lane), run->item, early, before[run->lane].item);
        before[run->lane] = *run;
    }
    return found;
}

size_t checks_turn_order(const struct history *history)
{
    const int64_t *acked = acked_leases(history);
    /* By send: the lease under which the turn ahead of it was acked. */
    int64_t *not_before = scratch_new(history->sends.count * sizeof *not_before);
    int64_t latest[HISTORY_LANES] = {0};
    for (size_t i = 0; i < history->sends.count; i++) {
        const struct history_send *send = &history->sends.at[i];
        not_before[i] = latest[send->lane];
        if (row_of(history, send->item).exists)
            latest[send->lane] = acked[history_place(history, send->item)];
    }
    size_t found = 0;
    for (size_t i = 0; i < history->deliveries.count; i++) {
        const struct history_delivery *run = &history->deliveries.at[i];
        if (history_is_conversation(run->lane) && run->send < history->sends.count &&
            run->lease_end < not_before[run->send])
            checks_report(&found, "%s: item %" PRId64 " ran before the turn ahead of it",
                          history_lane_name(run->lane), run->item);
    }
    return found;
}

size_t checks_memory(const struct history *history)
{
    int64_t *ahead = scratch_new(history->rows.count * sizeof *ahead);
    int64_t turns[HISTORY_LANES] = {0};
    for (size_t place = 1; place < history->rows.count; place++) {
        const struct history_row *row = &history->rows.at[place];
        if (history_is_conversation(row->lane))
            ahead[place] = turns[row->lane]++;
    }
    size_t found = 0;
    for (size_t i = 0; i < history->deliveries.count; i++) {
        const struct history_delivery *run = &history->deliveries.at[i];
        if (row_of(history, run->item).exists &&
            run->memory != ahead[history_place(history, run->item)])
            checks_report(&found,
                          "item %" PRId64 " had the memory %" PRId64 " after %" PRId64 " turns",
                          run->item, run->memory, ahead[history_place(history, run->item)]);
    }
    return found;
}

/* By row: 1 plus the place in `deliveries` of the one that suspended it or that acked it, or 0. */
struct turning_points {
    int64_t suspended, acked;
};

static const struct turning_points *turning_points(const struct history *history)
{
    struct turning_points *points = scratch_new(history->rows.count * sizeof *points);
    for (size_t i = 0; i < history->deliveries.count; i++) {
        const struct history_delivery *run = &history->deliveries.at[i];
        if (run->suspended && row_of(history, run->item).exists)
            points[history_place(history, run->item)].suspended = (int64_t)i + 1;
        if (run->acked && row_of(history, run->item).exists)
            points[history_place(history, run->item)].acked = (int64_t)i + 1;
    }
    return points;
}

static void check_wakes(const struct history *history, const struct turning_points *points,
                        size_t *found)
{
    int *wakes = scratch_new(history->rows.count * sizeof *wakes);
    const struct history_events *events = &history->seen[HISTORY_WHOLE_VIEW];
    for (size_t i = 0; i < events->count; i++) {
        if (row_of(history, events->at[i].resumed).exists)
            wakes[history_place(history, events->at[i].resumed)]++;
    }
    for (size_t place = 1; place < history->rows.count; place++) {
        if (wakes[place] != (points[place].suspended != 0))
            checks_report(found, "item %" PRId64 " was woken %d times",
                          history->rows.at[place].item, wakes[place]);
    }
}

size_t checks_suspensions(const struct history *history)
{
    size_t found = 0;
    const struct turning_points *points = turning_points(history);
    check_wakes(history, points, &found);
    for (size_t i = 0; i < history->deliveries.count; i++) {
        const struct history_delivery *run = &history->deliveries.at[i];
        const int64_t place = row_of(history, run->item).exists
                                  ? points[history_place(history, run->item)].suspended
                                  : 0;
        const struct history_delivery *asker = place ? &history->deliveries.at[place - 1] : run;
        const bool is_after = run->lease_end > asker->lease_end || (run->woken && run != asker);
        const enum history_wake wake = asker->answered ? HISTORY_ANSWERED : HISTORY_TIMED_OUT;
        if (run->checkpoint != (is_after ? place : 0) ||
            run->woken != (is_after ? wake : HISTORY_NOT_WOKEN))
            checks_report(&found, "item %" PRId64 " ran with checkpoint %" PRId64 " and reason %d",
                          run->item, run->checkpoint, run->woken);
    }
    return found;
}

static void add_chunks(const struct history *history, int64_t place, struct history_reading *right)
{
    for (int i = 0; place && i < history->deliveries.at[place - 1].chunks; i++)
        right->chunks[right->count++] = history_chunk((size_t)place - 1, i);
}

size_t checks_output(const struct history *history)
{
    size_t found = 0;
    const struct turning_points *points = turning_points(history);
    for (size_t i = 0; i < history->readings.count; i++) {
        const struct history_reading *read = &history->readings.at[i];
        if (read->of_agent)
            continue;
        struct history_reading right = {0};
        if (row_of(history, read->item).exists) {
            add_chunks(history, points[history_place(history, read->item)].suspended, &right);
            add_chunks(history, points[history_place(history, read->item)].acked, &right);
        }
        if (!read->ended || read->count != right.count ||
            memcmp(read->chunks, right.chunks, (size_t)right.count * sizeof *right.chunks) != 0)
            checks_report(&found,
                          "the reader of item %" PRId64 " has %" PRId64
                          " chunks, which are not its %" PRId64,
                          read->item, read->count, right.count);
    }
    return found;
}

size_t checks_fanout(const struct history *history)
{
    size_t found = 0;
    unsigned *copied = scratch_new(history->rows.count * sizeof *copied);
    for (size_t place = 1; place < history->rows.count; place++) {
        const struct history_row *copy = &history->rows.at[place];
        if (!copy->original)
            continue;
        const struct history_row original = row_of(history, copy->original);
        const unsigned member = 1U << (copy->lane - HISTORY_FIRST_MEMBER);
        if (!original.exists || original.send != copy->send ||
            copied[history_place(history, copy->original)] & member)
            checks_report(&found, "item %" PRId64 " is a second copy, or a copy of nothing",
                          copy->item);
        else
            copied[history_place(history, copy->original)] |= member;
    }
    for (size_t place = 1; place < history->rows.count; place++) {
        const struct history_row *row = &history->rows.at[place];
        if (!history_is_team(row->lane))
            continue;
        const unsigned excused = row->lane == HISTORY_TEAM_OF_LIVE ? row->missed : 0;
        if (!copied[place] || copied[place] != row->reached ||
            (row->reached ^ excused) != EVERY_MEMBER)
            checks_report(
                &found,
                "item %" PRId64 " in %s lists %#x as reached and %#x as missed; %#x have copies",
                row->item, history_lane_name(row->lane), row->reached, row->missed, copied[place]);
    }
    return found;
}

static struct history_event event_at(const struct history_events *events, size_t place)
{
    return place < events->count ? events->at[place] : (struct history_event){0};
}

size_t checks_views(const struct history *history)
{
    size_t found = 0;
    if (history->gap_frames > 0)
        checks_report(&found, "%zu system.gap frames, though nothing was purged",
                      history->gap_frames);
    for (enum history_view view = 0; view < HISTORY_VIEWS; view++) {
        /* After one difference, all that follows differs too. */
        for (size_t place = 0; place <= history->logged[view].count; place++) {
            const struct history_event seen = event_at(&history->seen[view], place);
            const struct history_event logged = event_at(&history->logged[view], place);
            if (seen.seq == logged.seq && seen.at == logged.at)
                continue;
            checks_report(&found, "view %d gave event %" PRId64 " where the log has event %" PRId64,
                          view, seen.seq, logged.seq);
            break;
        }
    }
    return found;
}
