#include "cli/job.h"

#include <string.h>

#include "base/clock.h"
#include "cli/compose.h"
#include "cli/job_environment.h"
#include "cli/latch.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "cli/verdict.h"
#include "client/pluck.h"

#define CANCELLATION_CHECK CLOCK_SECOND
#define STOP_GRACE (10 * CLOCK_SECOND) /* from SIGTERM to SIGKILL */

/* Why a command was stopped. The first reason stands. */
enum stop {
    STOP_NONE,
    STOP_TIMEOUT,
    STOP_ABORT,
    STOP_CANCELLED,
    STOP_LEASE_LOST,
};

struct job {
    struct job_runner *runner;
    struct job_plan *plan;
    struct bytes item;
    const char *id, *receipt;
    struct program program;
    enum stop stop;
    bool unheard;
    struct backoff extensions;
    int64_t check_at, extend_at, timeout_at, kill_at; /* steady; 0 for never */
    struct arena arena;
};

static void set_unheard(struct job *job, bool unheard)
{
    atomic_fetch_add(&job->plan->unheard, (int)unheard - (int)job->unheard);
    job->unheard = unheard;
}

static void stop(struct job *job, enum stop why)
{
    /* Only a command that timed out still needs its lease while it ends. */
    if (why != STOP_TIMEOUT)
        job->extend_at = 0;
    if (job->stop != STOP_NONE)
        return;
    job->stop = why;
    job->check_at = job->timeout_at = 0;
    job->kill_at = clock_steady() + STOP_GRACE;
    program_signal(&job->program, SIGTERM);
}

static struct client_request lease_request(const struct job *job, struct arena *arena,
                                           const char *verb, json_object *body)
{
    return (struct client_request){"POST",
                                   arena_printf(arena, "/v1/leases/%s/%s", job->receipt, verb),
                                   .body = compose_json(arena, body)};
}

/* An extension would tell too, but any lease verb lets the conversation's next turn start, and that
 * must wait until this command is gone. The history is the read that carries no payload. */
static void check_cancellation(struct job *job)
{
    struct arena arena = {0};
    const bool is_turn = job->plan->queue;
    const struct client_request request = {
        "GET",
        .path = arena_printf(&arena, "/v1/%s/%s/events", is_turn ? "turns" : "messages", job->id)};
    const struct client_reply reply = client_try(job->runner->client, &arena, &request);
    job->check_at = clock_steady() + CANCELLATION_CHECK;
    for (struct bytes rest = pluck_array(reply.json, "events"), event;
         json_scan_element(&rest, &event);) {
        if (pluck_is(event, "type", is_turn ? "\"turn.cancelled\"" : "\"message.cancelled\""))
            stop(job, STOP_CANCELLED);
    }
    arena_free(&arena);
}

static void extend(struct job *job)
{
    struct arena arena = {0};
    json_object *body = json_out_object();
    compose_seconds(body, "leaseSeconds", job->plan->lease);
    const struct client_request request = lease_request(job, &arena, "extend", body);
    const int64_t asked = clock_steady(), interval = job->plan->lease / 3;
    const struct client_reply reply = client_try(job->runner->client, &arena, &request);

    /* A receipt outlives a lapse, so an outage of any length is no reason to stop the command. */
    set_unheard(job, reply.transient || reply.status == 0);
    job->extend_at = asked + interval;
    if (job->unheard) {
        const int64_t now = clock_steady();
        if (job->extensions.failures == 0)
            terminal_note("%s: cannot extend the lease, and will keep trying: %s", job->id,
                          reply.message);
        const int64_t pause = backoff_next(&job->extensions, now, reply.retry_after);
        job->extend_at = now + clock_earlier(pause, interval);
    } else if (reply.result == RESULT_OK) {
        job->extensions.failures = 0;
    } else {
        stop(job, reply.result == RESULT_CANCELLED ? STOP_CANCELLED : STOP_LEASE_LOST);
    }
    arena_free(&arena);
}

static bool is_due(int64_t time)
{
    return time != 0 && time <= clock_steady();
}

static bool is_over(const struct job *job)
{
    return job->stop == STOP_NONE ? program_has_exited(&job->program)
                                  : program_is_gone(&job->program) || is_due(job->kill_at);
}

static void attend(struct job *job)
{
    if (latch_is_set(job->plan->abort))
        stop(job, STOP_ABORT);
    if (is_due(job->timeout_at))
        stop(job, STOP_TIMEOUT);
    /* With the server away, one request at a time is enough to wait for. */
    if (job->unheard && job->check_at != 0)
        job->check_at = job->extend_at + CANCELLATION_CHECK;
    else if (is_due(job->check_at) || (job->check_at != 0 && is_due(job->extend_at)))
        check_cancellation(job);
    if (is_due(job->extend_at))
        extend(job);
}

static void supervise(struct job *job)
{
    const int64_t now = clock_steady();
    job->check_at = now + CANCELLATION_CHECK;
    job->extend_at = now + job->plan->lease / 3;
    job->timeout_at = job->plan->timeout > 0 ? now + job->plan->timeout : 0;
    for (;;) {
        const int64_t next = clock_earlier(clock_earlier(job->check_at, job->extend_at),
                                           clock_earlier(job->timeout_at, job->kill_at));
        program_pump(&job->program, next, job->stop == STOP_NONE ? job->plan->abort : -1);
        if (is_over(job))
            break;
        attend(job);
    }
    if (job->stop != STOP_NONE)
        program_signal(&job->program, SIGKILL);
    program_finish(&job->program);
}

/* Tries for as long as it takes. After an abort it tries once, and lets nothing cut that short. */
static struct client_reply insist(struct job *job, struct client_request request)
{
    struct client *client = job->runner->client;
    struct backoff backoff = {.patience = job->plan->patience};
    if (latch_is_set(job->plan->abort)) {
        client_interrupt_on(client, -1);
        backoff.patience = 0;
    }
    for (bool uncertain = false;;) {
        struct client_reply reply = client_try(client, &job->arena, &request);
        uncertain = reply.uncertain = reply.uncertain || uncertain;
        set_unheard(job, reply.transient);
        if (!client_pause(client, &backoff, &reply))
            return reply;
    }
}

/* Someone else may have answered first; the ack that follows settles the message either way. */
static void answer(struct job *job, struct bytes payload)
{
    json_object *body = json_out_object();
    json_out_raw(body, "payload", payload);
    json_out_text(body, "from", job->plan->mailbox);
    const char *path = arena_printf(&job->arena, "/v1/messages/%s/answer", job->id);
    const struct client_reply reply =
        insist(job, (struct client_request){"POST", path, .body = compose_json(&job->arena, body)});
    if (reply.result != RESULT_OK)
        terminal_note("%s: the answer was not taken: %s", job->id, reply.message);
}

static struct client_reply settle(struct job *job, const struct verdict *verdict)
{
    struct backoff *releases = &job->runner->releases;
    if (verdict->kind != VERDICT_RELEASE)
        releases->failures = 0;
    const bool answers = verdict->result.data && pluck_is(job->item, "kind", "\"question\"");
    if (answers)
        answer(job, verdict->result);

    const char *verb = "fail";
    json_object *body = json_out_object();
    if (verdict->kind == VERDICT_ACK) {
        verb = "ack";
        json_out_raw(body, "result", answers ? (struct bytes){0} : verdict->result);
    } else if (verdict->kind == VERDICT_RELEASE) {
        verb = "release";
        if (job->stop == STOP_NONE)
            compose_seconds(body, "delaySeconds", backoff_next(releases, clock_steady(), 0));
    } else {
        json_out_bytes(body, "error", verdict->error);
        json_out_bool(body, "retry", verdict->kind == VERDICT_FAIL);
    }
    return insist(job, lease_request(job, &job->arena, verb, body));
}

static struct verdict judge(struct job *job)
{
    static const char *const reasons[] = {
        [STOP_TIMEOUT] = "stopped by --timeout",
        [STOP_ABORT] = "stopped by a second signal",
        [STOP_CANCELLED] = "stopped",
        [STOP_LEASE_LOST] = "stopped",
    };

    if (job->stop == STOP_NONE)
        return verdict_of(&job->arena, &job->program, job->plan->as_text);
    return verdict_failure(&job->arena, &job->program,
                           job->stop == STOP_TIMEOUT ? VERDICT_FAIL : VERDICT_RELEASE,
                           reasons[job->stop]);
}

static const char *outcome_of(const struct job *job, const struct verdict *verdict,
                              const struct client_reply *reply)
{
    if (reply->result == RESULT_CANCELLED || job->stop == STOP_CANCELLED)
        return "cancelled";
    if (reply->result != RESULT_OK)
        return reply->result == RESULT_LEASE_LOST && !reply->uncertain ? "lost" : "unconfirmed";
    if (verdict->kind == VERDICT_ACK)
        return job->plan->queue ? "completed" : "handled";
    if (verdict->kind == VERDICT_RELEASE)
        return "released";
    return pluck_is(reply->json, "state", "\"dead\"") ? "dead" : "failed";
}

static void report(struct job *job, const char *outcome, const char *reason)
{
    struct buffer out = {0};
    if (job->plan->as_json) {
        json_object *line = json_out_object();
        json_out_text(line, "id", job->id);
        json_out_raw(line, "conversationId", json_scan_find(job->item, "conversationId"));
        json_out_int(line, "attempt", pluck_int(job->item, "attempt"));
        json_out_text(line, "outcome", outcome);
        json_out_text(line, "reason", reason);
        output_add_json(&out, compose_json(&job->arena, line), true);
    } else if (!job->plan->quiet) {
        buffer_printf(&out, "%s %s%s%s\n", job->id, outcome, reason ? ": " : "",
                      reason ? reason : "");
    }
    output_write(&out);
}

static enum result_exit conclude(struct job *job, const struct verdict *verdict)
{
    const struct client_reply reply = settle(job, verdict);
    report(job, outcome_of(job, verdict, &reply), verdict->reason);
    const enum result_exit status = result_exit_status(reply.result);
    if (status == RESULT_EXIT_OK || status == RESULT_EXIT_CONFLICT ||
        status == RESULT_EXIT_NOT_FOUND)
        return RESULT_EXIT_OK;
    terminal_note("%s: %s", job->id, reply.message);
    return status;
}

/* The item is not at fault, and every other would fare the same. */
static enum result_exit give_up(struct job *job, int error)
{
    terminal_note("cannot run %s: %s", job->plan->argv[0], strerror(error));
    job->stop = STOP_ABORT;
    conclude(job, &(struct verdict){VERDICT_RELEASE, .reason = "the command did not start"});
    return RESULT_EXIT_FAILED;
}

enum result_exit job_run(struct job_runner *runner, struct bytes item)
{
    struct job job = {runner, runner->plan, item, .extensions = {.patience = BACKOFF_FOREVER}};
    job.id = client_escape(&job.arena, pluck_text(&job.arena, item, "id"));
    job.receipt = client_escape(&job.arena, pluck_text(&job.arena, item, "receipt"));
    job.program.label = job.plan->quiet ? NULL : arena_printf(&job.arena, "%s: ", job.id);
    job.program.input = json_scan_find(item, "payload");
    if (job.plan->as_text && json_scan_kind(job.program.input) == JSON_SCAN_STRING)
        job.program.input = json_scan_text(&job.arena, job.program.input, NULL);

    client_interrupt_on(runner->client, job.plan->abort);
    enum result_exit status;
    const int error =
        program_start(&job.program, job.plan->argv, job_environment(&job.arena, job.plan, item));
    if (error != 0) {
        status = give_up(&job, error);
    } else {
        supervise(&job);
        const struct verdict verdict = judge(&job);
        status = conclude(&job, &verdict);
    }
    set_unheard(&job, false);
    program_free(&job.program);
    arena_free(&job.arena);
    return status;
}
