/* What the workers of a pool hold, summed over all of them. */
#ifndef RESTANTE_SUPPORT_FOOTPRINT_H
#define RESTANTE_SUPPORT_FOOTPRINT_H

#include "support/stack.h"

#define FOOTPRINT_MEBIBYTE (INT64_C(1) << 20)

/* AddressSanitizer holds back freed memory, and reserves terabytes of address space. */
#ifdef __SANITIZE_ADDRESS__
#define FOOTPRINT_TELLS_MEMORY false
#else
#define FOOTPRINT_TELLS_MEMORY true
#endif

struct footprint {
    int64_t heap; /* resident anonymous bytes */
    int64_t descriptors;
    int64_t cpu; /* milliseconds */
};

struct footprint footprint_of_workers(const struct stack *stack);

/* Lets each worker map only `room` more bytes. One that needs more aborts, which fails the test. */
void footprint_cap_workers(const struct stack *stack, int64_t room);

#endif
