/* Memory that a test need not free. It lasts until the end of the test, and any thread may ask. */
#ifndef RESTANTE_SUPPORT_SCRATCH_H
#define RESTANTE_SUPPORT_SCRATCH_H

#include "base/arena.h"

#define SCRATCH_FORMAT(position) __attribute__((format(printf, position, (position) + 1)))

/* Zeroed. */
void *scratch_new(size_t size);

const char *scratch_copy(struct bytes source);
const char *scratch_text(const char *format, ...) SCRATCH_FORMAT(1);
const char *scratch_vtext(const char *format, va_list arguments)
    __attribute__((format(printf, 1, 0)));

const char *scratch_repeat(const char *piece, size_t times);

/* Frees it all, replies included. A long loop may call this itself. */
void scratch_reset(void);

/* Declares `name` as what `formatter` makes of a function's format and its variable arguments. */
#define SCRATCH_FORMATTED(name, formatter, format)         \
    va_list arguments;                                     \
    va_start(arguments, format);                           \
    const char *const name = formatter(format, arguments); \
    va_end(arguments)

#endif
