#include "client/pluck.h"

#include <stdlib.h>

static struct bytes find(struct bytes object, const char *name, enum json_scan_kind kind)
{
    const struct bytes value = json_scan_find(object, name);
    return value.data && json_scan_kind(value) == kind ? value : (struct bytes){0};
}

const char *pluck_text(struct arena *arena, struct bytes object, const char *name)
{
    const struct bytes value = find(object, name, JSON_SCAN_STRING);
    return value.data ? json_scan_text(arena, value, NULL).data : NULL;
}

int64_t pluck_int(struct bytes object, const char *name)
{
    /* Inside an object, something that is no digit always follows the number. */
    const struct bytes value = find(object, name, JSON_SCAN_NUMBER);
    return value.data ? strtoll(value.data, NULL, 10) : 0;
}

bool pluck_is(struct bytes object, const char *name, const char *json)
{
    return bytes_equal(json_scan_find(object, name), bytes_of(json));
}

struct bytes pluck_array(struct bytes object, const char *name)
{
    const struct bytes value = find(object, name, JSON_SCAN_ARRAY);
    return value.data ? value : bytes_of("[]");
}
