#include "queue/output.h"

#include <inttypes.h>
#include <sodium.h>

#include "access/quota.h"
#include "base/bounds.h"
#include "base/buffer.h"
#include "base/json_scan.h"
#include "ledger/position.h"
#include "queue/output.sql.h"

enum {
    PAGE_BYTES = 256 << 10,
    PAGE_CHUNKS = 2000,
    CUT_FOR_GOOD = -1,
};

struct row {
    int64_t id, count_before, count_after, bytes_after;
};

/* Zeroed if there is none. */
static struct row last_row(struct txn *txn, const struct item *turn, int64_t through)
{
    struct store *store = txn->store;
    if (turn->output != ITEM_HAS_OUTPUT ||
        !store_first(store, &sql_output_last_row,
                     ARGS(ARG_INT("turn", turn->id), ARG_INT("through", through))))
        return (struct row){0};
    struct row row = {.id = store_int(store, "id")};
    row.count_before = store_int(store, "count_before");
    row.count_after = store_int(store, "count_after");
    row.bytes_after = store_int(store, "bytes_after");
    return row;
}

int64_t output_count(struct txn *txn, const struct item *turn)
{
    return last_row(txn, turn, INT64_MAX).count_after;
}

/* Above zero. */
static int64_t fingerprint(struct bytes chunk)
{
    static const uint8_t key[crypto_shorthash_KEYBYTES];
    uint8_t hash[crypto_shorthash_BYTES];
    crypto_shorthash(hash, (const uint8_t *)chunk.data, chunk.size, key);
    return (int64_t)hash[0] << 24 | hash[1] << 16 | hash[2] << 8 | hash[3] | 1;
}

void output_note_refusal(struct txn *txn, struct item *turn, struct bytes first_chunk)
{
    if (turn->output_cut)
        return;
    turn->output_cut = fingerprint(first_chunk);
    item_save(txn, turn);
}

enum result output_append(struct txn *txn, struct item *turn, struct bytes_list chunks)
{
    if (chunks.count == 0)
        return RESULT_OK;
    const struct row last = last_row(txn, turn, INT64_MAX);
    int64_t bytes = last.bytes_after;
    for (size_t i = 0; i < chunks.count; i++)
        bytes += (int64_t)chunks.at[i].size;
    if (bytes > BOUNDS_OUTPUT_BYTES)
        return txn_refuse_field(txn, RESULT_TOO_LARGE, "chunks",
                                "%s would have %" PRId64
                                " bytes of output, and the limit is %d; go on without streaming",
                                item_id_text(turn).text, bytes, BOUNDS_OUTPUT_BYTES);
    const enum result verdict =
        quota_admit(txn, turn->workspace, (size_t)(bytes - last.bytes_after));
    if (verdict != RESULT_OK)
        return verdict;

    struct buffer body = {0};
    for (size_t i = 0; i < chunks.count; i++) {
        buffer_add_text(&body, i == 0 ? "[" : ",");
        buffer_add(&body, chunks.at[i]);
    }
    buffer_add_text(&body, "]");
    store_run(txn->store, &sql_output_insert,
              ARGS(ARG_INT("id", txn_next(txn, COUNTER_LAST_CHUNK)),
                   ARG_INT("workspace", turn->workspace), ARG_INT("turn", turn->id),
                   ARG_INT("count_before", last.count_after),
                   ARG_INT("count_after", last.count_after + (int64_t)chunks.count),
                   ARG_INT("bytes_after", bytes), ARG_BYTES("body", buffer_bytes(&body))));
    txn_charge(txn, turn->workspace, USAGE_SMALL_ROW + (int64_t)body.size);
    position_advance(txn, turn->workspace, COUNTER_LAST_CHUNK);
    buffer_free(&body);
    turn->output = ITEM_HAS_OUTPUT;
    if (turn->output_cut)
        turn->output_cut = turn->output_cut == fingerprint(chunks.at[0]) ? 0 : CUT_FOR_GOOD;
    return RESULT_OK;
}

static void keep_first(struct txn *txn, const struct item *turn, int64_t count)
{
    if (turn->output == ITEM_HAS_OUTPUT &&
        txn_delete(txn, turn->workspace, USAGE_SMALL_ROW, &sql_output_keep_first,
                   ARGS(ARG_INT("turn", turn->id), ARG_INT("count", count))) > 0)
        txn_note_erasure(txn);
}

void output_take_back(struct txn *txn, struct item *turn, int64_t count, bool is_cut)
{
    keep_first(txn, turn, count);
    turn->output_cut = is_cut ? CUT_FOR_GOOD : 0;
}

/* Adds the chunks of the store's present row that come after the first `keep`, and returns its
 * size. */
static size_t add_row(struct txn *txn, struct output_page *page)
{
    struct output_cursor cursor = {.row = store_int(txn->store, "id")};
    cursor.count = store_int(txn->store, "count_before");
    const struct bytes body = store_bytes(txn->store, txn->arena, "body");
    for (struct bytes rest = body, chunk; json_scan_element(&rest, &chunk);) {
        if (++cursor.count > page->keep)
            *ARENA_PUSH(txn->arena, page) = (struct output_chunk){chunk, cursor};
    }
    return body.size;
}

struct output_page output_read(struct txn *txn, const struct item *turn,
                               struct output_cursor cursor)
{
    struct output_page page = {.keep = cursor.count, .is_last = true};
    if (turn->output == ITEM_OUTPUT_GONE)
        return page;
    const struct row seen = last_row(txn, turn, cursor.row);
    page.resets = seen.count_after < cursor.count;
    if (page.resets)
        page.keep = seen.count_after;
    if (turn->output == ITEM_NO_OUTPUT)
        return page;

    /* Only a cursor that this server did not give can be short of its own row. */
    const int64_t first =
        page.keep < seen.count_before ? 0 : seen.id + (page.keep == seen.count_after);
    size_t bytes = 0;
    STORE_EACH (txn->store, &sql_output_rows,
                ARGS(ARG_INT("turn", turn->id), ARG_INT("first", first),
                     ARG_INT("limit", PAGE_CHUNKS + 2))) {
        page.is_last = page.count == 0 || (bytes < PAGE_BYTES && page.count < PAGE_CHUNKS);
        if (!page.is_last)
            break;
        bytes += add_row(txn, &page);
    }
    return page;
}

struct store_ids output_list_written(struct txn *txn, int64_t log, int64_t after)
{
    if (log)
        return store_ids(txn->store, txn->arena, &sql_output_list_written_in,
                         ARGS(ARG_INT("workspace", log), ARG_INT("after", after)));
    return store_ids(txn->store, txn->arena, &sql_output_list_written,
                     ARGS(ARG_INT("after", after)));
}

void output_note_end(struct txn *txn, const struct item *turn)
{
    if (turn->output == ITEM_HAS_OUTPUT && turn->state != ITEM_DEAD &&
        (turn->state != ITEM_DONE || item_result(txn, turn).data))
        store_run(txn->store, &sql_output_note_end,
                  ARGS(ARG_INT("turn", turn->id), ARG_INT("workspace", turn->workspace),
                       ARG_INT("now", txn->now)));
}

struct store_ids output_list_old(struct txn *txn, int64_t workspace, int64_t *since, int64_t limit)
{
    return store_ids_since(txn->store, txn->arena, &sql_output_list_old,
                           ARGS(ARG_INT("workspace", workspace), ARG_INT("since", *since),
                                ARG_INT("before", txn->now - txn->settings->coordinator_output),
                                ARG_INT("limit", limit)),
                           since);
}

void output_erase(struct txn *txn, struct item *turn)
{
    if (turn->output != ITEM_HAS_OUTPUT)
        return;
    keep_first(txn, turn, 0);
    store_run(txn->store, &sql_output_forget_end, ARGS(ARG_INT("turn", turn->id)));
    turn->output = ITEM_OUTPUT_GONE;
}
