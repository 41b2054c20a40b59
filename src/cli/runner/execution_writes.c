#include "cli/runner/execution_writes.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "cli/compose.h"
#include "cli/waiting.h"
#include "client/pluck.h"
#include "client/subscription.h"

struct execution_write {
    struct step_book_entry *step; /* NULL once that has failed */
    enum outbox_kind kind;
    struct bytes content;
};

/* As a claim spells it. */
static struct bytes hash_of(struct arena *arena, struct bytes json)
{
    return bytes_of(arena_printf(arena, "%" PRIu32, bytes_hash(json)));
}

static struct bytes_list list_of(struct arena *arena, struct bytes array)
{
    struct bytes_list list = {0};
    for (struct bytes element; json_scan_element(&array, &element);)
        *ARENA_PUSH(arena, &list) = element;
    return list;
}

/* A claim has only the hashes of the kept chunks, which pick them out of the turn's output. Gives
 * how many it found before the lease needed attention. */
static size_t read_kept_text(struct execution *run, struct bytes_list hashes)
{
    struct client *client = run->runner->client;
    const int timer = waiting_open_timer(run->plan->lease / 3);
    client_interrupt_on(client, timer);
    struct subscription *stream = subscription_open(
        client, arena_printf(&run->arena, "/v1/turns/%s/output", run->id), BACKOFF_FOREVER);
    struct frames_event event;
    struct client_reply failure;
    size_t found = 0;
    while (found < hashes.count && subscription_next(stream, &event, &failure) &&
           strcmp(event.type, "end") != 0) {
        struct arena arena = {0};
        if (strcmp(event.type, "chunk") == 0 &&
            bytes_equal(hash_of(&arena, event.data), hashes.at[found])) {
            if (json_scan_kind(event.data) == JSON_SCAN_STRING)
                buffer_add(&run->writes.kept_text, json_scan_text(&arena, event.data, NULL));
            found++;
        }
        arena_free(&arena);
    }
    subscription_close(stream);
    client_interrupt_on(client, run->plan->abort);
    close(timer);
    return found;
}

void execution_writes_start(struct execution *run)
{
    struct execution_writes *writes = &run->writes;
    const struct bytes written = json_scan_find(run->item, "written");
    run->outbox.chunks = pluck_int(written, "chunks");
    run->outbox.items = pluck_int(written, "items");
    const struct bytes_list items = list_of(&run->arena, pluck_array(written, "itemHashes"));
    retrace_keep(&writes->items, items, (int64_t)items.count == run->outbox.items);
    if (run->plan->streams && run->outbox.chunks > 0) {
        const size_t found =
            read_kept_text(run, list_of(&run->arena, pluck_array(written, "chunkHashes")));
        retrace_keep_text(&writes->text, buffer_bytes(&writes->kept_text),
                          (int64_t)found == run->outbox.chunks);
    }
}

void execution_writes_withdraw(struct execution *run)
{
    struct name_list *failed = &run->writes.failed;
    for (size_t i = 0; i < failed->count && run->stop != EXECUTION_STOP_CANCELLED; i++) {
        json_object *body = json_out_object();
        json_out_text(body, "name", failed->at[i]);
        json_out_bool(body, "withdraw", true);
        outbox_add(&run->outbox, OUTBOX_STEP, failed->at[i], compose_json(&run->arena, body));
    }
    *failed = (struct name_list){0};
}

static void send_fresh(struct execution *run)
{
    struct buffer *text = &run->writes.text.fresh, *items = &run->writes.items.fresh;
    if (text->size + items->size == 0)
        return;
    execution_writes_withdraw(run);
    outbox_add_text(&run->outbox, NULL, buffer_bytes(text));
    for (struct bytes rest = buffer_bytes(items); rest.size > 0;)
        outbox_add(&run->outbox, OUTBOX_ITEM, NULL, bytes_split(&rest, '\0'));
    text->size = items->size = 0;
}

void execution_writes_take_stdout(struct execution *run, bool is_whole)
{
    struct execution_writes *writes = &run->writes;
    const struct bytes all = program_certain_output(&run->program);
    if (!run->plan->streams || all.size <= writes->taken)
        return;
    struct bytes more = {all.data + writes->taken, all.size - writes->taken};
    more = is_whole ? more : compose_without_cut_character(more);
    writes->taken += more.size;
    struct buffer text = {0};
    compose_add_utf8(&text, more);
    retrace_add_text(&writes->text, buffer_bytes(&text));
    buffer_free(&text);
    send_fresh(run);
}

static void send_of_step(struct execution *run, struct execution_write write)
{
    execution_writes_withdraw(run);
    write.step->has_written = true;
    if (write.kind == OUTBOX_TEXT)
        outbox_add_text(&run->outbox, write.step->name, write.content);
    else
        outbox_add(&run->outbox, write.kind, write.step->name, write.content);
}

static void send_all(struct execution *run)
{
    send_fresh(run);
    for (size_t i = 0; i < run->writes.deferred.count; i++) {
        if (run->writes.deferred.at[i].step)
            send_of_step(run, run->writes.deferred.at[i]);
    }
    memset(&run->writes.deferred, 0, sizeof run->writes.deferred);
}

/* That a new step runs does not show that the program has changed: it may be one that failed last
 * time too, or recorded ones may start beside it. So what is held stays held, and it waits. */
static void write_for_step(struct execution *run, struct execution_write write)
{
    if (retrace_is_holding(&run->writes.text) || retrace_is_holding(&run->writes.items)) {
        write.content = arena_copy(&run->arena, write.content);
        *ARENA_PUSH(&run->arena, &run->writes.deferred) = write;
    } else {
        send_all(run);
        send_of_step(run, write);
    }
}

void execution_writes_advance(struct execution *run)
{
    retrace_leave(&run->writes.text, false);
    retrace_leave(&run->writes.items, false);
    send_all(run);
    execution_writes_withdraw(run);
}

void execution_writes_step_text(struct execution *run, struct step_book_entry *step,
                                struct bytes text)
{
    program_note_output(&run->program, text);
    if (run->plan->streams)
        write_for_step(run, (struct execution_write){step, OUTBOX_TEXT, text});
}

void execution_writes_step_result(struct execution *run, struct bytes result)
{
    struct arena arena = {0};
    execution_writes_take_stdout(run, true);
    program_add_output(&run->program, step_book_printed(&arena, result));
    run->writes.taken = run->program.output.size;
    arena_free(&arena);
}

void execution_writes_item(struct execution *run, struct step_book_entry *step,
                           struct bytes request)
{
    if (step) {
        write_for_step(run, (struct execution_write){step, OUTBOX_ITEM, request});
        return;
    }
    struct arena arena = {0};
    struct bytes items = pluck_array(request, "items"), item = {0};
    json_scan_element(&items, &item);
    const struct bytes with_its_nul = {arena_copy(&arena, request).data, request.size + 1};
    retrace_add(&run->writes.items, hash_of(&arena, item), with_its_nul);
    arena_free(&arena);
    send_fresh(run);
}

void execution_writes_pass(struct execution *run)
{
    retrace_pass(&run->writes.text, run->book.unreached == 0);
    retrace_pass(&run->writes.items, run->book.unreached == 0);
    send_all(run);
}

void execution_writes_note_failure(struct execution *run, const struct step_book_entry *step)
{
    for (size_t i = 0; i < run->writes.deferred.count; i++) {
        if (run->writes.deferred.at[i].step == step)
            run->writes.deferred.at[i].step = NULL;
    }
    if (step->has_written)
        *ARENA_PUSH(&run->arena, &run->writes.failed) = step->name;
}

void execution_writes_finish(struct execution *run)
{
    execution_writes_take_stdout(run, true);
    retrace_leave(&run->writes.text, true);
    retrace_leave(&run->writes.items, true);
    send_all(run);
}

void execution_writes_free(struct execution *run)
{
    retrace_free(&run->writes.text);
    retrace_free(&run->writes.items);
    buffer_free(&run->writes.kept_text);
}
