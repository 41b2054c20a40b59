/* A strict JSON scanner that finds values without changing them.
 *
 * json-c cannot do this job. Even in strict mode it accepts NaN, -01, raw line breaks in strings
 * and overlong UTF-8; it rewrites large numbers and -0; and it turns some valid surrogate pairs
 * into U+FFFD, which would make two idempotency keys one. */
#ifndef RESTANTE_BASE_JSON_SCAN_H
#define RESTANTE_BASE_JSON_SCAN_H

#include "base/arena.h"

enum json_scan_kind {
    JSON_SCAN_NULL,
    JSON_SCAN_BOOLEAN,
    JSON_SCAN_NUMBER,
    JSON_SCAN_STRING,
    JSON_SCAN_ARRAY,
    JSON_SCAN_OBJECT,
};

struct json_scan_fault {
    size_t offset;
    const char *reason;
};

/* Checks a whole document, and gives its value without a leading BOM or the white space around
 * it. Nesting may pass BOUNDS_NESTING by a few levels, for the envelope around a payload. */
bool json_scan(struct bytes document, struct bytes *value, struct json_scan_fault *fault);

/* The rest take only what json_scan() gave, or a part of it that they found themselves. */

enum json_scan_kind json_scan_kind(struct bytes value);

/* 0 for a scalar, 1 for a flat array or object. */
size_t json_scan_depth(struct bytes value);

/* Each call takes the next entry out of `rest`, which starts as the whole array or object.
 * A `key` is still quoted. */
bool json_scan_element(struct bytes *rest, struct bytes *value);
bool json_scan_member(struct bytes *rest, struct bytes *key, struct bytes *value);

/* The value of the first member whose key is spelt `name`. Absent if there is none, or if
 * `object` is absent or no object. */
struct bytes json_scan_find(struct bytes object, const char *name);

/* A string's text in UTF-8, followed by a NUL. Half a surrogate pair becomes U+FFFD and sets
 * `*lossy`, which may be NULL. */
struct bytes json_scan_text(struct arena *arena, struct bytes string, bool *lossy);

#endif
