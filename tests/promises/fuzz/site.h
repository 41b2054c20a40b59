/* A store with a bit of everything, for running what a fuzzer's input was decoded to. */
#ifndef RESTANTE_FUZZ_SITE_H
#define RESTANTE_FUZZ_SITE_H

#include "call/decode.h"
#include "call/operation.h"

/* In place of a receipt that stands, which no fuzzer would guess. */
#define SITE_RECEIPT "RECEIPT"
/* In place of the id of a suspended turn that has output. */
#define SITE_TURN "TURN"
/* In place of the id of an A2A task that requires input. */
#define SITE_TASK "TASKID"
/* In place of the id of a turn that has steps and transcript items, and waits for a child. */
#define SITE_PARENT "PARENT"

/* A copy of `text`, followed by a NUL, with the first of each of those filled in. */
struct bytes site_fill_in(struct arena *arena, struct bytes text);

/* Takes from `rest` the text before the next |. NULL if it is empty, as a FastCGI parameter is. */
const char *site_next_text(struct arena *arena, struct bytes *rest);

/* Runs a decoded request as an agent and as a client, requires a sound transaction and a reply in
 * valid JSON, and undoes it. The client must be shown nothing that is not for it. */
void site_run(const struct operation *operation, const struct decoding *decoding);

/* For an operation whose reply has an encoding of its own, which may echo anything. */
typedef void site_show(struct shape *out, const void *reply);
void site_run_shown_by(site_show *show, const struct operation *operation,
                       const struct decoding *decoding);

/* Frees `reply`. */
void site_require_json(struct buffer *reply);

#endif
