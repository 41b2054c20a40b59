#include "cli/duration.h"
#include "cli/runner/execution_outcome.h"
#include "cli/terminal.h"
#include "support/scratch.h"
#include "support/unit.h"

/* Spelt in pieces, so that this file holds no bidirectional control of its own. */
static const char override[] = {'\xe2', '\x80', '\xae', 0}, isolate[] = {'\xe2', '\x81', '\xa6', 0};

static const char *taken(struct buffer *buffer)
{
    const char *text = scratch_copy(buffer_bytes(buffer));
    buffer_free(buffer);
    return text;
}

static const char *escaped(struct bytes text)
{
    struct buffer out = {0};
    terminal_escape(&out, text);
    return taken(&out);
}

static void what_a_terminal_would_act_on_is_escaped(UNIT_STATE)
{
    assert_string_equal(escaped((struct bytes){"a\0\x1b[2J\r\n\t\x7f", 10}),
                        "a\\u0000\\u001b[2J\\r\\n\\t\\u007f");
    assert_string_equal(escaped(bytes_of("\xc2\x9b\xc2\x85\xe2\x80\xa8\xd8\x9c")),
                        "\\u009b\\u0085\\u2028\\u061c");
    assert_string_equal(escaped(bytes_of(scratch_text("%s%s", override, isolate))),
                        "\\u202e\\u2066");
    assert_string_equal(escaped(bytes_of("\xf3\xa0\x81\x81")), "\\udb40\\udc41");
    assert_string_equal(escaped(bytes_of("\x9b\xc0\x9b\xe2\x80")), "\\x9b\\xc0\\x9b\\xe2\\x80");
}

static void ordinary_text_of_any_script_is_left_alone(UNIT_STATE)
{
    static const char text[] = "Grüße, 世界, שלום, 👩‍🚀, C:\\dir %s";

    assert_string_equal(escaped(bytes_of(text)), text);
}

static void lines_are_indented_and_a_lone_return_is_escaped(UNIT_STATE)
{
    struct buffer out = {0};
    terminal_escape_lines(&out, bytes_of("a\tb\r\n\nreceipt x\ry\n"), "> ");
    assert_string_equal(taken(&out), "> a\tb\n\n> receipt x\\ry\n");
}

static void json_keeps_its_value_on_one_line(UNIT_STATE)
{
    const struct bytes json = bytes_of("[1.10,\r\n\t\"\xc2\x9b\\n\"]");
    struct buffer out = {0};
    terminal_json_line(&out, json, false);
    assert_string_equal(taken(&out), "[1.10,  \t\"\xc2\x9b\\n\"]");
    terminal_json_line(&out, json, true);
    assert_string_equal(taken(&out), "[1.10,   \"\\u009b\\n\"]");
}

static int64_t parsed(const char *text)
{
    int64_t duration;
    return duration_parse(text, &duration) ? duration : -1;
}

static void times_are_read_as_people_type_them(UNIT_STATE)
{
    assert_int_equal(parsed("90"), 90000);
    assert_int_equal(parsed(".5s"), 500);
    assert_int_equal(parsed("250ms"), 250);
    assert_int_equal(parsed(" 15 MIN "), 900000);
    assert_int_equal(parsed("1.5h"), 5400000);
    assert_int_equal(parsed("7d"), 604800000);
    for (const char *const *bad = STRINGS("", "m", "-1", "1e3", "0x10", "inf", "nan", "1.2.3",
                                          "5 days", "1h30m", "99999999999999999999d");
         *bad; bad++)
        assert_true(parsed(*bad) == -1);
}

static void times_are_shown_in_two_units(UNIT_STATE)
{
    assert_string_equal(duration_format(-5000).text, "0s");
    assert_string_equal(duration_format(59999).text, "59s");
    assert_string_equal(duration_format(1800000).text, "30m");
    assert_string_equal(duration_format(12059000).text, "3h 20m");
}

static const char *result_of(const char *output, bool as_text)
{
    struct arena arena = {0};
    struct program program = {0};
    buffer_add_text(&program.output, output);
    const struct execution_outcome outcome = execution_outcome_of(&arena, &program, as_text);
    const char *result = outcome.kind != EXECUTION_OUTCOME_ACK ? "refused"
                         : outcome.result.data                 ? scratch_copy(outcome.result)
                                                               : "none";
    buffer_free(&program.output);
    arena_free(&arena);
    return result;
}

static void output_is_json_if_it_can_be_and_otherwise_a_string(UNIT_STATE)
{
    assert_string_equal(result_of("", false), "none");
    assert_string_equal(result_of("{\"a\": -0}\n", false), "{\"a\": -0}");
    assert_string_equal(result_of("42\n", true), "\"42\"");
    assert_string_equal(result_of("1\n2\r\n", false), "\"1\\n2\"");
    assert_string_equal(result_of("caf\xe9\n", false), "\"caf\xef\xbf\xbd\"");
}

static void a_result_stays_within_the_limits_of_the_api(UNIT_STATE)
{
    const char *deepest = scratch_text("%s%s", scratch_repeat("[", 128), scratch_repeat("]", 128));
    assert_string_equal(result_of(deepest, false), deepest);
    assert_int_equal(result_of(scratch_text("[%s]", deepest), false)[0], '"');
    assert_int_equal(result_of(scratch_repeat("x", (1 << 20) - 2), false)[0], '"');
    assert_string_equal(result_of(scratch_repeat("x", (1 << 20) - 1), false), "refused");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_a_terminal_would_act_on_is_escaped),
        cmocka_unit_test(ordinary_text_of_any_script_is_left_alone),
        cmocka_unit_test(lines_are_indented_and_a_lone_return_is_escaped),
        cmocka_unit_test(json_keeps_its_value_on_one_line),
        cmocka_unit_test(times_are_read_as_people_type_them),
        cmocka_unit_test(times_are_shown_in_two_units),
        cmocka_unit_test(output_is_json_if_it_can_be_and_otherwise_a_string),
        cmocka_unit_test(a_result_stays_within_the_limits_of_the_api),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
