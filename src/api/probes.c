#include <string.h>

#include "api/handlers.h"
#include "api/task.h"
#include "service/tokens.h"

void probes_healthz(struct request *request)
{
    json_object *body = json_out_object();
    json_out_text(body, "status", "ok");
    request_reply(request, 200, NULL, body);
}

static void respond_ready(struct request *request, const struct job *job)
{
    const struct health_report *report = job->reply;
    const bool readable = job->result == RESULT_OK, ready = readable && report->writable;
    json_object *body =
        ready ? json_out_object()
              : encode_error(RESULT_STORE_UNAVAILABLE,
                             readable ? "the store cannot be written; the log says why"
                                      : "the store cannot be read; the log says why",
                             -1);
    json_out_bool(body, "store", ready);
    json_out_bool(body, "bus", request->runtime->bus.up);
    json_out_bool(body, "frozen", readable && report->frozen);
    request_reply(request, ready ? 200 : 503, ready ? NULL : "Retry-After: 1\r\n", body);
}

void probes_readyz(struct request *request)
{
    task_start(request, request->endpoint->service, respond_ready);
}

static void respond_with_metrics(struct request *request, const struct job *job)
{
    if (job->result != RESULT_OK && job->service == &snapshot_take_as_admin) {
        request_refuse_as(request, job);
        return;
    }
    struct buffer text = {0};
    runtime_write_metrics(request->runtime, job->result == RESULT_OK ? job->reply : NULL, &text);
    head_reply(request->exchange, 200, NULL, "text/plain; version=0.0.4; charset=utf-8",
               buffer_bytes(&text));
    buffer_free(&text);
    exchange_finish(request->exchange);
}

void probes_metrics(struct request *request)
{
    const char *peer = exchange_param(request->exchange, "REMOTE_ADDR");
    const bool local =
        peer && (strncmp(peer, "127.", strlen("127.")) == 0 || strcmp(peer, "::1") == 0);
    task_start(request, local ? &snapshot_take : &snapshot_take_as_admin, respond_with_metrics);
}

static void respond_to_nginx(struct request *request, const struct job *job)
{
    if (job->result != RESULT_OK) {
        request_refuse_as(request, job);
        return;
    }
    request_reply(request, 204,
                  arena_printf(&request->arena, "Restante-Identity: token:%s\r\n",
                               id_format(ID_TOKEN, job->call.caller.id).text),
                  NULL);
}

void probes_authorize(struct request *request)
{
    request->endpoint = &endpoint_whoami;
    task_start(request, &tokens_authorize, respond_to_nginx);
}
