/* cmocka, with the headers that it needs before it. */
#ifndef RESTANTE_SUPPORT_UNIT_H
#define RESTANTE_SUPPORT_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* The parameter of a test that has no use for it. */
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define UNIT_STATE void **state __attribute__((unused))

/* A list of strings that ends with NULL, written in place. */
#define STRINGS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Where an assertion stands, so that a failure names the test's line and not the helper's. */
struct unit_place {
    const char *file;
    int line;
};
#define UNIT_HERE ((struct unit_place){__FILE__, __LINE__})

_Noreturn void unit_fail(struct unit_place place, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#define assert_contains(text, part) unit_check_part(UNIT_HERE, text, part, true)
#define assert_lacks(text, part) unit_check_part(UNIT_HERE, text, part, false)

void unit_check_part(struct unit_place place, const char *text, const char *part, bool wanted);

#endif
