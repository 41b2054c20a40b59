/* Records a few replies of each kind in $RESTANTE_BUILD/tests/replies/PROGRAM, a JSON line each,
 * for tests/api/openapi/replies.mjs to validate. */
#ifndef RESTANTE_SUPPORT_REPLY_LOG_H
#define RESTANTE_SUPPORT_REPLY_LOG_H

#include "support/http.h"

void reply_log_add(const char *method, const char *path, struct reply reply);

#endif
