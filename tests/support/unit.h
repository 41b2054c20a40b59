/* cmocka, with the headers that it needs before it. */
#ifndef RESTANTE_SUPPORT_UNIT_H
#define RESTANTE_SUPPORT_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* The parameter of a test that has no use for it. */
#define UNIT_STATE void **state __attribute__((unused))

#endif
