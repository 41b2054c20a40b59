/* A view of bytes that someone else owns. It may hold NUL, so users' text travels in it. */
#ifndef RESTANTE_BASE_BYTES_H
#define RESTANTE_BASE_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct bytes {
    const char *data; /* NULL means absent, which is not the same as empty */
    size_t size;
};

struct bytes_list {
    struct bytes *at;
    size_t count;
};

/* NULL gives the absent value. */
struct bytes bytes_of(const char *text);

bool bytes_equal(struct bytes a, struct bytes b);
bool bytes_start_with(struct bytes text, struct bytes start);

/* FNV-1a, of 32 bits, which any client can work out. Anyone can make two texts that share one. */
uint32_t bytes_hash(struct bytes text);

/* Without the ASCII white space at both ends. */
struct bytes bytes_trim(struct bytes text);

/* Whether `typed` is `word`, apart from ASCII letter case and white space at its ends. */
bool bytes_mean(struct bytes typed, struct bytes word);

/* At most `limit` bytes of UTF-8 text, cut between characters. */
struct bytes bytes_cut(struct bytes text, size_t limit);

/* Takes from `rest` what comes before `separator`. After the last piece `rest` is absent. */
struct bytes bytes_split(struct bytes *rest, char separator);

/* The length of the well-formed UTF-8 character that `text` starts with, or 0. */
size_t bytes_utf8_length(struct bytes text);

bool bytes_are_utf8(struct bytes text);

#endif
