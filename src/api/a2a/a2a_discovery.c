#include "api/a2a/a2a_discovery.h"

#include <sodium.h>
#include <string.h>
#include <time.h>

#include "api/a2a/a2a_respond.h"
#include "api/request_run.h"
#include "base/clock.h"
#include "base/memory.h"
#include "operations/a2a/cards.h"

enum {
    CACHE_SECONDS = 300
};

/* Its refusal is never sent, so that a stranger cannot tell a private card from none. */
static enum result get_public(struct call *call, const struct a2a_request *request,
                              struct cards_card *card)
{
    int64_t workspace;
    CALL_TRY(call_find_workspace(call, call->credentials.workspace, &workspace));
    call->workspace = workspace_get(call->txn, workspace);
    CALL_TRY(cards_find(call, request->queue, card));
    return card->is_public ? RESULT_OK
                           : txn_refuse(call->txn, RESULT_UNAUTHENTICATED, "it is private");
}

static enum result get_private(struct call *call, const struct a2a_request *request,
                               struct cards_card *card)
{
    CALL_TRY(call_need_queue(call, request->queue));
    return cards_find(call, request->queue, card);
}

OPERATION(a2a_discovery_public, get_public, a2a_request, cards_card, shape_nothing, CALL_OPEN, 0);
OPERATION(a2a_discovery_private, get_private, a2a_request, cards_card, shape_nothing, CALL_READER,
          CALL_FOR_CLIENTS);

static void show_interfaces(struct shape *out, const struct cards_card *card)
{
    static const char *const bindings[] = {"JSONRPC", "HTTP+JSON"};

    /* Without its last slash, since each path of HTTP+JSON starts with one. */
    const struct bytes url = {card->url, strlen(card->url) - 1};
    SHOW_TIMES (out, "supportedInterfaces", each, COUNT_OF(bindings)) {
        SHOW(&each.element, ALWAYS, bytes, "url", url, NULL);
        SHOW(&each.element, ALWAYS, text, "protocolBinding", bindings[each.count - 1], NULL);
        SHOW(&each.element, ALWAYS, text, "protocolVersion", A2A_VERSION, NULL);
    }
    SHOW(out, ALWAYS, json, "capabilities",
         bytes_of("{\"streaming\":true,\"pushNotifications\":false,\"extendedAgentCard\":false}"),
         NULL);
    SHOW(out, ALWAYS, json, "securitySchemes",
         bytes_of("{\"bearer\":{\"httpAuthSecurityScheme\":{\"scheme\":\"Bearer\"}}}"), NULL);
    SHOW(out, ALWAYS, json, "securityRequirements",
         bytes_of("[{\"schemes\":{\"bearer\":{\"list\":[]}}}]"), NULL);
}

static void show_modes(struct shape *out, const char *name, const struct name_list *modes)
{
    const struct name_list usual = {(const char *[]){"text/plain", "application/json"}, 2};
    SHOW(out, ALWAYS, names, name, modes->count > 0 ? modes : &usual, NULL);
}

static void show_agent_card(struct shape *out, struct cards_card card)
{
    /* A2A requires a skill. */
    struct cards_skill whole = {bytes_of(card.queue), card.name, card.description,
                                .tags = {&card.queue, 1}};
    if (card.skills.count == 0) {
        card.skills.at = &whole;
        card.skills.count = 1;
    }
    SHOW(out, ALWAYS, bytes, "name", card.name, NULL);
    SHOW(out, ALWAYS, bytes, "description", card.description, NULL);
    SHOW(out, ALWAYS, bytes, "version", card.version, NULL);
    show_interfaces(out, &card);
    show_modes(out, "defaultInputModes", &card.input_modes);
    show_modes(out, "defaultOutputModes", &card.output_modes);
    SHOW_EACH(out, "skills", cards_show_skill, &card.skills);
}

static const char *tag_of(struct arena *arena, struct bytes body)
{
    uint8_t hash[crypto_generichash_BYTES_MIN];
    char hex[2 * sizeof hash + 1];
    crypto_generichash(hash, sizeof hash, (const uint8_t *)body.data, body.size, NULL, 0);
    return arena_printf(arena, "\"%s\"", sodium_bin2hex(hex, sizeof hex, hash, sizeof hash));
}

#define HTTP_DATE "%a, %d %b %Y %H:%M:%S GMT"

/* HTTP's dates are whole seconds, and a card can change twice in one. So a copy is current only if
 * its date is past the change, and is dated so as soon as that is not in the future. */
static const char *date_of(struct arena *arena, const struct cards_card *card)
{
    const time_t date = clock_earlier(card->updated_at + CLOCK_SECOND, clock_wall()) / CLOCK_SECOND;
    struct tm utc;
    char text[64];
    strftime(text, sizeof text, HTTP_DATE, gmtime_r(&date, &utc));
    return arena_printf(arena, "%s", text);
}

static bool is_held(const struct exchange *exchange, const struct cards_card *card, const char *tag)
{
    const char *tags = exchange_param(exchange, "HTTP_IF_NONE_MATCH");
    if (tags)
        return strstr(tags, tag) || strcmp(tags, "*") == 0;
    const char *date = exchange_param(exchange, "HTTP_IF_MODIFIED_SINCE");
    struct tm utc = {0};
    return date && strptime(date, HTTP_DATE, &utc) &&
           timegm(&utc) > card->updated_at / CLOCK_SECOND;
}

static void respond(struct request *request, const struct job *job)
{
    if (job->result != RESULT_OK) {
        a2a_respond_refuse(request, a2a_fault_of(job->result), job->call.refusal.message);
        return;
    }
    const struct cards_card *card = job->reply;
    struct buffer body = {0};
    SHAPE_PRINT(&body, show_agent_card, *card);
    const char *tag = tag_of(&request->arena, buffer_bytes(&body));
    const char *headers = arena_printf(&request->arena,
                                       "Cache-Control: %s, max-age=%d\r\nETag: "
                                       "%s\r\nLast-Modified: %s\r\nVary: Accept, Origin\r\n",
                                       card->is_public ? "public" : "private", CACHE_SECONDS, tag,
                                       date_of(&request->arena, card));
    if (is_held(request->exchange, card, tag))
        headers_reply(request->exchange, 304, headers, NULL, (struct bytes){0});
    else
        headers_reply(request->exchange, 200, headers, a2a_respond_media_type(request),
                      buffer_bytes(&body));
    buffer_free(&body);
    exchange_finish(request->exchange);
}

static void respond_if_public(struct request *request, const struct job *job)
{
    if (job->result == RESULT_OK || job->result == RESULT_STORE_UNAVAILABLE)
        respond(request, job);
    else
        request_run(request, &a2a_discovery_private, respond);
}

void a2a_discovery_serve(struct request *request)
{
    request_run(request, &a2a_discovery_public, respond_if_public);
}
