/* Bytes that grow at the end. A zeroed buffer is empty; once written to, it ends in a NUL. */
#ifndef RESTANTE_BASE_BUFFER_H
#define RESTANTE_BASE_BUFFER_H

#include "base/bytes.h"

struct buffer {
    char *data;
    size_t size, capacity;
};

void buffer_add(struct buffer *buffer, struct bytes more);
void buffer_add_text(struct buffer *buffer, const char *text);
void buffer_printf(struct buffer *buffer, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Never absent. Valid until the buffer next changes. */
struct bytes buffer_bytes(const struct buffer *buffer);

/* Leaves it empty and usable. */
void buffer_free(struct buffer *buffer);

#endif
