/* What a command prints on stdout: the API's JSON with --json, and otherwise text for a person, in
 * which nothing that a user wrote can act on a terminal. */
#ifndef RESTANTE_CLI_OUTPUT_H
#define RESTANTE_CLI_OUTPUT_H

#include "base/buffer.h"
#include "cli/invocation.h"

bool output_is_json(const struct invocation *call);

/* Writes `text` at once and frees it. False, with a note, if it cannot. */
bool output_write(struct buffer *text);

/* Appends a document and a line break. It changes only on its way to a terminal, or to keep it to
 * `one_line`, and then keeps its value. */
void output_add_json(struct buffer *out, struct bytes json, bool one_line);

/* A string's text, or the JSON of anything else. It is not yet escaped. */
struct bytes output_text_of(struct arena *arena, struct bytes json);

/* Appends a line for a program, which needs the text as it is. Only a terminal gets it escaped. */
void output_add_for_program(struct buffer *out, struct bytes text);

/* Appends a value to a line: a string's text, an array's elements, or "-" for nothing. */
void output_add_value(struct buffer *out, struct bytes json);

/* Appends an object of numbers as NAME=NUMBER NAME=NUMBER. */
void output_add_usage(struct buffer *out, struct bytes usage);

/* Appends milliseconds since the epoch as a local time. */
void output_add_time(struct buffer *out, int64_t time);

/* Appends an object, a member to a line, with what users wrote indented below. */
void output_add_record(struct buffer *out, struct bytes object);

/* Each of these prints `json` with --json, and exits if it cannot write. */

/* Otherwise one line. */
void output_line(const struct invocation *call, struct bytes json, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Otherwise a record. */
void output_record(const struct invocation *call, struct bytes json);

/* Otherwise only its member `name`, if it has one: a string as its text, the rest as JSON. */
void output_member(const struct invocation *call, struct bytes json, const char *name);

/* For a reply with no body. The JSON is {`key`: `name`, `done`: true}. */
void output_done(struct invocation *call, const char *key, const char *name, const char *done);

/* Writes and frees `text`, or exits. */
void output_finish(struct buffer *text);

#endif
