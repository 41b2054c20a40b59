/* The strict JSON scanner. */
#include <stdlib.h>
#include <string.h>

#include "base/json_scan.h"
#include "base/memory.h"
#include "support/json.h"
#include "support/json_cases.h"

/* In a block of exactly its size, so that a sanitizer sees a read past the end. */
static bool accepts(struct bytes document)
{
    char *exact = memory_checked(malloc(document.size + !document.size));
    memcpy(exact, document.data, document.size);
    struct bytes value;
    struct json_scan_fault fault = {0};
    const bool accepted = json_scan((struct bytes){exact, document.size}, &value, &fault);
    free(exact);
    assert_true(accepted || (fault.reason && fault.offset <= document.size));
    return accepted;
}

static struct bytes scanned(const char *document)
{
    struct bytes value;
    struct json_scan_fault fault;
    if (!json_scan(bytes_of(document), &value, &fault))
        unit_fail(UNIT_HERE, "%s: %s at byte %zu", document, fault.reason, fault.offset);
    return value;
}

static void a_valid_value_is_found_as_it_was_written(UNIT_STATE)
{
    for (const char *const *text = json_cases_valid; *text; text++) {
        assert_true(accepts(bytes_of(*text)));
        assert_string_equal(scratch_copy(scanned(scratch_text("\xef\xbb\xbf \t%s\r\n", *text))),
                            *text);
        const struct bytes object = scanned(json_format("{'a':%s , 'b' : %s }", *text, *text));
        assert_string_equal(scratch_copy(json_scan_find(object, "b")), *text);
    }
}

static void an_invalid_text_is_refused_alone_and_as_a_member(UNIT_STATE)
{
    for (const char *const *text = json_cases_invalid; *text; text++) {
        if (accepts(bytes_of(*text)) || accepts(bytes_of(json_format("{'a':%s}", *text))))
            fail_msg("accepted: %s", *text);
    }
    assert_false(accepts((struct bytes){"1\0", 2}));
    assert_false(accepts((struct bytes){"\"\0\"", 3}));
    assert_false(accepts((struct bytes){"\xff\xfe[\0]\0", 6}));
    assert_false(accepts(bytes_of("\xef\xbb\xbf")));
}

static void a_document_cut_anywhere_is_refused(UNIT_STATE)
{
    for (const char *const *text = json_cases_valid; *text; text++) {
        const struct bytes whole = bytes_of(scratch_text("[%s]", *text));
        for (size_t size = 0; size < whole.size; size++)
            assert_false(accepts((struct bytes){whole.data, size}));
    }
}

static void a_fault_gives_the_offset_of_the_first_wrong_byte(UNIT_STATE)
{
    static const struct {
        const char *document;
        size_t offset;
    } cases[] = {
        {"[1,]", 3}, {"{\"a\" 1}", 5}, {"\"ab\xff\"", 3}, {"1 x", 2}, {"\xef\xbb\xbf?", 3}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct bytes value;
        struct json_scan_fault fault;
        assert_false(json_scan(bytes_of(cases[i].document), &value, &fault));
        assert_int_equal(fault.offset, cases[i].offset);
    }
}

static const char *nested(size_t depth)
{
    return scratch_text("%s%s", scratch_repeat("[", depth), scratch_repeat("]", depth));
}

static void depth_is_measured_and_bounded(UNIT_STATE)
{
    assert_int_equal(json_scan_depth(scanned("\"[[\"")), 0);
    assert_int_equal(json_scan_depth(scanned("[{\"a\":[]},\"[[[[\",[]]")), 3);
    assert_int_equal(json_scan_depth(scanned(nested(128))), 128);
    assert_false(accepts(bytes_of(nested(1000000))));
    assert_false(accepts(bytes_of(scratch_repeat("{\"a\":", 1000000))));
}

static void entries_come_out_in_order_with_their_kinds(UNIT_STATE)
{
    struct bytes rest = scanned("[ null, false, -1, \"],\", [1], {\"a\":1} ]"), key, value;
    for (enum json_scan_kind kind = JSON_SCAN_NULL; kind <= JSON_SCAN_OBJECT; kind++) {
        assert_true(json_scan_element(&rest, &value));
        assert_int_equal(json_scan_kind(value), kind);
    }
    assert_false(json_scan_element(&rest, &value));

    rest = scanned("{\"k\":1,\"k\":2}");
    for (const char *const *expected = STRINGS("1", "2"); *expected; expected++) {
        assert_true(json_scan_member(&rest, &key, &value));
        assert_string_equal(scratch_copy(key), "\"k\"");
        assert_string_equal(scratch_copy(value), *expected);
    }
    assert_false(json_scan_member(&rest, &key, &value));
    assert_null(json_scan_find(scanned("{\"a\":{\"k\":1}}"), "k").data);
    assert_null(json_scan_find(scanned("[\"k\",1]"), "k").data);
}

static void text_is_decoded_whole_and_a_loss_is_reported(UNIT_STATE)
{
    struct arena arena = {0};
    bool lossy = false;
    const struct bytes text =
        json_scan_text(&arena, scanned("\"a\\u0000\\n\\/\\u00e9\\u20AC\\ud836\\udc00\""), &lossy);
    static const char expected[] = "a\0\n/\xc3\xa9\xe2\x82\xac\xf0\x9d\xa0\x80";
    assert_int_equal(text.size, sizeof expected - 1);
    assert_memory_equal(text.data, expected, sizeof expected);
    assert_false(lossy);

    assert_string_equal(json_scan_text(&arena, scanned("\"\\ud800\\u0041\""), &lossy).data,
                        "\xef\xbf\xbd"
                        "A");
    assert_true(lossy);
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_valid_value_is_found_as_it_was_written),
        cmocka_unit_test(an_invalid_text_is_refused_alone_and_as_a_member),
        cmocka_unit_test(a_document_cut_anywhere_is_refused),
        cmocka_unit_test(a_fault_gives_the_offset_of_the_first_wrong_byte),
        cmocka_unit_test(depth_is_measured_and_bounded),
        cmocka_unit_test(entries_come_out_in_order_with_their_kinds),
        cmocka_unit_test(text_is_decoded_whole_and_a_loss_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
