#include "base/bytes.h"

#include <ctype.h>
#include <stdint.h>
#include <string.h>

struct bytes bytes_of(const char *text)
{
    return (struct bytes){text, text ? strlen(text) : 0};
}

bool bytes_equal(struct bytes a, struct bytes b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

bool bytes_start_with(struct bytes text, struct bytes start)
{
    return text.size >= start.size && bytes_equal((struct bytes){text.data, start.size}, start);
}

uint32_t bytes_hash(struct bytes text)
{
    uint32_t hash = 0x811C9DC5;
    for (size_t i = 0; i < text.size; i++)
        hash = (hash ^ (uint8_t)text.data[i]) * 0x01000193;
    return hash;
}

struct bytes bytes_trim(struct bytes text)
{
    while (text.size > 0 && isspace((unsigned char)text.data[0])) {
        text.data++;
        text.size--;
    }
    while (text.size > 0 && isspace((unsigned char)text.data[text.size - 1]))
        text.size--;
    return text;
}

bool bytes_mean(struct bytes typed, struct bytes word)
{
    typed = bytes_trim(typed);
    return typed.size == word.size &&
           (word.size == 0 || strncasecmp(typed.data, word.data, word.size) == 0);
}

static bool is_continuation(char byte)
{
    return ((uint8_t)byte & 0xC0) == 0x80;
}

struct bytes bytes_cut(struct bytes text, size_t limit)
{
    if (text.size <= limit)
        return text;
    while (limit > 0 && is_continuation(text.data[limit]))
        limit--;
    return (struct bytes){text.data, limit};
}

struct bytes bytes_split(struct bytes *rest, char separator)
{
    struct bytes piece = *rest;
    const char *found = piece.size > 0 ? memchr(piece.data, separator, piece.size) : NULL;
    if (!found) {
        *rest = (struct bytes){0};
        return piece;
    }
    piece.size = (size_t)(found - piece.data);
    *rest = (struct bytes){found + 1, rest->size - piece.size - 1};
    return piece;
}

size_t bytes_utf8_length(struct bytes text)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};

    const uint8_t lead = text.size > 0 ? (uint8_t)text.data[0] : 0xFF;
    if (lead < 0x80)
        return 1;
    const size_t length = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
    if (lead < 0xC0 || lead > 0xF4 || text.size < length)
        return 0;
    uint32_t point = lead & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if (!is_continuation(text.data[i]))
            return 0;
        point = point << 6 | ((uint8_t)text.data[i] & 0x3F);
    }
    const bool surrogate = point >= 0xD800 && point <= 0xDFFF;
    return point < smallest[length] || point > 0x10FFFF || surrogate ? 0 : length;
}

bool bytes_are_utf8(struct bytes text)
{
    for (size_t length; (length = bytes_utf8_length(text)) > 0; text.size -= length)
        text.data += length;
    return text.size == 0;
}
