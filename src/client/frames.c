#include "client/frames.h"

#include <string.h>

void frames_feed(struct frames *frames, struct bytes more)
{
    if (frames->consumed > 0) {
        frames->input.size -= frames->consumed;
        memmove(frames->input.data, frames->input.data + frames->consumed, frames->input.size);
        frames->consumed = 0;
    }
    buffer_add(&frames->input, more);
}

/* A line ends in CR, LF or both. */
static bool take_line(struct frames *frames, struct bytes *line)
{
    const struct bytes input = buffer_bytes(&frames->input);
    if (frames->after_cr && frames->consumed < input.size) {
        frames->consumed += input.data[frames->consumed] == '\n';
        frames->after_cr = false;
    }
    for (size_t end = frames->consumed; end < input.size; end++) {
        if (input.data[end] == '\n' || input.data[end] == '\r') {
            *line = (struct bytes){input.data + frames->consumed, end - frames->consumed};
            frames->after_cr = input.data[end] == '\r';
            frames->consumed = end + 1;
            return true;
        }
    }
    return false;
}

static void replace(struct buffer *buffer, struct bytes content)
{
    buffer->size = 0;
    buffer_add(buffer, content);
}

static void read_field(struct frames *frames, struct bytes value)
{
    const struct bytes name = bytes_split(&value, ':');
    if (value.size > 0 && value.data[0] == ' ')
        value = (struct bytes){value.data + 1, value.size - 1};
    if (bytes_equal(name, bytes_of("event"))) {
        replace(&frames->type, value);
    } else if (bytes_equal(name, bytes_of("id"))) {
        replace(&frames->id, value);
    } else if (bytes_equal(name, bytes_of("data"))) {
        buffer_add(&frames->data, value);
        buffer_add_text(&frames->data, "\n");
    }
}

/* The buffers are emptied, but their bytes stay until the next frame overwrites them. */
static bool end_frame(struct frames *frames, struct frames_event *event)
{
    const bool has_data = frames->data.size > 0;
    if (frames->id.size > 0)
        replace(&frames->last_id, buffer_bytes(&frames->id));
    if (has_data)
        *event = (struct frames_event){frames->type.size > 0 ? frames->type.data : "message",
                                       {frames->data.data, frames->data.size - 1}};
    frames->type.size = frames->data.size = frames->id.size = 0;
    return has_data;
}

bool frames_next(struct frames *frames, struct frames_event *event)
{
    for (struct bytes line; take_line(frames, &line);) {
        if (line.size > 0)
            read_field(frames, line);
        else if (end_frame(frames, event))
            return true;
    }
    return false;
}

void frames_restart(struct frames *frames)
{
    buffer_free(&frames->input);
    buffer_free(&frames->type);
    buffer_free(&frames->data);
    buffer_free(&frames->id);
    *frames = (struct frames){.last_id = frames->last_id};
}

void frames_free(struct frames *frames)
{
    frames_restart(frames);
    buffer_free(&frames->last_id);
}
