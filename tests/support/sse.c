#include "support/sse.h"

#include <string.h>

struct sse sse_adopt(struct http_call *call)
{
    const struct sse stream = {.call = call, .head = http_await_head(call)};
    assert_status(stream.head, 200);
    assert_contains(http_header(stream.head, "Content-Type"), "text/event-stream");
    return stream;
}

struct sse sse_open(struct caller caller, const char *path, const char *const *headers)
{
    return sse_adopt(http_start(caller, (struct http_request){.path = path, .headers = headers}));
}

static struct sse_frame parse(struct bytes lines)
{
    struct sse_frame frame = {.event = ""};
    while (lines.data) {
        struct bytes value = bytes_split(&lines, '\n');
        const struct bytes name = bytes_split(&value, ':');
        const char *text = scratch_copy(value);
        text += *text == ' ';
        if (bytes_equal(name, bytes_of("event")))
            frame.event = text;
        else if (bytes_equal(name, bytes_of("id")))
            frame.id = text;
        else if (bytes_equal(name, bytes_of("data")))
            frame.data = frame.data ? scratch_text("%s\n%s", frame.data, text) : text;
    }
    return frame;
}

static bool take_frame(struct sse *stream, struct sse_frame *frame)
{
    const struct bytes body = http_body_so_far(stream->call);
    const char *start = body.data + stream->consumed;
    const char *end = memmem(start, body.size - stream->consumed, "\n\n", 2);
    if (!end)
        return false;
    *frame = parse((struct bytes){start, (size_t)(end - start)});
    stream->consumed = (size_t)(end - body.data) + 2;
    return true;
}

bool sse_poll(struct sse *stream, struct sse_frame *frame, int64_t patience)
{
    for (const int64_t limit = clock_steady() + patience; !take_frame(stream, frame);) {
        if (http_done(stream->call) || clock_steady() >= limit)
            return false;
        http_pump(limit - clock_steady());
    }
    return true;
}

/* A NULL `event` is any. */
static struct sse_frame await_event(struct sse *stream, const char *event)
{
    struct sse_frame frame;
    for (const int64_t limit = clock_steady() + PATIENCE;
         sse_poll(stream, &frame, limit - clock_steady());) {
        if (event ? strcmp(frame.event, event) == 0 : *frame.event != '\0')
            return frame;
    }
    const struct bytes body = http_body_so_far(stream->call);
    unit_fail(UNIT_HERE, "the stream %s before %s; it last sent:\n%s",
              http_done(stream->call) ? "ended" : "fell silent", event ? event : "another event",
              body.data + (body.size > 1000 ? body.size - 1000 : 0));
}

struct sse_frame sse_next(struct sse *stream)
{
    return await_event(stream, NULL);
}

struct sse_frame sse_await(struct sse *stream, const char *event)
{
    return await_event(stream, event);
}
