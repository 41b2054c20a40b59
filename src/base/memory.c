#include "base/memory.h"

#include <stdlib.h>

#include "base/log.h"

void *memory_checked(void *allocated)
{
    if (!allocated)
        log_bug("out of memory");
    return allocated;
}

void *memory_new(size_t size)
{
    return memory_checked(calloc(1, size));
}
