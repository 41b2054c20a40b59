#include "cli/runner/retrace.h"

#include <stdlib.h>
#include <string.h>

struct retrace_piece {
    struct bytes key;
    size_t unrepeated; /* it may have been written many times */
};

static int by_bytes(const void *one, const void *other)
{
    const struct bytes *a = one, *b = other;
    const int order = memcmp(a->data, b->data, a->size < b->size ? a->size : b->size);
    return order != 0 ? order : (a->size > b->size) - (a->size < b->size);
}

/* With its line break, if it has one. */
static struct bytes take_line(struct bytes *text)
{
    const char *end = memchr(text->data, '\n', text->size);
    const struct bytes line = {text->data, end ? (size_t)(end - text->data) + 1 : text->size};
    *text = (struct bytes){text->data + line.size, text->size - line.size};
    return line;
}

static bool is_whole(struct bytes line)
{
    return line.size > 0 && line.data[line.size - 1] == '\n';
}

void retrace_keep(struct retrace *retrace, struct bytes_list keys, bool is_all)
{
    if (keys.count > 0)
        qsort(keys.at, keys.count, sizeof *keys.at, by_bytes);
    for (size_t i = 0; i < keys.count; i++) {
        if (i == 0 || !bytes_equal(keys.at[i], keys.at[i - 1]))
            ARENA_PUSH(&retrace->arena, &retrace->kept)->key = keys.at[i];
        retrace->kept.at[retrace->kept.count - 1].unrepeated++;
    }
    retrace->unrepeated = keys.count + (retrace->open_line.size > 0) + !is_all;
}

void retrace_keep_text(struct retrace *retrace, struct bytes text, bool is_all)
{
    struct bytes_list lines = {0};
    while (text.size > 0) {
        const struct bytes line = take_line(&text);
        *(is_whole(line) ? ARENA_PUSH(&retrace->arena, &lines) : &retrace->open_line) = line;
    }
    retrace_keep(retrace, lines, is_all);
}

/* The first piece that is still to be repeated and starts so, or NULL. */
static struct retrace_piece *find(const struct retrace *retrace, struct bytes start)
{
    struct retrace_piece *kept = retrace->kept.at;
    size_t low = 0;
    for (size_t high = retrace->kept.count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (by_bytes(&kept[middle].key, &start) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < retrace->kept.count && bytes_start_with(kept[low].key, start); low++) {
        if (kept[low].unrepeated > 0)
            return &kept[low];
    }
    return NULL;
}

static void pour(struct buffer *from, struct buffer *to)
{
    buffer_add(to, buffer_bytes(from));
    from->size = 0;
}

static void count_repeat(struct retrace *retrace)
{
    if (--retrace->unrepeated > 0)
        return;
    pour(&retrace->aside, &retrace->fresh);
    pour(&retrace->held, &retrace->fresh);
}

static bool takes_as_repeat(struct retrace *retrace, struct bytes key)
{
    struct retrace_piece *piece = find(retrace, key);
    if (!piece || piece->key.size != key.size)
        return false;
    piece->unrepeated--;
    count_repeat(retrace);
    return true;
}

static bool holds_back(const struct retrace *retrace)
{
    return !retrace->is_past && retrace->unrepeated > 0;
}

bool retrace_is_holding(const struct retrace *retrace)
{
    return holds_back(retrace) && retrace->held.size + retrace->line.size > 0;
}

void retrace_add(struct retrace *retrace, struct bytes key, struct bytes piece)
{
    if (!takes_as_repeat(retrace, key))
        buffer_add(holds_back(retrace) ? &retrace->held : &retrace->fresh, piece);
}

static void drop_from_line(struct retrace *retrace, size_t size)
{
    struct buffer *line = &retrace->line;
    line->size -= size;
    memmove(line->data, line->data + size, line->size);
    retrace->line_passed -= size < retrace->line_passed ? size : retrace->line_passed;
}

static bool may_become_a_repeat(const struct retrace *retrace, struct bytes line)
{
    return !is_whole(line) && (find(retrace, line) || (line.size < retrace->open_line.size &&
                                                       bytes_start_with(retrace->open_line, line)));
}

/* Any line may start as the open one does, so a longer one counts only where that is due. */
static bool repeats_open_line(const struct retrace *retrace, struct bytes line)
{
    return retrace->open_line.size > 0 && bytes_start_with(line, retrace->open_line) &&
           (line.size == retrace->open_line.size || retrace->unrepeated == 1 || retrace->is_past);
}

/* Decides the start of the line. False if that needs more of it. */
static bool decide_some(struct retrace *retrace, bool is_final)
{
    const struct bytes line = buffer_bytes(&retrace->line);
    if (!is_final && may_become_a_repeat(retrace, line))
        return false;
    if (takes_as_repeat(retrace, line)) {
        drop_from_line(retrace, line.size);
    } else if (repeats_open_line(retrace, line)) {
        drop_from_line(retrace, retrace->open_line.size);
        retrace->open_line.size = 0;
        count_repeat(retrace);
    } else if (retrace->line_passed > 0 && retrace->unrepeated > 0) {
        buffer_add(&retrace->aside, (struct bytes){line.data, retrace->line_passed});
        drop_from_line(retrace, retrace->line_passed);
        /* This was its other wording, and no later text is to lose its start to it. */
        if (retrace->is_past)
            retrace->open_line.size = 0;
    } else if (holds_back(retrace) && !is_whole(line)) {
        return false;
    } else {
        buffer_add(holds_back(retrace) ? &retrace->held : &retrace->fresh, line);
        retrace->in_fresh_line = !is_whole(line);
        drop_from_line(retrace, line.size);
    }
    return true;
}

static void decide(struct retrace *retrace, bool is_final)
{
    while (retrace->line.size > 0 && decide_some(retrace, is_final))
        continue;
}

void retrace_add_text(struct retrace *retrace, struct bytes text)
{
    while (text.size > 0 && retrace->unrepeated > 0) {
        const struct bytes part = take_line(&text);
        if (retrace->in_fresh_line) {
            buffer_add(&retrace->fresh, part);
            retrace->in_fresh_line = !is_whole(part);
        } else {
            buffer_add(&retrace->line, part);
            decide(retrace, false);
        }
    }
    buffer_add(&retrace->fresh, text);
}

void retrace_pass(struct retrace *retrace, bool is_last)
{
    if (retrace->is_past)
        return;
    pour(&retrace->held, &retrace->aside);
    retrace->line_passed = retrace->line.size;
    retrace->is_past = is_last;
    decide(retrace, false);
}

void retrace_leave(struct retrace *retrace, bool is_final)
{
    retrace->is_past = true;
    pour(&retrace->held, &retrace->fresh);
    decide(retrace, is_final);
}

void retrace_free(struct retrace *retrace)
{
    buffer_free(&retrace->fresh);
    buffer_free(&retrace->held);
    buffer_free(&retrace->aside);
    buffer_free(&retrace->line);
    arena_free(&retrace->arena);
}
