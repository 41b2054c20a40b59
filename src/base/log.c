#include "base/log.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <syslog.h>
#include <time.h>
#include <unistd.h>

static const char *process_name = "restante";
static bool to_journal;

/* Children inherit JOURNAL_STREAM, so it counts only if it names the stderr that we have. */
static bool stderr_is_journal(void)
{
    const char *named = getenv("JOURNAL_STREAM");
    struct stat actual;
    if (!named || fstat(STDERR_FILENO, &actual) != 0)
        return false;
    char *rest;
    return strtoull(named, &rest, 10) == actual.st_dev && *rest == ':' &&
           strtoull(rest + 1, NULL, 10) == actual.st_ino;
}

void log_open(const char *name)
{
    process_name = name;
    to_journal = stderr_is_journal();
}

__attribute__((format(printf, 3, 0))) static void write_line(int priority, const char *level,
                                                             const char *format, va_list arguments)
{
    char text[1024];
    vsnprintf(text, sizeof text, format, arguments);
    for (char *c = text; *c; c++) {
        if (iscntrl((unsigned char)*c))
            *c = '?';
    }
    if (to_journal) {
        dprintf(STDERR_FILENO, "<%d>%s\n", priority, text);
        return;
    }
    const time_t now = time(NULL);
    struct tm utc;
    char stamp[sizeof "2000-01-01T00:00:00Z"];
    strftime(stamp, sizeof stamp, "%FT%TZ", gmtime_r(&now, &utc));
    dprintf(STDERR_FILENO, "%s %s[%d] %s: %s\n", stamp, process_name, getpid(), level, text);
}

#define WRITE_LINE(priority, level, format)             \
    do {                                                \
        va_list arguments;                              \
        va_start(arguments, format);                    \
        write_line(priority, level, format, arguments); \
        va_end(arguments);                              \
    } while (0)

void log_info(const char *format, ...)
{
    WRITE_LINE(LOG_INFO, "info", format);
}

void log_warning(const char *format, ...)
{
    WRITE_LINE(LOG_WARNING, "warning", format);
}

void log_error(const char *format, ...)
{
    WRITE_LINE(LOG_ERR, "error", format);
}

void log_bug(const char *format, ...)
{
    WRITE_LINE(LOG_CRIT, "bug", format);
    abort();
}
