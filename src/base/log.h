/* One line for each event, on stderr. Never pass a payload, an error text or a token. */
#ifndef RESTANTE_BASE_LOG_H
#define RESTANTE_BASE_LOG_H

#define LOG_FORMAT __attribute__((format(printf, 1, 2)))

/* Names the process in its lines. `name` must outlive it. */
void log_open(const char *name);

void log_info(const char *format, ...) LOG_FORMAT;

/* Something is degraded and will mend itself. */
void log_warning(const char *format, ...) LOG_FORMAT;

/* The environment is broken, and requests fail because of it. */
void log_error(const char *format, ...) LOG_FORMAT;

/* Restante itself is wrong. Aborts. */
_Noreturn void log_bug(const char *format, ...) LOG_FORMAT;

#endif
