#include "ledger/txn.h"

enum {
    JOB_BUCKETS = 32,
    SHARED_BUCKETS = 1024,
    BYTES_IN_A_STEP = 1 << 20, /* what is erased is overwritten, so it costs as much as a write */
};

void txn_init(struct txn *txn, struct store *store, const struct settings *settings, int64_t now,
              bool writing)
{
    *txn = (struct txn){.store = store, .settings = settings, .now = now, .writing = writing};
    txn->expendable_rows = transaction_rows_changed(store);
}

void txn_share(struct txn *txn, struct arena *arena)
{
    txn->shared = true;
    txn->memo = (struct memo){.arena = arena, .bucket_count = SHARED_BUCKETS};
}

static int64_t edits(const struct txn *txn)
{
    return transaction_rows_changed(txn->store) + txn->lane_edits;
}

void txn_begin_job(struct txn *txn, struct arena *arena)
{
    txn->arena = arena;
    txn->actor = NULL;
    txn->refusal = refusal_of(NULL);
    txn->unfinished = false;
    txn->reported_item = txn->withdrawn = 0;
    txn->ended = (struct store_ids){0};
    txn->members_read = txn->woken_workspace = 0;
    memo_forget(&txn->memo, MEMO_TEAM_PRESENCE);
    txn->edits_before = edits(txn);
    if (txn->shared)
        return;
    txn->memo = (struct memo){.arena = arena, .bucket_count = JOB_BUCKETS};
    txn->changed_lanes = NULL;
    if (txn->writing)
        transaction_begin_part(txn->store);
}

bool txn_recover(struct txn *txn)
{
    const bool damaged = transaction_recover(txn->store);
    txn->needs_rerun |= damaged && txn->shared; /* the memo may hold a row that is only half read */
    return damaged;
}

void txn_end_job(struct txn *txn, bool keep)
{
    if (txn->shared)
        txn->needs_rerun |= !keep && edits(txn) != txn->edits_before;
    else if (txn->writing)
        transaction_end_part(txn->store, keep);
    if (keep) {
        txn->counted |= counter_any(&txn->changes);
        counter_merge(&txn->kept, &txn->changes);
    }
    txn->effort += txn->usage.churned + txn->members_read * USAGE_SMALL_ROW;
    usage_end_job(&txn->usage, keep);
    counter_merge(&txn->kept, &txn->stats);
    txn->changes = txn->stats = (struct counter_set){0};
}

/* Whether its numbers come from transaction_number(). Its counter then only counts them. */
static bool is_drawn(const struct txn *txn, enum counter sequence)
{
    return transaction_is_concurrent(txn->store) && sequence != COUNTER_LAST_WORKSPACE;
}

static int64_t last_drawn(struct txn *txn, enum counter sequence)
{
    return is_drawn(txn, sequence) ? txn_last(txn, sequence) : 0;
}

static enum transaction_state commit(struct txn *txn)
{
    if (txn->needs_rerun)
        return transaction_abandon(txn->store);
    const bool matters =
        txn->counted || transaction_rows_changed(txn->store) != txn->expendable_rows;
    if (txn->writing) {
        counter_write(txn->store, &txn->kept);
        usage_write(txn->store, &txn->usage, last_drawn(txn, COUNTER_LAST_EVENT),
                    last_drawn(txn, COUNTER_LAST_CHUNK));
    }
    return matters ? transaction_end(txn->store) : transaction_end_unsynced(txn->store);
}

enum transaction_state txn_end(struct txn *txn)
{
    const enum transaction_state state = commit(txn);
    usage_free(&txn->usage);
    return state;
}

void txn_charge(struct txn *txn, int64_t workspace, int64_t bytes)
{
    transaction_insist_on(txn->store, workspace);
    if (bytes != 0)
        usage_add(&txn->usage, workspace, bytes);
}

int64_t txn_delete(struct txn *txn, int64_t workspace, enum usage_share share,
                   const struct store_sql *sql, const struct store_arg *args)
{
    int64_t rows = 0;
    STORE_EACH (txn->store, sql, args) {
        txn_charge(txn, workspace, -(share + store_int(txn->store, "bytes")));
        rows++;
    }
    return rows;
}

bool txn_step_is_full(const struct txn *txn)
{
    return txn->usage.churned >= BYTES_IN_A_STEP;
}

bool txn_parts_fill_a_step(const struct txn *txn, int64_t start)
{
    return txn->effort - start >= BYTES_IN_A_STEP;
}

void txn_note_erasure(struct txn *txn)
{
    txn->changes.of[COUNTER_ERASURES]++;
}

bool txn_enter(struct txn *txn, int64_t scope)
{
    txn->scope = scope;
    txn->lacks_lock = txn->writing && !transaction_holds(txn->store, scope);
    return !txn->lacks_lock;
}

void txn_mark(struct txn *txn, int64_t workspace, enum usage_mark mark)
{
    if (transaction_is_concurrent(txn->store))
        usage_mark(&txn->usage, workspace, mark);
}

void txn_confirm(struct txn *txn, int64_t workspace)
{
    if (!transaction_is_concurrent(txn->store))
        return;
    transaction_need_lock(txn->store);
    usage_mark(&txn->usage, workspace, USAGE_CONFIRMS);
    txn->counted = true;
}

int64_t txn_number(struct txn *txn, enum counter sequence, int64_t count)
{
    if (is_drawn(txn, sequence))
        return transaction_number(txn->store, count);
    if (!txn->is_read[sequence]) {
        txn->stored.of[sequence] = counter_read(txn->store, sequence);
        /* After damage that read gave nothing, and the next job must make it again. */
        txn->is_read[sequence] = transaction_state(txn->store) == TRANSACTION_SOUND;
    }
    return txn->stored.of[sequence] + count;
}

int64_t txn_last(struct txn *txn, enum counter sequence)
{
    return txn_number(txn, sequence, txn->kept.of[sequence] + txn->changes.of[sequence]);
}

int64_t txn_next(struct txn *txn, enum counter sequence)
{
    txn->changes.of[sequence]++;
    return txn_last(txn, sequence);
}

bool txn_drew(const struct txn *txn, enum counter sequence, int64_t number)
{
    if (is_drawn(txn, sequence))
        return txn->writing && number > transaction_number(txn->store, 0);
    return txn->is_read[sequence] && number > txn->stored.of[sequence];
}

enum result txn_refuse(struct txn *txn, enum result result, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    txn->refusal = refusal_of(arena_vprintf(txn->arena, format, arguments));
    va_end(arguments);
    return result;
}

enum result txn_refuse_field(struct txn *txn, enum result result, const char *field,
                             const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    txn_refuse(txn, result, "%s: %s", field, arena_vprintf(txn->arena, format, arguments));
    va_end(arguments);
    txn->refusal.field = field;
    return result;
}

enum result txn_refuse_advising(struct txn *txn, enum result result, enum refusal_action action,
                                const char *name, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    txn->refusal = refusal_of(arena_vprintf(txn->arena, format, arguments));
    va_end(arguments);
    refusal_advise(&txn->refusal, txn->arena, action, name);
    return result;
}
