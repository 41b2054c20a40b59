#include "api/request_run.h"

#include "api/delivery.h"
#include "base/clock.h"
#include "base/memory.h"

struct run {
    struct request *request;
    request_responder *respond;
    struct waiter waiter;
    int64_t deadline;
    struct delivery delivery;
    int64_t workspace;
    const char *attending; /* the mailbox that it is parked on */
};

static void on_done(struct job *job)
{
    struct run *run = CONTAINER_OF(job, struct run, waiter.job);
    struct request *request = run->request;
    const struct call *call = &job->call;
    /* The failure of a round that it joined on a guess does not end its wait. */
    if (job->result == RESULT_OK
            ? call->again
            : job->result == RESULT_STORE_UNAVAILABLE && run->waiter.is_early) {
        waiter_retry(&run->waiter, 0);
        return;
    }
    run->attending = NULL;
    if (job->result == RESULT_OK)
        run->workspace = call->workspace.id;
    if (job->result == RESULT_OK && call->wait.topic != CALL_NO_WAIT &&
        !request->runtime->stopping && clock_steady() < run->deadline &&
        !run->waiter.is_cancelled && request_park(request, job)) {
        run->attending = call->wait.topic == CALL_ON_MAILBOX ? call->wait.name : NULL;
        waiter_park(&run->waiter, run->deadline);
        return;
    }
    delivery_add_claimed(&run->delivery, job);
    struct arena used = job->arena; /* not to be kept while the reply is written */
    job->arena = (struct arena){0};
    run->respond(request, job);
    arena_free(&used);
}

static void on_end(struct request *request, bool complete)
{
    struct run *run = request->state;
    waiter_release(&run->waiter);
    if (complete)
        delivery_settle(&run->delivery, request->runtime, 0);
    delivery_abandon(&run->delivery, request->runtime, run->workspace, run->attending);
}

void request_run(struct request *request, const struct operation *operation,
                 request_responder *respond)
{
    request_run_cancellable(request, operation, respond, NULL);
}

void request_run_cancellable(struct request *request, const struct operation *operation,
                             request_responder *respond, struct receiving_wait *wait)
{
    struct run *run = arena_new(&request->arena, sizeof *run);
    if (request->on_end == on_end) { /* what the last run claimed is yet to be written */
        struct run *last = request->state;
        waiter_release(&last->waiter);
        run->delivery = last->delivery;
        run->workspace = last->workspace;
    }
    run->request = request;
    run->respond = respond;
    run->deadline = request->wait > 0 ? clock_steady() + request->wait + 1 : 0;
    request_init_job(request, &run->waiter.job, operation, request->input);
    run->waiter.job.on_done = on_done;
    waiter_init(&run->waiter, &request->runtime->waiters);
    run->waiter.competes = operation->traits & CALL_CLAIMS;
    run->waiter.wait = wait;
    request->state = run;
    request->on_end = on_end;
    if (run->waiter.competes)
        scheduler_start_eagerly(&request->runtime->scheduler, &run->waiter.job);
    else
        scheduler_start(&request->runtime->scheduler, &run->waiter.job);
}
