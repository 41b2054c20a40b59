/* What the libFuzzer targets share. */
#ifndef RESTANTE_FUZZ_FUZZ_H
#define RESTANTE_FUZZ_FUZZ_H

#include <stddef.h>
#include <stdint.h>

#include "base/log.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Aborts, which makes libFuzzer save the input. */
#define FUZZ_REQUIRE(condition) \
    ((condition) ? (void)0 : log_bug("%s:%d: %s does not hold", __FILE__, __LINE__, #condition))

#endif
