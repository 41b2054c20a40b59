#include "promises/model/story.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/buffer.h"
#include "support/scratch.h"

static struct buffer story;
static uint64_t story_seed;

void story_begin(uint64_t seed)
{
    story_seed = seed;
    buffer_free(&story);
}

void story_tell(const char *format, ...)
{
    char line[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    buffer_add_text(&story, line);
}

void story_end(void)
{
    buffer_free(&story);
}

void story_fail(struct unit_place place, const char *what)
{
    unit_fail(place, "%s\n\nThis does not hold: %s\nRun it again with MODEL_SEED=%" PRIu64,
              buffer_bytes(&story).data, what, story_seed);
}

void story_compare(struct unit_place place, const char *what, int64_t server, int64_t model)
{
    if (server != model)
        story_fail(place, scratch_text("%s is %" PRId64 ", and in the model %" PRId64, what, server,
                                       model));
}
