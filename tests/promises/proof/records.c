/* Whatever is cached, read ahead or undone, records and statements see one and the same table. */
#include "promises/proof/dice.h"
#include "promises/proof/rig.h"
#include "store/record.h"
#include "store/statement.h"
#include "support/unit.h"

enum {
    KEYS = 150,
    TRANSACTIONS = 200,
    STEPS = 600,
};

struct thing {
    int64_t id, count;
    struct bytes body;
};

/* clang-format off */
static const struct record_table things = RECORD_TABLE(thing, "things", RECORD_ROWS,
    RECORD_COLUMN(thing, id, "id", 0),
    RECORD_COLUMN(thing, count, "count", RECORD_SET_1),
    RECORD_COLUMN(thing, body, "body", RECORD_SET_1),
);
/* clang-format on */

static const struct store_sql
    add = {"add", "UPDATE things SET count = count + :change WHERE id = :id"},
    drop = {"drop", "DELETE FROM things WHERE id = :id"},
    total = {"total", "SELECT sum(count + coalesce(length(body), -1)) FROM every_thing"};

/* A thing that is absent has no id. */
struct table {
    struct thing at[KEYS + 1];
};

static struct bytes any_body(void)
{
    static char text[20000];
    const size_t kind = (size_t)dice_roll(20);
    return kind == 0 ? (struct bytes){0} : (struct bytes){text, kind == 1 ? sizeof text : kind - 2};
}

static void check_thing(struct rig *rig, const struct thing *wanted, int64_t id)
{
    struct thing found = {0};
    const bool copies = dice_chance(50);
    const struct thing *row = copies ? NULL : record_get(rig->store, &things, RECORD_ID(id));
    if (row)
        found = *row;
    assert_int_equal(copies ? record_copy(rig->store, &things, RECORD_ID(id), &rig->arena, &found)
                            : !!row,
                     wanted->id != 0);
    if (!wanted->id)
        return;
    assert_int_equal(found.count, wanted->count);
    assert_int_equal(found.body.size, wanted->body.size);
    assert_int_equal(!found.body.data, !wanted->body.data);
}

static void check_total(struct rig *rig, const struct table *table)
{
    int64_t sum = 0;
    for (const struct thing *thing = table->at; thing <= &table->at[KEYS]; thing++)
        sum += thing->id ? thing->count + (thing->body.data ? (int64_t)thing->body.size : -1) : 0;
    assert_int_equal(store_number(rig->store, &total, NO_ARGS), sum);
}

static void read_some_ahead(struct rig *rig)
{
    for (int i = 0; i < KEYS / 3; i++)
        record_want(rig->store, &things, RECORD_ID(1 + dice_roll(KEYS)));
    record_fetch(rig->store);
}

static void change(struct rig *rig, struct thing *wanted, const struct thing *to)
{
    struct thing *row = record_get(rig->store, &things, RECORD_ID(to->id));
    assert_int_equal(row != NULL, wanted->id != 0);
    if (!row)
        return;
    /* The struct outlasts a statement that writes to its row, and neither change is lost. */
    const bool adds = to->count == wanted->count && dice_chance(2);
    if (adds)
        store_run(rig->store, &add, ARGS(ARG_INT("id", to->id), ARG_INT("change", 1)));
    *row = *wanted = *to;
    wanted->count += adds;
    record_change(rig->store, row);
}

/* Statements are rare in some transactions, so that many writes pile up. */
static void take_step(struct rig *rig, struct table *table, uint32_t statement_percent)
{
    const int64_t id = 1 + dice_roll(KEYS);
    struct thing *thing = &table->at[id];
    const struct thing other = {id, dice_roll(1000), any_body()};
    switch (dice_chance(statement_percent) ? 5 + dice_roll(4) : dice_roll(5)) {
    case 0:
        if (!thing->id)
            record_insert(rig->store, &things, &other);
        *thing = thing->id ? *thing : other;
        break;
    case 1:
    case 2:
        change(rig, thing, &(struct thing){id, other.count, thing->body});
        break;
    case 3:
        change(rig, thing, &(struct thing){id, thing->count, other.body});
        break;
    case 4:
        check_thing(rig, thing, id);
        break;
    case 5:
        for (int i = 1; i <= 2; i++)
            store_run(rig->store, &add, ARGS(ARG_INT("id", id), ARG_INT("change", i)));
        thing->count += 3;
        break;
    case 6:
        assert_int_equal(store_change(rig->store, &drop, ARGS(ARG_INT("id", id))), thing->id != 0);
        thing->id = 0;
        break;
    case 7:
        read_some_ahead(rig);
        break;
    default:
        check_total(rig, table);
    }
}

/* Many parts are short, so that they are undone without a savepoint. */
static void take_parts(struct rig *rig, struct table *table, uint32_t statement_percent)
{
    for (int left = STEPS; left > 0;) {
        struct table in_part = *table;
        transaction_begin_part(rig->store);
        for (int steps = dice_roll(dice_chance(10) ? STEPS / 3 : 6); steps >= 0; steps--, left--)
            take_step(rig, &in_part, statement_percent);
        const bool keep = dice_chance(50);
        transaction_end_part(rig->store, keep);
        *table = keep ? in_part : *table;
    }
}

/* The store reads its tables' names once, so it is opened again. */
static const char *open_with_things(struct rig *rig)
{
    const char *path = rig_new_store();
    rig_open(rig, path);
    rig_execute(rig, "CREATE TABLE things (id INTEGER PRIMARY KEY, count INTEGER, body BLOB);"
                     "CREATE VIEW every_thing AS SELECT count, body FROM things");
    rig_close(rig);
    rig_open(rig, path);
    return path;
}

/* Now and then another connection writes, or a transaction does not commit. */
static void any_mix_of_records_statements_and_undoing_matches_a_plain_table(UNIT_STATE)
{
    struct rig usual, other;
    rig_open(&other, open_with_things(&usual));
    struct table table = {0};
    for (int i = 0; i < TRANSACTIONS; i++) {
        struct rig *rig = dice_chance(15) ? &other : &usual;
        struct table changed = table;
        rig_begin(rig, true);
        read_some_ahead(rig);
        take_parts(rig, &changed, i % 3 ? (uint32_t)i % 3 - 1 : 30);
        if (dice_chance(10)) {
            statement_fail(rig->store, "bad luck", "the test");
            rig_end(rig);
        } else {
            assert_int_equal(rig_end(rig), TRANSACTION_SOUND);
            table = changed;
        }

        rig = dice_chance(50) ? &other : &usual;
        rig_begin(rig, false);
        check_total(rig, &table);
        for (int64_t id = 1; id <= KEYS; id += 1 + dice_roll(5))
            check_thing(rig, &table.at[id], id);
        assert_int_equal(rig_end(rig), TRANSACTION_SOUND);
    }
    rig_close(&usual);
    rig_close(&other);
}

static void the_cache_is_bounded_and_still_right_past_its_bound(UNIT_STATE)
{
    static const char body[4000];
    struct rig rig;
    open_with_things(&rig);
    int64_t last = 0;
    for (int i = 0; i < 35; i++) {
        rig_begin(&rig, true);
        for (int j = 0; j < 200; j++, last++)
            record_insert(rig.store, &things, &(struct thing){last + 1, last, {body, sizeof body}});
        assert_int_equal(rig_end(&rig), TRANSACTION_SOUND);
    }
    rig_begin(&rig, false);
    size_t kept = 0;
    for (int64_t id = 1; id <= last; id++) {
        kept += record_peek(rig.store, &things, RECORD_ID(id)) ? sizeof body : 0;
        check_thing(&rig, &(struct thing){id, id - 1, {body, sizeof body}}, id);
    }
    assert_in_range(kept, 1, 8 << 20);
    rig_end(&rig);
    rig_close(&rig);
}

static void a_write_that_is_held_back_still_needs_the_lock_and_still_fails(UNIT_STATE)
{
    struct rig rig;
    open_with_things(&rig);
    rig_begin(&rig, false);
    record_insert(rig.store, &things, &(struct thing){.id = 1});
    assert_int_equal(rig_end(&rig), TRANSACTION_NEEDS_LOCK);

    rig_begin(&rig, true);
    for (int i = 0; i < 2; i++)
        record_insert(rig.store, &things, &(struct thing){.id = 1});
    assert_int_equal(rig_end(&rig), TRANSACTION_FAILED);
    assert_int_equal(rig_number(&rig, "SELECT count(*) FROM things"), 0);
    rig_close(&rig);
}

int main(void)
{
    dice_seed(1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_mix_of_records_statements_and_undoing_matches_a_plain_table),
        cmocka_unit_test(the_cache_is_bounded_and_still_right_past_its_bound),
        cmocka_unit_test(a_write_that_is_held_back_still_needs_the_lock_and_still_fails),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
