#include "cli/runner/job_report.h"

#include "cli/compose.h"
#include "cli/output.h"
#include "cli/runner/job_lease.h"
#include "cli/terminal.h"
#include "client/pluck.h"

/* Someone else may have answered first; the ack that follows settles the message either way. */
static void answer(struct job *job, struct bytes payload)
{
    json_object *body = json_out_object();
    json_out_raw(body, "payload", payload);
    json_out_text(body, "from", job->plan->mailbox);
    const char *path = arena_printf(&job->arena, "/v1/messages/%s/answer", job->id);
    const struct client_request request = {"POST", path, compose_json(&job->arena, body),
                                           .expects = "from"};
    const struct client_reply reply = job_lease_insist(job, request);
    if (reply.result != RESULT_OK)
        terminal_note("%s: the answer was not taken: %s", job->id, reply.message);
}

static struct client_reply settle(struct job *job, const struct job_outcome *outcome)
{
    struct backoff *releases = &job->runner->releases;
    if (outcome->kind != JOB_OUTCOME_RELEASE)
        releases->failures = 0;
    const struct bytes memory = record_find(&job->record, &job->arena, RECORD_MEMORY);
    if (outcome->kind == JOB_OUTCOME_SUSPEND) {
        if (memory.data)
            terminal_note("%s: a suspension does not store the memory; keep it in the checkpoint",
                          job->id);
        return job_lease_offer(job,
                               job_lease_verb(job, &job->arena, "suspend", outcome->suspension));
    }
    const bool answers = outcome->result.data && pluck_is(job->item, "kind", "\"question\"");
    if (answers)
        answer(job, outcome->result);

    const char *verb = "fail";
    json_object *body = json_out_object();
    if (outcome->kind == JOB_OUTCOME_ACK) {
        verb = "ack";
        json_out_raw(body, "result", answers ? (struct bytes){0} : outcome->result);
        json_out_raw(body, "memory", memory);
    } else if (outcome->kind == JOB_OUTCOME_RELEASE) {
        verb = "release";
        if (!outcome->delay.data && (job->stop == JOB_STOP_NONE || job->stop == JOB_STOP_LEFTOVERS))
            compose_seconds(body, "delaySeconds", backoff_next(releases, clock_steady(), 0));
    } else {
        json_out_bytes(body, "error", outcome->error);
        json_out_bool(body, "retry", outcome->kind == JOB_OUTCOME_FAIL);
    }
    json_out_raw(body, "delaySeconds", outcome->delay);
    json_out_raw(body, "pauseQueueSeconds", outcome->pause);
    return job_lease_insist(
        job, job_lease_verb(job, &job->arena, verb, compose_json(&job->arena, body)));
}

static const char *ending_of(const struct job *job, const struct job_outcome *outcome,
                             const struct client_reply *reply)
{
    if (reply->result == RESULT_CANCELLED || job->stop == JOB_STOP_CANCELLED)
        return "cancelled";
    if (reply->result != RESULT_OK)
        return reply->result == RESULT_LEASE_LOST && !reply->uncertain ? "lost" : "unconfirmed";
    if (outcome->kind == JOB_OUTCOME_ACK)
        return job->plan->queue ? "completed" : "handled";
    if (outcome->kind == JOB_OUTCOME_RELEASE)
        return "released";
    if (outcome->kind == JOB_OUTCOME_SUSPEND)
        return "suspended";
    return pluck_is(reply->json, "state", "\"dead\"") ? "dead" : "failed";
}

static void print_ending(struct job *job, const char *ending, const char *reason)
{
    struct buffer out = {0};
    if (job->plan->as_json) {
        json_object *line = json_out_object();
        json_out_text(line, "id", job->id);
        json_out_raw(line, "conversationId", json_scan_find(job->item, "conversationId"));
        json_out_int(line, "attempt", pluck_int(job->item, "attempt"));
        json_out_text(line, "outcome", ending);
        json_out_text(line, "reason", reason);
        output_add_json(&out, compose_json(&job->arena, line), true);
    } else if (!job->plan->quiet) {
        buffer_printf(&out, "%s %s%s%s\n", job->id, ending, reason ? ": " : "",
                      reason ? reason : "");
    }
    output_write(&out);
}

/* A retry that a failure asks for is a run of its own. And where a verb may have taken effect, a
 * new claim may be of what that verb put back. An ack's repeat would have been taken. */
static bool may_inherit(const struct job_outcome *outcome, const struct client_reply *reply)
{
    return outcome->kind == JOB_OUTCOME_ACK ||
           (outcome->kind != JOB_OUTCOME_FAIL && !reply->uncertain);
}

/* Whether the lease stands, and only this outcome will not do. */
static bool is_own_fault(const struct client_reply *reply)
{
    return reply->result != RESULT_OK && reply->result != RESULT_CANCELLED &&
           reply->result != RESULT_LEASE_LOST && reply->result != RESULT_UNAUTHENTICATED &&
           reply->status != 0 && !reply->transient;
}

enum result_exit job_report(struct job *job, struct job_outcome outcome)
{
    struct client_reply reply = settle(job, &outcome);
    while (may_inherit(&outcome, &reply) && job_lease_inherit(job, &reply)) {
        job_lease_flush(job);
        reply = settle(job, &outcome);
    }
    if (is_own_fault(&reply)) {
        terminal_note("%s: %s", job->id, reply.message);
        outcome = (struct job_outcome){JOB_OUTCOME_FAIL, .reason = "its outcome was refused"};
        outcome.error =
            bytes_of(arena_printf(&job->arena, "%s: %s", outcome.reason, reply.message));
        reply = settle(job, &outcome);
    }
    print_ending(job, ending_of(job, &outcome, &reply), outcome.reason);
    const enum result_exit status = result_exit_status(reply.result);
    if (status == RESULT_EXIT_OK || status == RESULT_EXIT_CONFLICT ||
        status == RESULT_EXIT_NOT_FOUND)
        return RESULT_EXIT_OK;
    terminal_note("%s: %s", job->id, reply.message);
    return status;
}
