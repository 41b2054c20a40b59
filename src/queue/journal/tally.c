#include "queue/journal/tally.h"

#include <math.h>
#include <stdlib.h>

#include "base/bounds.h"
#include "base/json_out.h"
#include "base/json_scan.h"
#include "queue/journal/journal.h"

enum {
    LONGEST_NAME = 64,
    MOST_SUMS = 64, /* any further names are summed as `other` */
};

#define LARGEST 1e15

struct sums {
    struct sum {
        struct bytes name;
        double value;
    } * at;
    size_t count;
};

enum result tally_check(struct txn *txn, struct bytes usage)
{
    bool is_valid = !usage.data || json_scan_kind(usage) == JSON_SCAN_OBJECT;
    size_t count = 0;
    for (struct bytes rest = usage, key, value;
         usage.data && is_valid && json_scan_member(&rest, &key, &value);) {
        const size_t size = json_scan_text(txn->arena, key, NULL).size;
        is_valid = ++count <= BOUNDS_USAGE_NUMBERS && size > 0 && size <= LONGEST_NAME &&
                   json_scan_kind(value) == JSON_SCAN_NUMBER &&
                   fabs(strtod(value.data, NULL)) <= LARGEST;
    }
    if (is_valid)
        return RESULT_OK;
    return txn_refuse_field(txn, RESULT_INVALID_REQUEST, "usage",
                            "give an object of up to %d numbers, none over 1e15, with names of 1 "
                            "to %d bytes",
                            BOUNDS_USAGE_NUMBERS, LONGEST_NAME);
}

static struct sum *sum_named(struct arena *arena, struct sums *sums, struct bytes name)
{
    for (size_t i = 0; i < sums->count; i++) {
        if (bytes_equal(sums->at[i].name, name))
            return &sums->at[i];
    }
    const struct bytes other = bytes_of("other");
    if (sums->count >= MOST_SUMS && !bytes_equal(name, other))
        return sum_named(arena, sums, other);
    struct sum *sum = ARENA_PUSH(arena, sums);
    *sum = (struct sum){name, 0};
    return sum;
}

/* A number in an object is followed by what ends it. */
static void add_all(struct arena *arena, struct sums *sums, struct bytes usage)
{
    for (struct bytes rest = usage, key, value;
         usage.data && json_scan_member(&rest, &key, &value);)
        sum_named(arena, sums, json_scan_text(arena, key, NULL))->value += strtod(value.data, NULL);
}

static struct bytes plus(struct arena *arena, struct bytes one, struct bytes other)
{
    struct sums sums = {0};
    add_all(arena, &sums, one);
    add_all(arena, &sums, other);
    if (sums.count == 0)
        return (struct bytes){0};
    struct buffer text = {0};
    for (size_t i = 0; i < sums.count; i++) {
        buffer_add_text(&text, i == 0 ? "{" : ",");
        json_out_print_text(&text, sums.at[i].name);
        buffer_printf(&text, ":%.15g", sums.at[i].value);
    }
    buffer_add_text(&text, "}");
    const struct bytes json = arena_copy(arena, buffer_bytes(&text));
    buffer_free(&text);
    return json;
}

void tally_add(struct txn *txn, struct item *turn, struct bytes usage)
{
    if (!usage.data)
        return;
    struct journal *journal = journal_change(txn, turn);
    journal->usage = plus(txn->arena, journal->usage, usage);
    journal->total_usage = plus(txn->arena, journal->total_usage, usage);
    for (struct item ancestor = *turn; item_get_parent(txn, &ancestor, &ancestor);) {
        if (!ancestor.has_payload)
            continue;
        journal = journal_change(txn, &ancestor);
        journal->total_usage = plus(txn->arena, journal->total_usage, usage);
    }
}
