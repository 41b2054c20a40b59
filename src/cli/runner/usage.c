#include "cli/runner/usage.h"

#include <math.h>
#include <stdlib.h>

#include "base/bounds.h"
#include "base/json_scan.h"
#include "cli/compose.h"

struct bytes usage_add(struct arena *arena, struct bytes sums, struct bytes more)
{
    struct arena scratch = {0};
    json_object *all = json_out_object();
    compose_members(&scratch, all, sums);
    bool is_valid = true;
    for (struct bytes key, value; json_scan_member(&more, &key, &value);) {
        const char *name = json_scan_text(&scratch, key, NULL).data;
        json_object *earlier = json_object_object_get(all, name);
        const double sum = strtod(value.data, NULL) +
                           (earlier ? strtod(json_object_to_json_string(earlier), NULL) : 0);
        is_valid = is_valid && isfinite(sum);
        json_object_object_del(all, name);
        json_out_raw(all, name, bytes_of(arena_printf(&scratch, "%.15g", sum)));
    }
    is_valid = is_valid && json_object_object_length(all) <= BOUNDS_USAGE_NUMBERS;
    const struct bytes json = compose_json(arena, all);
    arena_free(&scratch);
    return is_valid ? json : (struct bytes){0};
}
