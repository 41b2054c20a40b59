#include "store/location.h"

#include "base/settings.h"
#include "store/postgresql/postgresql.h"
#include "store/postgresql/url.h"
#include "store/sqlite/sqlite.h"

const char *location_describe(const char *location, struct arena *arena)
{
    return settings_is_url(location) ? url_describe(location, arena) : location;
}

bool location_has_password(const char *location)
{
    return settings_is_url(location) && url_has_password(location);
}

static const char *explain(const char *location, const char *problem, struct arena *arena)
{
    return problem ? arena_printf(arena, "cannot open the store %s: %s",
                                  location_describe(location, arena), problem)
                   : NULL;
}

const char *location_prepare(const char *location, struct arena *arena)
{
    return explain(
        location,
        (settings_is_url(location) ? postgresql_prepare : sqlite_prepare)(location, arena), arena);
}

struct store *location_open(const char *location, int64_t patience, struct arena *arena,
                            const char **problem)
{
    struct store *store = settings_is_url(location)
                              ? postgresql_open(location, patience, arena, problem)
                              : sqlite_open(location, arena, problem);
    *problem = explain(location, *problem, arena);
    return store;
}
