/* What a route does with a request that has been decoded. */
#ifndef RESTANTE_API_HANDLERS_H
#define RESTANTE_API_HANDLERS_H

#include "api/request.h"

/* rest.c: one JSON reply; with a cookie set or cleared; with an invite's URL; a streamed array */
void rest_plain(struct request *request);
void rest_sign_in(struct request *request);
void rest_sign_out(struct request *request);
void rest_invite(struct request *request);
void rest_dead_letters(struct request *request);

void channel_open(struct request *request);
void mcp_serve(struct request *request);

/* feed.c */
void feed_open_view(struct request *request);
void feed_open_live_tail(struct request *request);

/* probes.c; the last is nginx's auth_request */
void probes_healthz(struct request *request);
void probes_readyz(struct request *request);
void probes_metrics(struct request *request);
void probes_authorize(struct request *request);

#endif
