#include "cli/runner/job.h"

#include <errno.h>
#include <string.h>

#include "base/memory.h"
#include "cli/compose.h"
#include "cli/runner/job_environment.h"
#include "cli/runner/job_lease.h"
#include "cli/runner/job_report.h"
#include "cli/runner/latch.h"
#include "cli/terminal.h"
#include "client/pluck.h"

/* Choices are strings, even those that read as JSON, such as 2 or true. */
static bool prints_a_choice(struct job *job)
{
    const struct bytes printed = bytes_trim(buffer_bytes(&job->program.output));
    for (struct bytes rest = pluck_array(job->item, "choices"), choice;
         json_scan_element(&rest, &choice);) {
        if (bytes_equal(json_scan_text(&job->arena, choice, NULL), printed))
            return true;
    }
    return false;
}

/* Output that is too long for a result is not lost if all of it was streamed. */
static struct job_outcome judge_exit(struct job *job, bool is_streamed)
{
    const struct job_outcome outcome =
        job_outcome_of(&job->arena, &job->program, job->plan->as_text || prints_a_choice(job));
    if (outcome.kind != JOB_OUTCOME_REJECT || !is_streamed)
        return outcome;
    return (struct job_outcome){JOB_OUTCOME_ACK,
                                .reason = "its output is over 1 MiB, so it has no result"};
}

static struct job_outcome judge(struct job *job, bool is_streamed)
{
    static const char *const reasons[] = {
        [JOB_STOP_TIMEOUT] = "stopped by --timeout",
        [JOB_STOP_ABORT] = "stopped by a second signal",
        [JOB_STOP_CANCELLED] = "stopped",
        [JOB_STOP_LEASE_LOST] = "stopped",
    };

    const struct bytes_list recorded = record_find_all(&job->record, &job->arena, RECORD_OUTCOME);
    if (recorded.count > 0 && job->stop != JOB_STOP_CANCELLED && job->stop != JOB_STOP_LEASE_LOST)
        return job_outcome_recorded(&job->arena, &job->program, recorded);
    if (job->stop == JOB_STOP_NONE || job->stop == JOB_STOP_LEFTOVERS)
        return judge_exit(job, is_streamed);
    return job_outcome_failure(
        &job->arena, &job->program,
        job->stop == JOB_STOP_TIMEOUT ? JOB_OUTCOME_FAIL : JOB_OUTCOME_RELEASE, reasons[job->stop]);
}

static bool is_over(const struct job *job)
{
    if (job->stop == JOB_STOP_NONE)
        return job->program.phase == PROGRAM_ENDED;
    /* Only a second signal ends the wait for a process that SIGKILL does not end. */
    return program_is_gone(&job->program) ||
           (job->overdue_at == 0 && latch_is_set(job->plan->abort));
}

/* A command that exited in time is not failed for the moment that a daemon's pipe costs. */
static int64_t timeout_of(const struct job *job)
{
    return job->program.phase == PROGRAM_LINGERING ? 0 : job->timeout_at;
}

static void attend(struct job *job)
{
    if (latch_is_set(job->plan->abort))
        job_lease_stop(job, JOB_STOP_ABORT);
    if (job_state_is_due(timeout_of(job)))
        job_lease_stop(job, JOB_STOP_TIMEOUT);
    if (job_state_is_due(job->overdue_at)) {
        terminal_note("%s: waiting for a process of the command that SIGKILL has not ended",
                      job->id);
        job->overdue_at = 0;
    }
    job_lease_attend(job);
}

static void await_end(struct job *job)
{
    while (!is_over(job)) {
        const int64_t next = clock_earlier(
            job_lease_next(job), clock_earlier(timeout_of(job), clock_steady() + JOB_LEASE_CHECK));
        program_pump(&job->program, next, job->stop == JOB_STOP_NONE ? job->plan->abort : -1);
        if (!is_over(job))
            attend(job);
    }
}

static struct job_outcome supervise(struct job *job)
{
    job->timeout_at = job->plan->timeout > 0 ? clock_steady() + job->plan->timeout : 0;
    await_end(job);
    /* Only a command that succeeds may leave something running. */
    if (job->stop == JOB_STOP_NONE &&
        (job->program.exit_status != 0 || job->program.signal != 0 ||
         record_find(&job->record, &job->arena, RECORD_OUTCOME).data)) {
        job_lease_stop(job, JOB_STOP_LEFTOVERS);
        await_end(job);
    }
    program_finish(&job->program);
    if (job->program.filter_outwaited)
        terminal_note("%s: a process that the command left has not finished its output", job->id);
    const bool is_streamed = job_lease_flush(job);
    return judge(job, is_streamed);
}

/* The item is not at fault, and every other would fare the same. */
static enum result_exit give_up(struct job *job, int error)
{
    terminal_note("cannot run %s: %s", job->plan->argv[0], strerror(error));
    job->stop = JOB_STOP_ABORT;
    job_report(job,
               (struct job_outcome){JOB_OUTCOME_RELEASE, .reason = "the command did not start"});
    return RESULT_EXIT_FAILED;
}

/* The RECORD_CLAIM of the item. It leaves out the receipt, since only the runner is to settle. */
static struct bytes claim_of(struct job *job)
{
    static const char *const names[] = {"checkpoint",  "resumed", "memory",    "lastError",
                                        "interrupted", "choices", "a2aMessage"};

    json_object *claim = json_out_object();
    for (size_t i = 0; i < COUNT_OF(names); i++)
        json_out_raw(claim, names[i], json_scan_find(job->item, names[i]));
    const struct bytes json = compose_json(&job->arena, claim);
    return bytes_equal(json, bytes_of("{}")) ? (struct bytes){0} : json;
}

static int start(struct job *job)
{
    job_lease_start(job);
    /* Most commands record nothing, so they run all the same. */
    if (!record_open(&job->record, &job->arena, claim_of(job)) &&
        !atomic_exchange(&job->plan->lacks_record, true))
        terminal_note("cannot make a file in TMPDIR, so commands cannot record or recall: %s",
                      strerror(errno));
    const struct guardian_plan plan = {
        job->plan->argv,
        job_environment(&job->arena, job->plan, job->item, job->record.path),
        /* Two thirds of the lease are left when the runner dies, or more. */
        .orphan_grace = clock_earlier(JOB_LEASE_GRACE, job->plan->lease / 3),
        .temporary = job->record.path,
    };
    return program_start(&job->program, &plan);
}

enum result_exit job_run(struct job_runner *runner, struct bytes item)
{
    struct job job = {runner, runner->plan, item, .program.streams = runner->plan->streams};
    job.id = client_escape(&job.arena, pluck_text(&job.arena, item, "id"));
    job.receipt = client_escape(&job.arena, pluck_text(&job.arena, item, "receipt"));
    job.program.label = job.plan->quiet ? NULL : arena_printf(&job.arena, "%s: ", job.id);
    job.program.input = json_scan_find(item, "payload");
    if (job.plan->as_text && json_scan_kind(job.program.input) == JSON_SCAN_STRING)
        job.program.input = json_scan_text(&job.arena, job.program.input, NULL);

    client_interrupt_on(runner->client, job.plan->abort);
    const int error = start(&job);
    const enum result_exit status =
        error != 0 ? give_up(&job, error) : job_report(&job, supervise(&job));
    record_close(&job.record);
    job_lease_end(&job);
    program_free(&job.program);
    arena_free(&job.arena);
    return status;
}
