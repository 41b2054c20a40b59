#include "cli/runner/outbox.h"

#include "cli/compose.h"
#include "client/pluck.h"

/* Escaping can make text six times as long, and it must still fit in a request. */
enum {
    CHUNK_BYTES = 64 << 10,
    REQUEST_CHUNKS = 8,
};

struct outbox_entry {
    enum outbox_kind kind;
    const char *step;
    struct buffer content;
    struct outbox_fate *fate; /* NULL for text */
};

/* Text joins what its writer has waiting, past that of other writers, who ran at the same time. */
static struct outbox_entry *entry_for_text(struct outbox *outbox, const char *step)
{
    struct outbox_entry *entries = outbox->entries.at;
    for (size_t i = outbox->entries.count; i-- > outbox->next && entries[i].kind == OUTBOX_TEXT;) {
        if (entries[i].step == step)
            return &entries[i];
    }
    struct outbox_entry *entry = ARENA_PUSH(&outbox->arena, &outbox->entries);
    *entry = (struct outbox_entry){OUTBOX_TEXT, .step = step};
    return entry;
}

void outbox_add_text(struct outbox *outbox, const char *step, struct bytes text)
{
    if (text.size > 0)
        buffer_add(&entry_for_text(outbox, step)->content, text);
}

const struct outbox_fate *outbox_add(struct outbox *outbox, enum outbox_kind kind, const char *step,
                                     struct bytes body)
{
    struct outbox_entry entry = {kind, step, .fate = arena_new(&outbox->arena, sizeof *entry.fate)};
    buffer_add(&entry.content, body);
    *ARENA_PUSH(&outbox->arena, &outbox->entries) = entry;
    return entry.fate;
}

static void end_request(struct outbox *outbox)
{
    outbox->request_chunks = 0;
    buffer_free(&outbox->request);
}

static void end_entry(struct outbox *outbox)
{
    end_request(outbox);
    outbox->next++;
    outbox->taken = 0;
}

bool outbox_has_more(struct outbox *outbox)
{
    while (outbox->next < outbox->entries.count) {
        if (!outbox->is_muted || outbox->entries.at[outbox->next].kind != OUTBOX_TEXT)
            return true;
        end_entry(outbox);
    }
    return false;
}

bool outbox_is_urgent(const struct outbox *outbox)
{
    for (size_t i = outbox->next; i < outbox->entries.count; i++) {
        if (outbox->entries.at[i].kind != OUTBOX_TEXT)
            return true;
    }
    return false;
}

static void add_chunks(struct outbox *outbox, json_object *body, struct bytes text)
{
    json_object *chunks = json_out_add(body, "chunks", json_out_array());
    for (; outbox->request_chunks < REQUEST_CHUNKS && outbox->taken < text.size;
         outbox->request_chunks++) {
        const struct bytes rest = {text.data + outbox->taken, text.size - outbox->taken};
        const struct bytes chunk = bytes_cut(rest, CHUNK_BYTES);
        json_out_bytes(chunks, NULL, chunk);
        outbox->taken += chunk.size;
    }
}

static void compose_request(struct outbox *outbox, const struct outbox_entry *entry)
{
    struct arena arena = {0};
    json_object *body = json_out_object();
    if (entry->kind == OUTBOX_TEXT || entry->kind == OUTBOX_ITEM) {
        json_out_int(body, "offset", entry->kind == OUTBOX_TEXT ? outbox->chunks : outbox->items);
        json_out_text(body, "step", entry->step);
    }
    if (entry->kind == OUTBOX_TEXT)
        add_chunks(outbox, body, buffer_bytes(&entry->content));
    else
        compose_members(&arena, body, buffer_bytes(&entry->content));
    json_out_finish(body, &outbox->request);
    arena_free(&arena);
}

struct outbox_request outbox_next(struct outbox *outbox)
{
    static const struct outbox_request requests[] = {
        [OUTBOX_TEXT] = {OUTBOX_TEXT, "output", .expects = "count"},
        [OUTBOX_ITEM] = {OUTBOX_ITEM, "transcript", .expects = "count"},
        [OUTBOX_STEP] = {OUTBOX_STEP, "steps", .expects = "name"},
        [OUTBOX_CHILD] = {OUTBOX_CHILD, "children", .expects = "id"},
    };

    const struct outbox_entry *entry = &outbox->entries.at[outbox->next];
    if (outbox->request.size == 0)
        compose_request(outbox, entry);
    struct outbox_request request = requests[entry->kind];
    request.body = buffer_bytes(&outbox->request);
    return request;
}

static void note_fate(struct outbox *outbox, const struct outbox_entry *entry,
                      const struct client_reply *reply)
{
    struct arena *arena = &outbox->arena;
    *entry->fate =
        (struct outbox_fate){true, reply->result, arena_copy(arena, bytes_of(reply->message)).data,
                             pluck_text(arena, reply->json, "id")};
    if (reply->result == RESULT_OK || entry->kind == OUTBOX_CHILD || outbox->refusal)
        return;
    outbox->refusal =
        entry->kind == OUTBOX_ITEM
            ? arena_printf(arena, "an item of the transcript was refused: %s", reply->message)
            : arena_printf(arena, "the step '%s' was refused: %s", entry->step, reply->message);
}

void outbox_settle(struct outbox *outbox, const struct client_reply *reply)
{
    const struct outbox_entry *entry = &outbox->entries.at[outbox->next];
    const bool is_taken = reply->result == RESULT_OK;
    if (entry->kind != OUTBOX_TEXT) {
        outbox->items += entry->kind == OUTBOX_ITEM && is_taken;
        note_fate(outbox, entry, reply);
        end_entry(outbox);
    } else if (is_taken) {
        outbox->chunks += outbox->request_chunks;
        (outbox->taken == entry->content.size ? end_entry : end_request)(outbox);
    } else {
        outbox->is_muted = true;
    }
}

void outbox_rewind(struct outbox *outbox)
{
    end_request(outbox);
    outbox->next = outbox->taken = 0;
    outbox->chunks = outbox->items = 0;
    outbox->is_muted = false;
}

void outbox_free(struct outbox *outbox)
{
    for (size_t i = 0; i < outbox->entries.count; i++)
        buffer_free(&outbox->entries.at[i].content);
    buffer_free(&outbox->request);
    arena_free(&outbox->arena);
}
