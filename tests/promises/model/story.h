/* What a run has done so far, which is printed with its seed if it fails. */
#ifndef RESTANTE_MODEL_STORY_H
#define RESTANTE_MODEL_STORY_H

#include <stdint.h>

#include "support/unit.h"

void story_begin(uint64_t seed);
void story_tell(const char *format, ...) __attribute__((format(printf, 1, 2)));
void story_end(void);

_Noreturn void story_fail(struct unit_place place, const char *what);
void story_compare(struct unit_place place, const char *what, int64_t server, int64_t model);

#define REQUIRE(condition) ((condition) ? (void)0 : story_fail(UNIT_HERE, #condition))
#define AGREE(server, model) story_compare(UNIT_HERE, #server, (int64_t)(server), (int64_t)(model))

#endif
