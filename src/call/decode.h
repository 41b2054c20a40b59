/* Fills an operation's request from JSON, and from the texts of a path or a query. The request
 * points into the JSON text, and into the arena. Each step returns false at the first fault. */
#ifndef RESTANTE_CALL_DECODE_H
#define RESTANTE_CALL_DECODE_H

#include "base/arena.h"
#include "base/refusal.h"
#include "base/result.h"
#include "call/field.h"

struct decoding {
    struct arena *arena;
    const struct field *fields;
    void *target;
    uint64_t seen, given; /* a bit for each field: it was named; it was not null */

    int64_t wait;
    const char *workspace;

    enum result result;
    struct refusal refusal;
};

/* `target` is zeroed, and gets the defaults. */
struct decoding decode_begin(struct arena *arena, const struct field *fields, void *target);

bool decode_text(struct decoding *decoding, struct bytes name, struct bytes value);

/* A whole request body, and an object that json_scan() has passed. */
bool decode_document(struct decoding *decoding, struct bytes document);
bool decode_object(struct decoding *decoding, struct bytes object);

/* Checks that nothing required is missing. */
bool decode_end(struct decoding *decoding);

/* Names the field of the fault that has just been noted. Returns false. */
bool decode_blame(struct decoding *decoding, const char *field);

bool decode_fail(struct decoding *decoding, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
