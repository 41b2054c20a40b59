/* Requests to a Restante server, over HTTPS that is always verified. A client serves one thread. */
#ifndef RESTANTE_CLIENT_CLIENT_H
#define RESTANTE_CLIENT_CLIENT_H

#include "client/backoff.h"
#include "client/request.h"

struct client;

struct client *client_open(const struct client_config *config);
void client_close(struct client *client);

/* While `fd` is readable, pauses end at once, and so does a request whose reply has not begun.
 * -1, as at first, for none. */
void client_interrupt_on(struct client *client, int fd);

/* One try, and another if the token is refused and its file has a new one. The reply's text is in
 * `arena`. */
struct client_reply client_try(struct client *client, struct arena *arena,
                               const struct client_request *request);

/* Sleeps until it is time for another try. False at once if the reply is not transient or patience
 * has run out, and false if interrupted. */
bool client_pause(struct client *client, struct backoff *backoff, const struct client_reply *reply);

/* Tries, and goes on trying for `patience` after the first failure. */
struct client_reply client_call(struct client *client, struct arena *arena,
                                const struct client_request *request, int64_t patience);

/* If `reply` refuses the token, reads its file again. True if that holds another. */
bool client_renew_token(struct client *client, const struct client_reply *reply);

/* As a token and a URL must be. */
bool client_is_one_word(struct bytes text);

/* `text` as one part of a path, or as the value of a query parameter. */
const char *client_escape(struct arena *arena, const char *text);

/* A transfer on a new connection to the client's server, for a stream. */
struct transfer *client_new_transfer(struct client *client);

#endif
