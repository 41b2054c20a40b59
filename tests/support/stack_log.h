/* Decides whether what a stack logged fails a test. */
#ifndef RESTANTE_SUPPORT_STACK_LOG_H
#define RESTANTE_SUPPORT_STACK_LOG_H

#include "base/name.h"

struct stack_log {
    size_t reviewed; /* bytes */
    struct name_list allowed;
};

/* Looks at the whole lines of `text` that are new, prints those of interest, and forgets what was
 * allowed. False if one of them was unexpected. */
bool stack_log_review(struct stack_log *log, const char *text);

#endif
