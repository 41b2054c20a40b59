#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

enum {
    SMALLEST_CAPACITY = 512
};

static void reserve(struct buffer *buffer, size_t more)
{
    const size_t needed = buffer->size + more + 1;
    if (needed <= buffer->capacity)
        return;
    const size_t doubled = buffer->capacity > 0 ? buffer->capacity * 2 : SMALLEST_CAPACITY;
    buffer->capacity = needed > doubled ? needed : doubled;
    buffer->data = memory_checked(realloc(buffer->data, buffer->capacity));
}

void buffer_add(struct buffer *buffer, struct bytes more)
{
    reserve(buffer, more.size);
    if (more.size > 0)
        memcpy(buffer->data + buffer->size, more.data, more.size);
    buffer->size += more.size;
    buffer->data[buffer->size] = '\0';
}

void buffer_add_text(struct buffer *buffer, const char *text)
{
    buffer_add(buffer, bytes_of(text));
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    for (size_t length = 0;;) {
        reserve(buffer, length);
        const size_t room = buffer->capacity - buffer->size;
        va_list arguments;
        va_start(arguments, format);
        length = (size_t)vsnprintf(buffer->data + buffer->size, room, format, arguments);
        va_end(arguments);
        if (length < room) {
            buffer->size += length;
            return;
        }
    }
}

struct bytes buffer_bytes(const struct buffer *buffer)
{
    return (struct bytes){buffer->data ? buffer->data : "", buffer->size};
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}
