#include "support/stack_log.h"

#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "support/scratch.h"

enum {
    MOST_LINES_SHOWN = 20
};

static const char *const never_allowed[] = {"Sanitizer", ": runtime error: "};

/* Tests kill with signals 9 and 15. The ones here are a crash. A process that has to be killed
 * at the end has hung, and has also escaped the check for leaks. */
static const char *const unexpected[] = {
    "] error: ",
    "] bug: ",
    "[emerg]",
    "[alert]",
    "killed by signal 4;",
    "killed by signal 6;",
    "killed by signal 7;",
    "killed by signal 8;",
    "killed by signal 11;",
    "exited with status 1;",
    "did not stop in time",
};

static bool holds_any(const char *line, const char *const *parts, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (strstr(line, parts[i]))
            return true;
    }
    return false;
}

static bool is_fault(const struct stack_log *log, const char *line)
{
    if (holds_any(line, never_allowed, COUNT_OF(never_allowed)))
        return true;
    return holds_any(line, unexpected, COUNT_OF(unexpected)) &&
           !holds_any(line, log->allowed.at, log->allowed.count) &&
           !strstr(line, "exited on signal 9");
}

bool stack_log_review(struct stack_log *log, const char *text)
{
    size_t faults = 0, shown = 0;
    for (const char *start = text + log->reviewed, *end; (end = strchr(start, '\n'));
         start = end + 1) {
        const char *line = scratch_copy((struct bytes){start, (size_t)(end - start)});
        const bool fault = is_fault(log, line);
        if (fault && faults++ == 0)
            shown = 0;
        if (!strstr(line, "] info: ") && shown++ < (faults ? 3 : 1) * MOST_LINES_SHOWN)
            fprintf(stderr, "%s %s\n", fault ? "UNEXPECTED:" : "logged:", line);
        log->reviewed = (size_t)(end + 1 - text);
    }
    log->allowed = (struct name_list){0};
    return faults == 0;
}
