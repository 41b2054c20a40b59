#include "api/handlers.h"
#include "api/task.h"
#include "base/memory.h"
#include "service/dead_letters.h"
#include "service/sessions.h"

#define SET_COOKIE(rest) \
    "Set-Cookie: " REQUEST_COOKIE "=" rest "; Path=/; HttpOnly; Secure; SameSite=Strict\r\n"

static void reply(struct request *request, const struct job *job, const char *headers)
{
    const struct endpoint *endpoint = request->endpoint;
    if (job->result != RESULT_OK) {
        request_refuse_as(request, job);
        return;
    }
    const int status = endpoint->status_of ? endpoint->status_of(job->reply) : endpoint->status;
    request_reply(request, status, headers, status == 204 ? NULL : endpoint->encode(job->reply));
}

static void respond_plainly(struct request *request, const struct job *job)
{
    reply(request, job, NULL);
}

void rest_plain(struct request *request)
{
    task_start(request, request->endpoint->service, respond_plainly);
}

static void respond_with_cookie(struct request *request, const struct job *job)
{
    const struct tokens_view *view = job->reply;
    reply(request, job, arena_printf(&request->arena, SET_COOKIE("%s"), view->secret.text));
}

void rest_sign_in(struct request *request)
{
    task_start(request, request->endpoint->service, respond_with_cookie);
}

/* It does not ask the store, so that signing out works when nothing else does. */
void rest_sign_out(struct request *request)
{
    request_reply(request, request->endpoint->status, SET_COOKIE("; Max-Age=0"), NULL);
}

/* The code is in the fragment, which reaches neither a log nor a link preview. */
static void respond_with_url(struct request *request, const struct job *job)
{
    if (job->result != RESULT_OK) {
        request_refuse_as(request, job);
        return;
    }
    const struct sessions_invitation *invitation = job->reply;
    const struct bytes host = bytes_of(exchange_param(request->exchange, "HTTP_HOST"));
    json_object *body = request->endpoint->encode(invitation);
    json_out_text(body, "url",
                  arena_printf(&request->arena, "https://%s/console/view.html#%s",
                               host.data && bytes_are_utf8(host) ? host.data : "localhost",
                               invitation->code.text));
    request_reply(request, request->endpoint->status, NULL, body);
}

void rest_invite(struct request *request)
{
    task_start(request, request->endpoint->service, respond_with_url);
}

struct listing_reply {
    struct request *request;
    struct waiter waiter;
    bool begun, has_entries;
};

/* Each part is read only when the one before has been written. */
static void on_part(struct job *job)
{
    struct listing_reply *listing = CONTAINER_OF(job, struct listing_reply, waiter.job);
    struct request *request = listing->request;
    struct buffer *out = exchange_outbox(request->exchange);
    if (job->result != RESULT_OK) {
        if (listing->begun) /* the array stays open, so no client takes it for whole */
            exchange_abort(request->exchange);
        else
            request_refuse_as(request, job);
        return;
    }
    if (!listing->begun) {
        head_start_stream(request->exchange, "application/json");
        buffer_add_text(out, "[");
        listing->begun = true;
    }
    const struct dead_letters_part *part = job->reply;
    for (size_t i = 0; i < part->count; i++, listing->has_entries = true) {
        buffer_add_text(out, listing->has_entries ? "," : "");
        json_out_finish(request->endpoint->encode(&part->at[i]), out);
    }
    if (!job->call.again) {
        buffer_add_text(out, "]");
        exchange_finish(request->exchange);
        return;
    }
    exchange_flush(request->exchange);
    if (exchange_is_clear(request->exchange))
        waiter_retry(&listing->waiter, 0);
}

static void on_part_written(struct request *request)
{
    waiter_retry(&((struct listing_reply *)request->state)->waiter, 0);
}

static void on_listing_end(struct request *request, bool complete)
{
    (void)complete;
    waiter_release(&((struct listing_reply *)request->state)->waiter);
}

void rest_dead_letters(struct request *request)
{
    struct listing_reply *listing = arena_new(&request->arena, sizeof *listing);
    listing->request = request;
    request_init_job(request, &listing->waiter.job, request->endpoint->service, request->input);
    listing->waiter.job.on_done = on_part;
    waiter_init(&listing->waiter);
    request->state = listing;
    request->on_drained = on_part_written;
    request->on_end = on_listing_end;
    job_start(&listing->waiter.job);
}
