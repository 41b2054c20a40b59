/* Reads the members of a scanned reply. The object may be absent, and null counts as absent. */
#ifndef RESTANTE_CLIENT_PLUCK_H
#define RESTANTE_CLIENT_PLUCK_H

#include <stdint.h>

#include "base/json_scan.h"

/* NULL unless it is a string. For names and ids: users' text may hold NUL. */
const char *pluck_text(struct arena *arena, struct bytes object, const char *name);

/* 0 unless it is a number. */
int64_t pluck_int(struct bytes object, const char *name);

/* Whether it is spelt exactly as `json`, such as `true` or `"dead"`. */
bool pluck_is(struct bytes object, const char *name, const char *json);

/* Ready for json_scan_element(): empty unless it is an array. */
struct bytes pluck_array(struct bytes object, const char *name);

#endif
