#include "support/json_cases.h"

#include <stddef.h>

#define STRING(text) "\"" text "\""

const char *const json_cases_valid[] = {
    /* Literals and structure */
    "true", "false", "null", "[]", "{}", "[[],{}]", "[ 1 ,\t2 ,\r\n3 ]",
    "{ \"\" : { \"a\" : [ ] } }", "{\"k\":1,\"k\":2}", "{\"b\":1,\"a\":2}",
    "{\"a\\u0000b\":1,\"a\\u0000c\":2}", "{\"payload\":{\"to\":\"task:9\"}}",
    /* Numbers that a round trip through a double or an int64_t would change */
    "0", "-0", "-0.0", "1.10", "1E5", "1e+05", "2.5e-400", "1e999", "0e0", "130775545883395173",
    "18446744073709551617", "-9223372036854775809", "0.1000000000000000055511151231257827",
    /* Escapes */
    STRING(""), STRING("\\\"\\\\\\/\\b\\f\\n\\r\\t"), STRING("a\\u0000b"), STRING("\\u00E9\\u00e9"),
    STRING("\\ud83d\\udce8"), STRING("\\ud836\\udc00"), STRING("\\ud800"), STRING("\\udc00\\ud800"),
    STRING("\\uffff"), STRING("\\\\"), STRING("}],:{["), STRING("/* no comment */ %s%n"),
    /* UTF-8: the ends of each length, either side of the surrogates, and awkward characters */
    STRING("\x7f"), STRING("\xc2\x80\xdf\xbf"), STRING("\xe0\xa0\x80\xef\xbf\xbf"),
    STRING("\xed\x9f\xbf\xee\x80\x80"), STRING("\xf0\x90\x80\x80\xf4\x8f\xbf\xbf"),
    STRING("\xef\xbb\xbf"), STRING("\xe2\x80\xa8\xe2\x80\xa9"), NULL};

const char *const json_cases_invalid[] = {
    /* Literals */
    "", "tru", "True", "nulll", "None", "undefined", "word",
    /* Numbers */
    "NaN", "Infinity", "-Infinity", "01", "-01", "+1", "-", "--1", "- 1", "1.", ".5", "-.5", "1.e3",
    "1e", "1e+", "1e1.5", "1.2.3", "0x1F", "1_000", "1f", "\xef\xbc\x91",
    /* Arrays and objects */
    "[", "]", "[1", "[1,]", "[,1]", "[1,,2]", "[1 2]", "[1}", "[1:2]", "[]]", "{", "{,}", "{\"a\"}",
    "{\"a\":}", "{\"a\" 1}", "{\"a\"::1}", "{\"a\":1,}", "{\"a\":1]", "{a:1}", "{1:1}", "{null:1}",
    "{\"a\":1 \"b\":2}", "1 2", "{}{}",
    /* Comments, and spaces that JSON does not have */
    "/**/1", "[1//\n]", "[1#\n]", "[\f]", "[\v]", "[\xc2\xa0]", "[\xef\xbb\xbf]",
    /* Strings */
    "'a'", "\"open", "\"\\\"",
    "\xe2\x80\x9c"
    "a"
    "\xe2\x80\x9d",
    STRING("line\nbreak"), STRING("\t"), STRING("\x1f"), STRING("\\x41"), STRING("\\a"),
    STRING("\\'"), STRING("\\0"), STRING("\\u12"), STRING("\\u12G4"), STRING("\\U0041"),
    STRING("\\ud800\\u"),
    /* UTF-8: Latin-1, stray, cut short, overlong, a surrogate, and past U+10FFFF */
    STRING("caf\xe9"), STRING("\x80"), STRING("\xe2\x82"), STRING("\xc0\xaf"),
    STRING("\xe0\x9f\xbf"), STRING("\xf0\x8f\xbf\xbf"), STRING("\xed\xa0\x80"),
    STRING("\xf4\x90\x80\x80"), STRING("\xff"), NULL};
