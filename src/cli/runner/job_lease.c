#include "cli/runner/job_lease.h"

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

static int64_t silence_of(const struct job *job)
{
    const int64_t sixth = clock_earlier(job->plan->lease / 6, LONGEST_SILENCE);
    return sixth > SHORTEST_SILENCE ? sixth : SHORTEST_SILENCE;
}

static void set_unheard(struct job *job, bool unheard)
{
    atomic_fetch_add(&job->plan->unheard, (int)unheard - (int)job->unheard);
    job->unheard = unheard;
}

static void note_renewal(struct job *job, int64_t when)
{
    job->extend_at = when + job->plan->lease / 3;
    job->safe_until = job->extend_at + job->plan->lease / 3;
}

void job_lease_start(struct job *job)
{
    const int64_t now = clock_steady();
    note_renewal(job, now);
    job->check_at = now + JOB_LEASE_CHECK;
    job->extensions.patience = BACKOFF_FOREVER;
    job->renews_by_output = job->plan->queue;
    job->streams = job->plan->streams;
    job->stream_at = now;
    holding_begin(&job->plan->holdings, &job->holding, job->item);
}

void job_lease_stop(struct job *job, enum job_stop why)
{
    if (job->stop == JOB_STOP_NONE)
        job->stop = why;
    job->timeout_at = 0;
    int64_t kill_at = clock_steady() + JOB_LEASE_GRACE;
    if (why != JOB_STOP_LEFTOVERS && why != JOB_STOP_TIMEOUT) {
        holding_end(&job->plan->holdings, &job->holding);
        job->check_at = 0;
        job->streams = false;
        if (why != JOB_STOP_CANCELLED || !job->renews_by_output || job->unheard)
            job->extend_at = 0;
    }
    /* If the lease is not renewed again, the next turn starts when it lapses. */
    if (job->extend_at == 0 && why != JOB_STOP_LEASE_LOST)
        kill_at = clock_earlier(kill_at, job->safe_until);
    if (job->kill_at != 0 && job->kill_at <= kill_at)
        return;
    job->kill_at = kill_at;
    job->overdue_at = clock_steady() + 2 * JOB_LEASE_GRACE;
    program_stop(&job->program, kill_at);
}

bool job_lease_inherit(struct job *job, const struct client_reply *reply)
{
    const char *receipt = reply->result == RESULT_LEASE_LOST
                              ? holding_accept(&job->plan->holdings, &job->holding, &job->arena)
                              : NULL;
    if (!receipt)
        return false;
    terminal_note("%s: the lease lapsed, but its run goes on", job->id);
    job->receipt = client_escape(&job->arena, receipt);
    job_stream_free(&job->stream);
    job->stream = (struct job_stream){0};
    job->streams = job->plan->streams;
    job->extend_at = clock_steady();
    return true;
}

struct client_request job_lease_verb(const struct job *job, struct arena *arena, const char *verb,
                                     struct bytes body)
{
    return (struct client_request){
        "POST", arena_printf(arena, "/v1/leases/%s/%s", job->receipt, verb), body,
        .silence = silence_of(job), .expects = strcmp(verb, "output") == 0 ? "count" : "id"};
}

/* A renewal would tell too, but it is a write. The history is the read that carries no payload. */
static void check_cancellation(struct job *job)
{
    struct arena arena = {0};
    const bool is_turn = job->plan->queue;
    const struct client_request request = {
        "GET",
        .path = arena_printf(&arena, "/v1/%s/%s/events", is_turn ? "turns" : "messages", job->id),
        .silence = silence_of(job)};
    const struct client_reply reply = client_try(job->runner->client, &arena, &request);
    job->check_at = clock_steady() + JOB_LEASE_CHECK;
    for (struct bytes rest = pluck_array(reply.json, "events"), event;
         json_scan_element(&rest, &event);) {
        if (pluck_is(event, "type", is_turn ? "\"turn.cancelled\"" : "\"message.cancelled\""))
            job_lease_stop(job, JOB_STOP_CANCELLED);
    }
    arena_free(&arena);
}

/* Waiting would not make room soon, and the job is to go on. */
static bool lacks_room(const struct client_reply *reply)
{
    return reply->result == RESULT_OVER_CEILING || reply->result == RESULT_OVER_QUOTA ||
           reply->result == RESULT_DISK_FULL;
}

static bool has_output(const struct job *job, bool is_whole)
{
    return job->streams &&
           job_stream_has_more(&job->stream, program_certain_output(&job->program), is_whole);
}

/* False if the chunks were refused for a reason that says nothing of the lease. */
static bool note_batch(struct job *job, const struct client_reply *reply)
{
    if (reply->result == RESULT_OK)
        job_stream_confirm(&job->stream);
    if (reply->result == RESULT_OK || reply->result == RESULT_CANCELLED ||
        reply->result == RESULT_LEASE_LOST ||
        ((reply->transient || reply->status == 0) && !lacks_room(reply)))
        return true;
    terminal_note("%s: going on without streaming: %s", job->id, reply->message);
    job->streams = false;
    return false;
}

/* A receipt outlives a lapse, so an outage of any length is no reason to stop the command. */
static void note_outage(struct job *job, const struct client_reply *reply)
{
    const int64_t now = clock_steady();
    if (job->extensions.failures == 0)
        terminal_note("%s: cannot extend the lease, and will keep trying: %s", job->id,
                      reply->message);
    const int64_t pause = backoff_next(&job->extensions, now, reply->retry_after);
    job->extend_at = job->stream_at =
        reply->silent ? now : now + clock_earlier(pause, job->plan->lease / 3);
    if (job->stop == JOB_STOP_CANCELLED)
        job_lease_stop(job, JOB_STOP_CANCELLED);
}

static void note_reply(struct job *job, const struct client_reply *reply, int64_t asked)
{
    set_unheard(job, reply->transient || reply->status == 0);
    if (job->unheard) {
        note_outage(job, reply);
        return;
    }
    job->extensions.failures = 0;
    job->stream_at = asked + STREAM_PAUSE;
    if (reply->result == RESULT_OK) {
        note_renewal(job, asked);
        job->check_at = job->check_at != 0 ? asked + JOB_LEASE_CHECK : 0;
    } else if (reply->result == RESULT_CANCELLED) {
        if (job->renews_by_output)
            note_renewal(job, asked);
        else
            job->safe_until = asked; /* an extension ends the lease of a cancelled item */
        job_lease_stop(job, JOB_STOP_CANCELLED);
    } else if (!job_lease_inherit(job, reply)) {
        job_lease_stop(job, JOB_STOP_LEASE_LOST);
    }
}

static struct client_request renewal_of(struct job *job, struct arena *arena)
{
    if (!job->renews_by_output) {
        json_object *body = json_out_object();
        compose_seconds(body, "leaseSeconds", job->plan->lease);
        return job_lease_verb(job, arena, "extend", compose_json(arena, body));
    }
    const struct bytes output = program_certain_output(&job->program);
    return job_lease_verb(job, arena, "output",
                          has_output(job, false) ? job_stream_batch(&job->stream, output, false)
                                                 : bytes_of("{\"chunks\":[]}"));
}

static void renew(struct job *job)
{
    struct arena arena = {0};
    const bool has_chunks = has_output(job, false);
    const struct client_request request = renewal_of(job, &arena);
    const int64_t asked = clock_steady();
    const struct client_reply reply = client_try(job->runner->client, &arena, &request);
    if (!has_chunks || note_batch(job, &reply))
        note_reply(job, &reply, asked);
    arena_free(&arena);
}

static int64_t renewal_time(const struct job *job)
{
    return clock_earlier(job->extend_at, has_output(job, false) ? job->stream_at : 0);
}

int64_t job_lease_next(const struct job *job)
{
    /* With the server away, one request at a time is enough to wait for. */
    return clock_earlier(renewal_time(job), job->unheard ? 0 : job->check_at);
}

void job_lease_attend(struct job *job)
{
    if (job_state_is_due(renewal_time(job))) {
        /* Learning of a cancellation from `extend` would leave the command no time to stop. */
        if (!job->renews_by_output && !job->unheard && job->check_at != 0)
            check_cancellation(job);
        if (job->extend_at != 0)
            renew(job);
    } else if (!job->unheard && job_state_is_due(job->check_at)) {
        check_cancellation(job);
    }
}

static struct client_reply post(struct job *job, struct client_request request, bool awaits_room)
{
    request.silence = silence_of(job);
    struct client *client = job->runner->client;
    struct backoff backoff = {.patience = job->plan->patience};
    if (latch_is_set(job->plan->abort)) {
        client_interrupt_on(client, -1);
        backoff.patience = 0;
    }
    for (bool uncertain = false, is_first = true;; is_first = false) {
        struct client_reply reply = client_try(client, &job->arena, &request);
        uncertain = reply.uncertain = reply.uncertain || uncertain;
        reply.transient = reply.transient && (awaits_room || !lacks_room(&reply));
        set_unheard(job, reply.transient);
        const bool is_urgent = reply.silent && is_first && backoff.patience > 0;
        if (!is_urgent && !client_pause(client, &backoff, &reply))
            return reply;
    }
}

struct client_reply job_lease_insist(struct job *job, struct client_request request)
{
    return post(job, request, true);
}

struct client_reply job_lease_offer(struct job *job, struct client_request request)
{
    return post(job, request, false);
}

bool job_lease_flush(struct job *job)
{
    while (has_output(job, true)) {
        const struct bytes batch =
            job_stream_batch(&job->stream, program_certain_output(&job->program), true);
        const struct client_reply reply =
            job_lease_offer(job, job_lease_verb(job, &job->arena, "output", batch));
        if (job_lease_inherit(job, &reply))
            continue;
        if (!note_batch(job, &reply) || reply.result != RESULT_OK)
            return false;
    }
    return job->streams && !job->program.overflowed;
}

void job_lease_end(struct job *job)
{
    holding_end(&job->plan->holdings, &job->holding);
    set_unheard(job, false);
    job_stream_free(&job->stream);
}
