/* HTTP headers: those of a reply, and the two of a request that carry a token. */
#ifndef RESTANTE_HTTP_HEADERS_H
#define RESTANTE_HTTP_HEADERS_H

#include "http/exchange.h"

/* `extra` is NULL, or header lines that each end in CRLF and hold no text of a user's. A reply
 * is not to be cached, unless they have a Cache-Control. */

/* Puts a whole reply in the outbox. Without a `type` it has no body. */
void headers_reply(struct exchange *exchange, int status, const char *extra, const char *type,
                   struct bytes body);

/* Puts the headers of a 200 reply in the outbox. nginx passes on each part of its body at once. */
void headers_start_stream(struct exchange *exchange, const char *type);

/* These take a header's value, or NULL, and give absent bytes if it has no such part. */
struct bytes headers_bearer_token(const char *authorization);
struct bytes headers_cookie(const char *cookies, const char *name);

#endif
