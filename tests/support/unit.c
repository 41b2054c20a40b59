#include "support/unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void unit_fail(struct unit_place place, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    _fail(place.file, place.line);
    abort();
}

void unit_check_part(struct unit_place place, const char *text, const char *part, bool wanted)
{
    if (!text || (strstr(text, part) != NULL) != wanted)
        unit_fail(place, "expected %s\"%s\" in: %.2000s", wanted ? "" : "no ", part,
                  text ? text : "(nothing)");
}
