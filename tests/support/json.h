/* JSON as text. In every format here, write ' for ": the arguments are left as they are.
 *
 * A path is keys and indexes between dots, such as "messages.0.id". "" is the whole document. */
#ifndef RESTANTE_SUPPORT_JSON_H
#define RESTANTE_SUPPORT_JSON_H

#include "support/scratch.h"
#include "support/unit.h"

const char *json_format(const char *format, ...) SCRATCH_FORMAT(1);
const char *json_vformat(const char *format, va_list arguments)
    __attribute__((format(printf, 1, 0)));

/* The exact text of the value at `path`, or NULL if there is none or the document is not JSON. */
const char *json_at(const char *document, const char *path);

/* These fail the test if the value is missing or of another type. */
const char *json_text(const char *document, const char *path);
int64_t json_int(const char *document, const char *path);

struct json_items {
    const char **at;
    size_t count;
};

/* The elements of an array, each as a document of its own. */
struct json_items json_items(const char *document, const char *path);

/* The value at `field` in each element of an array, with spaces between and strings unquoted. */
const char *json_column(const char *document, const char *path, const char *field);

/* An object matches if it has the members of the pattern, whatever else it has; a null there also
 * matches a missing member. An array matches element by element. A number must be spelt alike. */
bool json_matches(const char *document, const char *pattern);

#define assert_json(document, ...) json_check(UNIT_HERE, document, json_format(__VA_ARGS__))

void json_check(struct unit_place place, const char *document, const char *pattern);

#endif
