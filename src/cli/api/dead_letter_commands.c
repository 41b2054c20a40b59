#include "cli/api/dead_letter_commands.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/id.h"
#include "cli/input.h"
#include "cli/listing.h"
#include "cli/output.h"
#include "cli/terminal.h"

#define DEAD_LETTERS "/administration/coordinator/dead-letters"

#define FILTER_OPTIONS                                                                   \
    {"workspace", COMMAND_TEXT, "NAME", .help = "only those of this workspace"},         \
        {"conversation", COMMAND_TEXT, "NAME",                                           \
         .help = "only those of this conversation or address"},                          \
        {"error", COMMAND_TEXT, "TEXT", .help = "only those whose error contains TEXT"}, \
    {                                                                                    \
        "source", COMMAND_CHOICE, "turn|message|all", .help = "default: all"             \
    }

static bool has_filter(const struct invocation *call)
{
    return invocation_has(call, "workspace") || invocation_has(call, "conversation") ||
           invocation_has(call, "error") || invocation_has(call, "source");
}

static const char *filtered(struct invocation *call, const char *path)
{
    struct arena *arena = &call->arena;
    const char *source = invocation_text(call, "source"), *error = invocation_text(call, "error");
    if (error && !*error)
        invocation_refuse(call, "--error is empty, and would match everything");
    path = compose_query(arena, path, "source", source ? source : "all");
    path = compose_query(arena, path, "error", input_text(call, "--error", error));
    path = compose_query(arena, path, "conversationId",
                         input_conversation(call, invocation_text(call, "conversation")));
    return remote_in_workspace(call, path);
}

static const char *without_payloads(struct invocation *call)
{
    return filtered(call, DEAD_LETTERS "?payloads=false");
}

static enum result_exit list(struct invocation *call)
{
    const char *path = output_is_json(call) ? filtered(call, DEAD_LETTERS) : without_payloads(call);
    return listing_print(
        call, path, NULL,
        TABLE_COLUMNS({"ID", "id", TABLE_VALUE}, {"AGE", "timestamp", TABLE_AGE},
                      {"WORKSPACE", "workspace", TABLE_VALUE}, {"SOURCE", "source", TABLE_VALUE},
                      {"CONVERSATION", "conversationId", TABLE_VALUE},
                      {"ATTEMPTS", "attempts", TABLE_VALUE},
                      {"LAST STEP", "lastStep", TABLE_EXCERPT}, {"ERROR", "error", TABLE_EXCERPT}));
}

const struct command dead_letter_commands_list = {
    .name = "dead-letters list",
    .summary = "List the turns and messages that failed for good",
    .details = "The table leaves out payloads, which are what people typed.",
    .example = "restante dead-letters list --error timeout",
    .options = COMMAND_OPTIONS(FILTER_OPTIONS, LISTING_LIMIT_OPTION),
    .reach = COMMAND_ADMIN,
    .run = list,
};

/* NULL if a replay keeps no step. */
static const char *progress_of(struct arena *arena, struct bytes entry)
{
    const char *last = pluck_text(arena, entry, "lastStep");
    const int64_t steps = pluck_int(entry, "steps");
    return last ? arena_printf(arena, "goes on after the step '%s', with %" PRId64 " step%s kept",
                               last, steps, steps == 1 ? "" : "s")
                : NULL;
}

static enum result_exit show(struct invocation *call)
{
    const char *path = remote_path(call, DEAD_LETTERS "/%s", input_operand(call, "id", 0));
    const struct bytes entry = remote_get(call, path);
    const char *progress = output_is_json(call) ? NULL : progress_of(&call->arena, entry);
    output_record(call, entry);
    if (progress)
        output_line(call, entry, "A replay %s; with --fresh it starts from nothing.", progress);
    return RESULT_EXIT_OK;
}

const struct command dead_letter_commands_show = {
    .name = "dead-letters show",
    .operands = "ID",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Show one, with its payload and its whole error",
    .example = "restante dead-letters show dl-3",
    .reach = COMMAND_ADMIN,
    .run = show,
};

struct named_entry {
    const char *id;
    int64_t item; /* its number, or 0 if that was not looked up or there is no such entry */
    const char *progress;
};

static int by_item(const void *one, const void *other)
{
    const struct named_entry *a = one, *b = other;
    return (a->item > b->item) - (a->item < b->item);
}

static void look_up(struct invocation *call, struct named_entry *named)
{
    if (id_parse(ID_DEAD_LETTER, named->id) == 0)
        return;
    const char *path =
        remote_path(call, DEAD_LETTERS "?source=all&payloads=false&ids=%s", named->id);
    struct bytes entries = remote_get(call, path), entry;
    if (!json_scan_element(&entries, &entry))
        return;
    const bool is_turn = pluck_is(entry, "source", "\"turn\"");
    named->item =
        id_parse(is_turn ? ID_TURN : ID_MESSAGE, pluck_text(&call->arena, entry, "itemId"));
    named->progress = invocation_has(call, "fresh") ? NULL : progress_of(&call->arena, entry);
}

/* A runner takes a turn as soon as it is replayed, so replays go in the order of submission. */
static enum result_exit act_on_each(struct invocation *call, bool replays)
{
    const size_t count = call->operands.count;
    struct named_entry *entries = arena_new(&call->arena, count * sizeof *entries);
    for (size_t i = 0; i < count; i++)
        entries[i].id = input_operand(call, "id", i);
    if (replays) {
        for (size_t i = 0; i < count; i++)
            look_up(call, &entries[i]);
        qsort(entries, count, sizeof *entries, by_item);
    }
    enum result_exit status = RESULT_EXIT_OK;
    for (size_t i = 0; i < count; i++) {
        const char *path =
            remote_path(call, DEAD_LETTERS "/%s%s", entries[i].id, replays ? "/replay" : "");
        json_object *body = NULL;
        if (invocation_has(call, "fresh"))
            json_out_bool(body = json_out_object(), "fresh", true);
        if (!remote_one_of_many(call, replays ? "POST" : "DELETE", path, body, &status))
            continue;
        output_done(call, "id", entries[i].id, replays ? "replayed" : "discarded");
        if (entries[i].progress)
            terminal_note("%s %s", id_format(ID_TURN, entries[i].item).text, entries[i].progress);
    }
    return status;
}

static int64_t count_matches(struct invocation *call)
{
    struct listing listing = {.call = call, .path = without_payloads(call)};
    for (struct bytes entry; listing_next(&listing, &entry);)
        continue;
    return listing.count;
}

/* Whether there is anything to act on. If more die while the person thinks, it asks again. */
static bool confirm_matches(struct invocation *call, const char *verb, const char *consequence)
{
    if (invocation_has(call, "yes"))
        return true;
    int64_t agreed = 0;
    for (int64_t count; (count = count_matches(call)) > agreed; agreed = count)
        input_confirm(call, arena_printf(&call->arena, "%s %" PRId64 " dead letter%s%s", verb,
                                         count, count == 1 ? "" : "s", consequence));
    return agreed > 0;
}

static enum result_exit print_count(struct invocation *call, const char *done, int64_t count)
{
    json_object *json = json_out_object();
    json_out_int(json, done, count);
    output_line(call, compose_json(&call->arena, json), "%" PRId64 " %s", count, done);
    return RESULT_EXIT_OK;
}

static enum result_exit replay(struct invocation *call)
{
    const bool bulk = has_filter(call) || invocation_has(call, "all");
    if (bulk == (call->operands.count > 0))
        invocation_refuse(call, "give either ids, or filters or --all");
    if (!bulk)
        return act_on_each(call, true);
    const bool fresh = invocation_has(call, "fresh");
    const char *path =
        filtered(call, fresh ? DEAD_LETTERS "/replay?fresh=true" : DEAD_LETTERS "/replay");
    const bool any = confirm_matches(
        call, "replay",
        fresh ? ", running all their side effects again"
              : ", running their side effects again since each one's last step or suspension");
    return print_count(call, "replayed",
                       any ? pluck_int(remote_send_once(call, "POST", path, NULL), "replayed") : 0);
}

const struct command dead_letter_commands_replay = {
    .name = "dead-letters replay",
    .operands = "[ID]...",
    .most_operands = COMMAND_ANY_NUMBER,
    .summary = "Run dead letters again",
    .details = "Each returns to its place with fresh attempts. A turn goes on from its last step\n"
               "or suspension, and whatever it did since is done again. With filters or --all\n"
               "instead of ids, this asks first.",
    .example = "restante dead-letters replay --error 'rate limit'",
    .options = COMMAND_OPTIONS(
        {"all", COMMAND_FLAG, .help = "every dead letter"}, FILTER_OPTIONS,
        {"fresh", COMMAND_FLAG, .help = "start each turn from nothing: no steps and no answers"},
        INPUT_YES_OPTION),
    .reach = COMMAND_ADMIN,
    .run = replay,
};

static enum result_exit discard(struct invocation *call)
{
    return act_on_each(call, false);
}

const struct command dead_letter_commands_discard = {
    .name = "dead-letters discard",
    .operands = "ID...",
    .least_operands = 1,
    .most_operands = COMMAND_ANY_NUMBER,
    .summary = "Delete the named dead letters and their payloads",
    .example = "restante dead-letters discard dl-3 dl-4",
    .reach = COMMAND_ADMIN,
    .run = discard,
};

static enum result_exit purge(struct invocation *call)
{
    const char *path = filtered(call, DEAD_LETTERS);
    if (!confirm_matches(call, "delete", " for good"))
        return print_count(call, "purged", 0);
    return print_count(call, "purged",
                       strtoll(remote_send_once(call, "DELETE", path, NULL).data, NULL, 10));
}

const struct command dead_letter_commands_purge = {
    .name = "dead-letters purge",
    .summary = "Delete all dead letters, or all that match",
    .details = "Deletes what `dead-letters list` shows with the same filters. It asks first.",
    .example = "restante dead-letters purge --conversation chat-42",
    .options = COMMAND_OPTIONS(FILTER_OPTIONS, INPUT_YES_OPTION),
    .reach = COMMAND_ADMIN,
    .run = purge,
};
