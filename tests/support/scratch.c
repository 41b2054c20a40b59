#include "support/scratch.h"

#include <pthread.h>
#include <string.h>

static struct arena arena;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void *scratch_new(size_t size)
{
    pthread_mutex_lock(&lock);
    void *memory = arena_new(&arena, size);
    pthread_mutex_unlock(&lock);
    return memory;
}

const char *scratch_copy(struct bytes source)
{
    char *copy = scratch_new(source.size + 1);
    return source.size > 0 ? memcpy(copy, source.data, source.size) : copy;
}

const char *scratch_vtext(const char *format, va_list arguments)
{
    pthread_mutex_lock(&lock);
    const char *text = arena_vprintf(&arena, format, arguments);
    pthread_mutex_unlock(&lock);
    return text;
}

const char *scratch_text(const char *format, ...)
{
    SCRATCH_FORMATTED(text, scratch_vtext, format);
    return text;
}

const char *scratch_repeat(const char *piece, size_t times)
{
    const struct bytes unit = bytes_of(piece);
    char *text = scratch_new(unit.size * times + 1);
    for (size_t i = 0; i < times; i++)
        memcpy(text + i * unit.size, unit.data, unit.size);
    return text;
}

void scratch_reset(void)
{
    pthread_mutex_lock(&lock);
    arena_free(&arena);
    pthread_mutex_unlock(&lock);
}
