/* Allocation that never returns NULL. Out of memory, a process aborts and is respawned. */
#ifndef RESTANTE_BASE_MEMORY_H
#define RESTANTE_BASE_MEMORY_H

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* The struct of `type` whose `member` is at `pointer`. */
#define CONTAINER_OF(pointer, type, member) \
    ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

/* Passes on what another library allocated, or aborts if it is NULL. */
void *memory_checked(void *allocated) __attribute__((returns_nonnull));

/* Zeroed. The caller frees it. */
void *memory_new(size_t size) __attribute__((returns_nonnull));

#endif
