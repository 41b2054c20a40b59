#include "ledger/memo.h"

#include <stdalign.h>

struct memo_entry {
    struct memo_entry *next;
    struct memo_key key;
    unsigned generation;
    alignas(max_align_t) char value[];
};

/* FNV-1a. A memo lasts for one short transaction, so chosen collisions gain little. */
static struct memo_entry **bucket_of(const struct memo *memo, struct memo_key key)
{
    uint64_t hash = (uint64_t)key.number * MEMO_KIND_COUNT + key.kind;
    for (size_t i = 0; i < key.name.size; i++)
        hash = (hash ^ (uint8_t)key.name.data[i]) * UINT64_C(0x100000001B3);
    return &memo->buckets[hash & (memo->bucket_count - 1)];
}

void *memo_get(const struct memo *memo, struct memo_key key)
{
    for (struct memo_entry *entry = memo->buckets ? *bucket_of(memo, key) : NULL; entry;
         entry = entry->next) {
        if (entry->key.kind == key.kind && entry->key.number == key.number &&
            bytes_equal(entry->key.name, key.name))
            return entry->generation == memo->generations[key.kind] ? entry->value : NULL;
    }
    return NULL;
}

void *memo_add(struct memo *memo, struct memo_key key, size_t size)
{
    if (!memo->buckets)
        memo->buckets = arena_new(memo->arena, memo->bucket_count * sizeof(struct memo_entry *));
    if (key.name.size > 0)
        key.name = arena_copy(memo->arena, key.name);
    struct memo_entry **bucket = bucket_of(memo, key);
    struct memo_entry *entry = arena_new(memo->arena, sizeof *entry + size);
    entry->next = *bucket;
    entry->key = key;
    entry->generation = memo->generations[key.kind];
    *bucket = entry;
    return entry->value;
}

void memo_forget(struct memo *memo, enum memo_kind kind)
{
    memo->generations[kind]++;
}
