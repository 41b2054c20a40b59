/* A statement that is written for SQLite means the same to PostgreSQL. */
#include "store/postgresql/dialect.h"
#include "base/memory.h"
#include "promises/proof/rig.h"
#include "support/unit.h"

static const struct {
    struct store_sql sql;
    int64_t value;
} cases[] = {
    {{"to a number", "SELECT CAST(a AS INTEGER) + :n FROM (SELECT '5000000000' AS a) t"},
     5000000007},
    {{"to a text", "SELECT length(CAST(:n * 100 AS TEXT))"}, 3},
    {{"a text's order", "SELECT CASE WHEN CAST('B' AS TEXT) < 'a' THEN :n END"}, 7},
    {{"to bytes", "SELECT length(CAST('né' AS BLOB)) + :n"}, 10},
    {{"two casts", "SELECT CAST('1' AS INTEGER) + length(CAST('é' AS BLOB)) + :n"}, 10},
    {{"nested casts", "SELECT length(CAST(CAST(abs(:n) AS TEXT) || 'é)' AS BLOB))"}, 4},
    {{"a quotation", "SELECT length('CAST(:a AS BLOB) ? it''s -- TEXT') + :n"}, 38},
    {{"a quoted name", "SELECT \"a:b?\" + :n FROM (SELECT 1 AS \"a:b?\") t"}, 8},
    {{"a comment", "SELECT :n -- it's no UPDATE of :other?\n + 1"}, 8},
    {{"a longer word", "SELECT TEXTS + BLOB_1 FROM (SELECT :n AS TEXTS, 1 AS BLOB_1) t"}, 8},
};

static void assert_values(const char *location)
{
    struct rig rig;
    rig_open(&rig, location);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        rig_begin(&rig, false);
        const int64_t value = store_number(rig.store, &cases[i].sql, ARGS(ARG_INT("n", 7)));
        if (rig_end(&rig) != TRANSACTION_SOUND || value != cases[i].value)
            fail_msg("%s gave %lld: %s", cases[i].sql.name, (long long)value,
                     transaction_problem(rig.store));
    }
    rig_close(&rig);
}

static void casts_quotations_and_comments_give_the_same_on_both_stores(UNIT_STATE)
{
    assert_values(rig_new_store());
    assert_values(rig_new_database());
}

static void what_is_never_closed_is_left_for_the_server_to_refuse(UNIT_STATE)
{
    struct arena arena = {0};
    for (const char *const *text =
             STRINGS("SELECT 'open", "SELECT \"", "SELECT CAST(", "CAST(a AS", "x IN (");
         *text; text++)
        assert_string_equal(dialect_translate(&arena, *text).text, *text);
    arena_free(&arena);
}

static void a_script_is_split_at_its_own_semicolons_and_needs_no_last_one(UNIT_STATE)
{
    struct arena arena = {0};
    const struct name_list found =
        dialect_split(&arena, "a ';'; -- it's; not\nb \";\";;\nc -- end");
    assert_string_equal(name_list_to_lines(&arena, &found), "a ';'\nb \";\"\nc");
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(casts_quotations_and_comments_give_the_same_on_both_stores),
        cmocka_unit_test(what_is_never_closed_is_left_for_the_server_to_refuse),
        cmocka_unit_test(a_script_is_split_at_its_own_semicolons_and_needs_no_last_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
