/* The ids that users see, and randomness. An id is a prefix and a number that is never reused. */
#ifndef RESTANTE_BASE_ID_H
#define RESTANTE_BASE_ID_H

#include <stdbool.h>
#include <stdint.h>

#include "base/bytes.h"

enum id_kind {
    ID_MESSAGE,
    ID_TURN,
    ID_DEAD_LETTER,
    ID_TOKEN,
    ID_STEP,  /* numbered within its turn */
    ID_ENTRY, /* of a transcript */
};

/* Returned by value, so that `id_format(...).text` can be an argument. */
struct id_text {
    char text[48];
};

/* Names one delivery of one item. */
struct id_receipt {
    int64_t item;
    int64_t nonce;
};

struct id_text id_format(enum id_kind kind, int64_t number);

/* 0, which nothing has, if `text` is not an id of that kind. */
int64_t id_parse(enum id_kind kind, const char *text);

struct id_text id_format_receipt(struct id_receipt receipt);

/* Zeroed if `text` is not a receipt. */
struct id_receipt id_parse_receipt(const char *text);

/* Call once in a process, before anything here or in libsodium is used. */
void id_init(void);

/* For a table in memory. It has a secret key, so that no one can choose texts that collide. */
uint64_t id_hash(struct bytes text);

/* Unguessable and above zero. */
int64_t id_random(void);

/* `prefix`, of at most 8 bytes, and 32 unguessable hexadecimal digits. */
struct id_text id_random_text(const char *prefix);

#endif
