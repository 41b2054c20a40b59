/* Pieces of requests. */
#ifndef RESTANTE_CLI_COMPOSE_H
#define RESTANTE_CLI_COMPOSE_H

#include "base/json_out.h"
#include "cli/invocation.h"

/* The text of `value`, which is freed. Absent if it is NULL. */
struct bytes compose_json(struct arena *arena, json_object *value);

/* UTF-8 text as a JSON string. */
struct bytes compose_string(struct arena *arena, struct bytes text);

/* Appends any bytes as text. Each that is not UTF-8 becomes U+FFFD, since JSON cannot carry it. */
void compose_add_utf8(struct buffer *out, struct bytes text);

/* For text of which more is to come: without the start of a character at its end. */
struct bytes compose_without_cut_character(struct bytes text);

/* Adds the members of the JSON `object`, which may be absent. `arena` must outlive `body`. */
void compose_members(struct arena *arena, json_object *body, struct bytes object);

const char *compose_seconds_text(struct arena *arena, int64_t duration);
void compose_seconds(json_object *body, const char *key, int64_t duration);

/* Adds the option's integer, or its time in seconds, if it was given. */
void compose_option(json_object *body, const char *key, const struct invocation *call,
                    const char *option);

/* `path` with one more query parameter, or as it is if `value` is NULL. */
const char *compose_query(struct arena *arena, const char *path, const char *name,
                          const char *value);

#endif
