#include "cli/runner/execution_lease.h"

#include <string.h>

#include "cli/compose.h"
#include "cli/runner/latch.h"
#include "cli/terminal.h"
#include "client/pluck.h"

/* What a program prints within this time of the last request goes into one chunk. */
#define STREAM_PAUSE INT64_C(50)

/* A request that has had no reply for a sixth of the lease is made again on a new connection. */
#define SHORTEST_SILENCE INT64_C(300)
#define LONGEST_SILENCE (10 * CLOCK_SECOND)

static int64_t silence_of(const struct execution *run)
{
    const int64_t sixth = clock_earlier(run->plan->lease / 6, LONGEST_SILENCE);
    return sixth > SHORTEST_SILENCE ? sixth : SHORTEST_SILENCE;
}

static void set_unheard(struct execution *run, bool unheard)
{
    atomic_fetch_add(&run->plan->unheard, (int)unheard - (int)run->unheard);
    run->unheard = unheard;
}

static void note_renewal(struct execution *run, int64_t when)
{
    run->extend_at = when + run->plan->lease / 3;
    run->safe_until = run->extend_at + run->plan->lease / 3;
}

void execution_lease_start(struct execution *run)
{
    const int64_t now = clock_steady();
    note_renewal(run, now);
    run->check_at = now + EXECUTION_LEASE_CHECK;
    run->extensions.patience = BACKOFF_FOREVER;
    run->renews_by_output = run->plan->queue;
    run->stream_at = now;
    holding_begin(&run->plan->holdings, &run->holding, run->item);
}

void execution_lease_stop(struct execution *run, enum execution_stop why)
{
    if (run->stop == EXECUTION_STOP_NONE)
        run->stop = why;
    run->timeout_at = 0;
    int64_t kill_at = clock_steady() + EXECUTION_LEASE_GRACE;
    if (why != EXECUTION_STOP_LEFTOVERS && why != EXECUTION_STOP_WAIT &&
        why != EXECUTION_STOP_TIMEOUT) {
        holding_end(&run->plan->holdings, &run->holding);
        run->check_at = 0;
        run->outbox.is_muted = true;
        if (why != EXECUTION_STOP_CANCELLED || !run->renews_by_output || run->unheard)
            run->extend_at = 0;
    }
    /* If the lease is not renewed again, the next turn starts when it lapses. */
    if (run->extend_at == 0 && why != EXECUTION_STOP_LEASE_LOST)
        kill_at = clock_earlier(kill_at, run->safe_until);
    if (run->kill_at != 0 && run->kill_at <= kill_at)
        return;
    run->kill_at = kill_at;
    run->overdue_at = clock_steady() + 2 * EXECUTION_LEASE_GRACE;
    program_stop(&run->program, kill_at);
}

bool execution_lease_inherit(struct execution *run, const struct client_reply *reply)
{
    const char *receipt = reply->result == RESULT_LEASE_LOST
                              ? holding_accept(&run->plan->holdings, &run->holding, &run->arena)
                              : NULL;
    if (!receipt)
        return false;
    terminal_note("%s: the lease lapsed, but its run goes on", run->id);
    run->receipt = client_escape(&run->arena, receipt);
    outbox_rewind(&run->outbox);
    run->extend_at = clock_steady();
    return true;
}

struct client_request execution_lease_verb(const struct execution *run, struct arena *arena,
                                           const char *verb, struct bytes body)
{
    return (struct client_request){
        "POST", arena_printf(arena, "/v1/leases/%s/%s", run->receipt, verb), body,
        .silence = silence_of(run), .expects = strcmp(verb, "output") == 0 ? "count" : "id"};
}

/* A renewal would tell too, but it is a write. The history is the read that carries no payload. */
static void check_cancellation(struct execution *run)
{
    struct arena arena = {0};
    const bool is_turn = run->plan->queue;
    const struct client_request request = {
        "GET",
        .path = arena_printf(&arena, "/v1/%s/%s/events", is_turn ? "turns" : "messages", run->id),
        .silence = silence_of(run)};
    const struct client_reply reply = client_try(run->runner->client, &arena, &request);
    run->check_at = clock_steady() + EXECUTION_LEASE_CHECK;
    for (struct bytes rest = pluck_array(reply.json, "events"), event;
         json_scan_element(&rest, &event);) {
        if (pluck_is(event, "type", is_turn ? "\"turn.cancelled\"" : "\"message.cancelled\""))
            execution_lease_stop(run, EXECUTION_STOP_CANCELLED);
    }
    arena_free(&arena);
}

bool execution_lease_lacks_room(enum result result)
{
    return result == RESULT_OVER_CEILING || result == RESULT_OVER_CAPACITY ||
           result == RESULT_OVER_QUOTA || result == RESULT_DISK_FULL;
}

bool execution_lease_is_kept(const struct execution *run)
{
    return run->extend_at != 0;
}

/* The run goes on without its text, and a call waits for room without holding up the outbox. */
static bool can_do_without(enum outbox_kind kind)
{
    return kind == OUTBOX_TEXT || kind == OUTBOX_CHILD;
}

static bool is_to_be_repeated(enum outbox_kind kind, const struct client_reply *reply)
{
    if (kind == OUTBOX_CHILD && reply->result == RESULT_FROZEN)
        return false;
    return (reply->transient || reply->status == 0) &&
           !(can_do_without(kind) && execution_lease_lacks_room(reply->result));
}

static struct client_request request_of(const struct execution *run, struct arena *arena,
                                        struct outbox_request next)
{
    struct client_request request = execution_lease_verb(run, arena, next.verb, next.body);
    request.expects = next.expects;
    return request;
}

/* False if the request was refused for a reason that says nothing of the lease. */
static bool note_delivery(struct execution *run, enum outbox_kind kind,
                          const struct client_reply *reply)
{
    if (reply->result == RESULT_LEASE_LOST || reply->result == RESULT_UNAUTHENTICATED ||
        is_to_be_repeated(kind, reply))
        return true;
    outbox_settle(&run->outbox, reply);
    if (reply->result == RESULT_OK || reply->result == RESULT_CANCELLED)
        return true;
    if (kind == OUTBOX_TEXT)
        terminal_note("%s: going on without streaming: %s", run->id, reply->message);
    return false;
}

/* A receipt outlives a lapse, so an outage of any length is no reason to stop the command. */
static void note_outage(struct execution *run, const struct client_reply *reply)
{
    const int64_t now = clock_steady();
    if (run->extensions.failures == 0)
        terminal_note("%s: cannot extend the lease, and will keep trying: %s", run->id,
                      reply->message);
    const int64_t pause = backoff_next(&run->extensions, now, reply->retry_after);
    run->extend_at = run->stream_at =
        reply->silent ? now : now + clock_earlier(pause, run->plan->lease / 3);
    if (run->stop == EXECUTION_STOP_CANCELLED)
        execution_lease_stop(run, EXECUTION_STOP_CANCELLED);
}

static void note_reply(struct execution *run, const struct client_reply *reply, int64_t asked)
{
    set_unheard(run, reply->transient || reply->status == 0);
    if (run->unheard) {
        note_outage(run, reply);
        return;
    }
    run->extensions.failures = 0;
    run->stream_at = asked + STREAM_PAUSE;
    if (reply->result == RESULT_OK && !pluck_is(reply->json, "cancelled", "true")) {
        note_renewal(run, asked);
        run->check_at = run->check_at != 0 ? asked + EXECUTION_LEASE_CHECK : 0;
    } else if (reply->result == RESULT_OK || reply->result == RESULT_CANCELLED) {
        if (run->renews_by_output)
            note_renewal(run, asked);
        else
            run->safe_until = asked; /* an extension ends the lease of a cancelled item */
        execution_lease_stop(run, EXECUTION_STOP_CANCELLED);
    } else if (!execution_lease_inherit(run, reply)) {
        execution_lease_stop(run, EXECUTION_STOP_LEASE_LOST);
    }
}

static struct client_request renewal_of(struct execution *run, struct arena *arena)
{
    if (!run->renews_by_output) {
        json_object *body = json_out_object();
        compose_seconds(body, "leaseSeconds", run->plan->lease);
        return execution_lease_verb(run, arena, "extend", compose_json(arena, body));
    }
    return execution_lease_verb(run, arena, "output", bytes_of("{\"chunks\":[]}"));
}

static void renew(struct execution *run)
{
    struct arena arena = {0};
    const bool delivers = outbox_has_more(&run->outbox);
    const struct outbox_request next =
        delivers ? outbox_next(&run->outbox) : (struct outbox_request){0};
    const struct client_request request =
        delivers ? request_of(run, &arena, next) : renewal_of(run, &arena);
    const int64_t asked = clock_steady();
    const struct client_reply reply = client_try(run->runner->client, &arena, &request);
    if (!delivers || note_delivery(run, next.kind, &reply))
        note_reply(run, &reply, asked);
    arena_free(&arena);
}

static int64_t renewal_time(struct execution *run)
{
    if (!execution_lease_is_kept(run) || !outbox_has_more(&run->outbox))
        return run->extend_at;
    if (!run->unheard && outbox_is_urgent(&run->outbox))
        return clock_steady();
    return clock_earlier(run->extend_at, run->stream_at);
}

int64_t execution_lease_next(struct execution *run)
{
    /* With the server away, one request at a time is enough to wait for. */
    return clock_earlier(renewal_time(run), run->unheard ? 0 : run->check_at);
}

void execution_lease_attend(struct execution *run)
{
    if (execution_state_is_due(renewal_time(run))) {
        /* Learning of a cancellation from `extend` would leave the command no time to stop. */
        if (!run->renews_by_output && !run->unheard && run->check_at != 0)
            check_cancellation(run);
        if (run->extend_at != 0)
            renew(run);
    } else if (!run->unheard && execution_state_is_due(run->check_at)) {
        check_cancellation(run);
    }
}

static struct client_reply post(struct execution *run, struct client_request request,
                                bool awaits_room)
{
    request.silence = silence_of(run);
    struct client *client = run->runner->client;
    struct backoff backoff = {.patience = run->plan->patience};
    if (latch_is_set(run->plan->abort)) {
        client_interrupt_on(client, -1);
        backoff.patience = 0;
    }
    for (bool uncertain = false, is_first = true;; is_first = false) {
        struct client_reply reply = client_try(client, &run->arena, &request);
        uncertain = reply.uncertain = reply.uncertain || uncertain;
        reply.transient =
            reply.transient && (awaits_room || !execution_lease_lacks_room(reply.result));
        set_unheard(run, reply.transient);
        const bool is_urgent = reply.silent && is_first && backoff.patience > 0;
        if (!is_urgent && !client_pause(client, &backoff, &reply))
            return reply;
    }
}

struct client_reply execution_lease_insist(struct execution *run, struct client_request request)
{
    return post(run, request, true);
}

struct client_reply execution_lease_offer(struct execution *run, struct client_request request)
{
    return post(run, request, false);
}

bool execution_lease_flush(struct execution *run)
{
    while (run->stop != EXECUTION_STOP_LEASE_LOST && outbox_has_more(&run->outbox)) {
        const struct outbox_request next = outbox_next(&run->outbox);
        const struct client_reply reply =
            post(run, request_of(run, &run->arena, next), !can_do_without(next.kind));
        if (execution_lease_inherit(run, &reply) || !note_delivery(run, next.kind, &reply) ||
            reply.result == RESULT_OK || reply.result == RESULT_CANCELLED)
            continue;
        run->outbox.is_muted = true;
        break;
    }
    return !outbox_is_urgent(&run->outbox);
}

void execution_lease_end(struct execution *run)
{
    holding_end(&run->plan->holdings, &run->holding);
    set_unheard(run, false);
    outbox_free(&run->outbox);
}
