/* The declaration of an operation: its route, its rights, its fields, its rule and its reply.
 *
 * The REST decoder, the MCP schemas and docs/openapi.yaml are all made from it. */
#ifndef RESTANTE_CALL_OPERATION_H
#define RESTANTE_CALL_OPERATION_H

#include "base/result.h"
#include "call/field.h"
#include "call/shape.h"

enum call_access {
    CALL_OPEN,   /* no token: public, or the server's own work */
    CALL_READER, /* any role; an admin names the workspace */
    CALL_ANSWERER,
    CALL_AGENT,
    CALL_ADMIN,
};

enum call_trait {
    CALL_WRITES = 1 << 0,  /* nearly always, so it goes straight to a round */
    CALL_FREEZES = 1 << 1, /* it is refused during a freeze */
    CALL_SETTLES = 1 << 2, /* a read that settles what is overdue, if the store can be written */
    CALL_REPORTS_HEALTH = 1 << 3, /* its reply tells whether the store can be written */
    CALL_CLAIMS = 1 << 4,         /* it competes for items, and sets `call->claim` */
    CALL_FOR_CLIENTS = 1 << 5,    /* a client's token may make it, whatever its `access` */
    CALL_ADDS = 1 << 8,           /* it is refused past the quota, or on a full disk */
};

/* Where it departs from the usual over HTTP. */
enum http_trait {
    HTTP_BY_QUERY = 1 << 0,  /* its fields are in the query, whatever its method */
    HTTP_RESUMES = 1 << 1,   /* Last-Event-ID overrides the field `after` */
    HTTP_NO_COOKIE = 1 << 2, /* it takes only a bearer token */
    HTTP_SIGNS_IN = 1 << 3,  /* it sets the cookie and reads none */
    HTTP_OWN_BODY = 1 << 4,  /* its handler does the decoding */
    HTTP_MANY_KEYS = 1 << 5, /* Idempotency-Key is refused, lest its sender trust it */
    HTTP_PROBE = 1 << 6,     /* it answers HEAD too, and ignores a cache-busting query */
    HTTP_ENDS = 1 << 7,      /* a stream with a last event, after which a resume gets 204 */
};

struct call;
struct txn;

struct operation {
    enum call_access access;
    unsigned traits;

    /* The rest is absent from the server's own operations. A name in braces in the path is one of
     * the fields. The others are in the query for GET and DELETE, and in the body otherwise. */
    const char *method, *path;
    const char *name, *summary;
    const struct field *fields;
    int status; /* of a success, unless its shape gives another */
    unsigned http;
    const char *media_type, *content; /* of a reply that is not JSON, and what it holds */

    /* Names the rows that its rule will need, with record_want(). It changes no result. */
    void (*want)(struct txn *txn, int64_t workspace, const void *request);

    /* Whose wait it is likely to end. One of them then runs in the same round. */
    struct call_wait (*offers)(const void *request);

    /* Filled in by OPERATION(). */
    const char *request_tag;
    size_t request_size, reply_size;
    enum result (*run)(struct call *call, const void *request, void *reply);
    void (*show)(struct shape *out, const void *reply);
};

/* Defines `const struct operation symbol`, given
 *     enum result rule(struct call *, const struct request_tag *, struct reply_tag *);
 *     void shape(struct shape *, const struct reply_tag *);
 * and then its other members. */
#define OPERATION(symbol, rule, request_tag_, reply_tag, shape_, ...)                       \
    static enum result symbol##_run(struct call *call, const void *request, void *reply)    \
    {                                                                                       \
        return rule(call, (const struct request_tag_ *)request, (struct reply_tag *)reply); \
    }                                                                                       \
    static void symbol##_show(struct shape *out, const void *reply)                         \
    {                                                                                       \
        shape_(out, (const struct reply_tag *)reply);                                       \
    }                                                                                       \
    const struct operation symbol = {__VA_ARGS__,                                           \
                                     .request_tag = #request_tag_,                          \
                                     .request_size = sizeof(struct request_tag_),           \
                                     .reply_size = sizeof(struct reply_tag),                \
                                     .run = symbol##_run,                                   \
                                     .show = symbol##_show}

#define ROUTE(method_, path_, name_, summary_) \
    .method = #method_, .path = (path_), .name = (name_), .summary = (summary_)

#define EVENT_STREAM(content_) \
    .status = 200, .media_type = "text/event-stream", .content = (content_)

/* Appends the reply's JSON to `buffer`, and returns its status. */
static inline int operation_print(const struct operation *operation, const void *reply,
                                  struct buffer *buffer)
{
    struct shape out = shape_open(buffer);
    out.status = operation->status;
    operation->show(&out, reply);
    shape_close(&out);
    return out.status;
}

/* The caller takes over its `schema`. `status` is 0, or another that a success can have. */
static inline struct shape operation_describe(const struct operation *operation)
{
    struct shape out = shape_open_schema();
    operation->show(&out, shape_blank());
    return out;
}

static inline bool operation_takes_query(const struct operation *operation)
{
    return operation->method[0] != 'P' || (operation->http & HTTP_BY_QUERY);
}

#endif
