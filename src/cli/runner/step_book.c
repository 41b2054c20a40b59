#include "cli/runner/step_book.h"

#include <inttypes.h>
#include <search.h>
#include <sodium.h>
#include <string.h>

#include "base/memory.h"
#include "cli/compose.h"
#include "client/pluck.h"

static int by_name(const void *one, const void *other)
{
    const struct step_book_entry *a = one, *b = other;
    return strcmp(a->name, b->name);
}

struct step_book_entry *step_book_entry(struct step_book *book, const char *name)
{
    struct step_book_entry **found =
        tfind(&(struct step_book_entry){.name = name}, &book->entries, by_name);
    if (found)
        return *found;
    struct step_book_entry *entry = arena_new(&book->arena, sizeof *entry);
    entry->name = arena_copy(&book->arena, bytes_of(name)).data;
    entry->whole = entry;
    memory_checked(tsearch(entry, &book->entries, by_name));
    return entry;
}

void step_book_add_recorded(struct step_book *book, struct bytes step)
{
    const char *name = pluck_text(&book->arena, step, "name");
    struct step_book_entry *entry = name ? step_book_entry(book, name) : NULL;
    if (!entry || entry->is_recorded)
        return;
    const struct bytes result = json_scan_find(step, "result");
    entry->is_recorded = true;
    entry->result = result.data ? arena_copy(&book->arena, result) : result;
    book->unreached++;
    for (const char *slash = name; (slash = strchr(slash, '/')); slash++) {
        const struct bytes outer = {name, (size_t)(slash - name)};
        step_book_entry(book, arena_copy(&book->arena, outer).data)->has_recorded_part = true;
    }
}

struct step_book_entry *step_book_use(struct step_book *book, struct step_book_entry *named)
{
    struct step_book_entry *entry = named;
    while (entry->state != STEP_BOOK_UNUSED)
        entry = step_book_entry(
            book, arena_printf(&book->arena, "%s#%" PRId64, named->name, ++named->uses + 1));
    entry->state = STEP_BOOK_OVER;
    book->unreached -= entry->is_recorded;
    named->latest = entry;
    return entry;
}

const char *step_book_key(struct arena *arena, struct bytes turn, const char *name)
{
    uint64_t hash = UINT64_C(0xCBF29CE484222325); /* FNV-1a */
    for (; *name; name++)
        hash = (hash ^ (uint8_t)*name) * UINT64_C(0x100000001B3);
    return arena_printf(arena, "%s-%" PRId64 "-%016" PRIx64, pluck_text(arena, turn, "id"),
                        pluck_int(turn, "createdAt"), hash);
}

struct bytes step_book_result_of(struct arena *arena, struct bytes printed)
{
    if (bytes_are_utf8(printed))
        return compose_string(arena, printed);
    const size_t size = sodium_base64_encoded_len(printed.size, sodium_base64_VARIANT_ORIGINAL);
    const char *text =
        sodium_bin2base64(arena_new(arena, size), size, (const uint8_t *)printed.data, printed.size,
                          sodium_base64_VARIANT_ORIGINAL);
    return bytes_of(arena_printf(arena, "{\"base64\":\"%s\"}", text));
}

struct bytes step_book_printed(struct arena *arena, struct bytes result)
{
    if (!result.data)
        return bytes_of("");
    if (json_scan_kind(result) == JSON_SCAN_STRING)
        return json_scan_text(arena, result, NULL);
    const struct bytes text = bytes_of(pluck_text(arena, result, "base64"));
    char *printed = arena_new(arena, text.size + 1);
    size_t size;
    if (text.data && sodium_base642bin((uint8_t *)printed, text.size, text.data, text.size, NULL,
                                       &size, NULL, sodium_base64_VARIANT_ORIGINAL) == 0)
        return (struct bytes){printed, size};
    return bytes_of(arena_printf(arena, "%.*s\n", (int)result.size, result.data));
}

static void leave_to_arena(void *entry)
{
    (void)entry;
}

void step_book_free(struct step_book *book)
{
    tdestroy(book->entries, leave_to_arena);
    arena_free(&book->arena);
}
