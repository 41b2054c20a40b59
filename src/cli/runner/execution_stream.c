#include "cli/runner/execution_stream.h"

#include "cli/compose.h"

/* Escaping can make text six times as long, and a batch must still fit in a request. */
enum {
    CHUNK_BYTES = 64 << 10,
    BATCH_CHUNKS = 8,
};

static struct bytes without_cut_character(struct bytes text)
{
    for (size_t back = 1; back <= 3 && back <= text.size; back++) {
        const uint8_t byte = (uint8_t)text.data[text.size - back];
        if ((byte & 0xC0) == 0x80)
            continue;
        const size_t length = byte >= 0xF0 ? 4 : byte >= 0xE0 ? 3 : byte >= 0xC0 ? 2 : 1;
        text.size -= length > back ? back : 0;
        break;
    }
    return text;
}

static struct bytes next_chunk(const struct execution_stream *stream, struct bytes output,
                               bool is_whole)
{
    const struct bytes rest = {output.data + stream->taken, output.size - stream->taken};
    if (rest.size > CHUNK_BYTES)
        return without_cut_character((struct bytes){rest.data, CHUNK_BYTES});
    return is_whole ? rest : without_cut_character(rest);
}

bool execution_stream_has_more(const struct execution_stream *stream, struct bytes output,
                               bool is_whole)
{
    return stream->batch_chunks > 0 || next_chunk(stream, output, is_whole).size > 0;
}

struct bytes execution_stream_batch(struct execution_stream *stream, struct bytes output,
                                    bool is_whole)
{
    if (stream->batch.size > 0)
        return buffer_bytes(&stream->batch);
    json_object *body = json_out_object();
    json_out_int(body, "offset", stream->stored);
    json_object *chunks = json_out_add(body, "chunks", json_out_array());
    for (struct bytes chunk; stream->batch_chunks < BATCH_CHUNKS &&
                             (chunk = next_chunk(stream, output, is_whole)).size > 0;) {
        struct buffer text = {0};
        compose_add_utf8(&text, chunk);
        json_out_bytes(chunks, NULL, buffer_bytes(&text));
        buffer_free(&text);
        stream->taken += chunk.size;
        stream->batch_chunks++;
    }
    json_out_finish(body, &stream->batch);
    return buffer_bytes(&stream->batch);
}

void execution_stream_confirm(struct execution_stream *stream)
{
    stream->stored += stream->batch_chunks;
    stream->batch_chunks = 0;
    buffer_free(&stream->batch);
}

void execution_stream_free(struct execution_stream *stream)
{
    buffer_free(&stream->batch);
}
