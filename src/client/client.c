#include "client/client.h"

#include <ctype.h>
#include <curl/curl.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "client/transfer.h"

/* How long past its hold a request may go unanswered. A busy store answers 503 well within it. */
#define SILENCE (20 * CLOCK_SECOND)

enum {
    TOKEN_FILE_BYTES = 4096
};

struct client {
    struct transfer_server server;
    char token[TOKEN_FILE_BYTES + 1]; /* once its file has been read again */
    int64_t least_silence;            /* after tries that went unanswered */
    struct transfer *transfer;
    int interrupt;
};

struct client *client_open(const struct client_config *config)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
    struct client *client = memory_new(sizeof *client);
    client->server.config = *config;
    client->interrupt = -1;
    client->transfer = client_new_transfer(client);
    return client;
}

void client_close(struct client *client)
{
    if (!client)
        return;
    transfer_close(client->transfer);
    free(client);
    curl_global_cleanup();
}

struct transfer *client_new_transfer(struct client *client)
{
    struct transfer *transfer = transfer_open(&client->server);
    transfer_interrupt_on(transfer, client->interrupt);
    return transfer;
}

void client_interrupt_on(struct client *client, int fd)
{
    client->interrupt = fd;
    transfer_interrupt_on(client->transfer, fd);
}

bool client_renew_token(struct client *client, const struct client_reply *reply)
{
    static const char bom[] = "\xEF\xBB\xBF";

    struct client_config *config = &client->server.config;
    if (reply->result != RESULT_UNAUTHENTICATED || !config->token_file)
        return false;
    /* It may be a pipe, which has nothing more to give. */
    const int fd = open(config->token_file, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return false;
    char text[TOKEN_FILE_BYTES + 1] = "";
    const bool is_read = read(fd, text, TOKEN_FILE_BYTES) > 0;
    close(fd);
    const size_t skipped = strncmp(text, bom, strlen(bom)) == 0 ? strlen(bom) : 0;
    const struct bytes token = bytes_trim(bytes_of(text + skipped));
    if (!is_read || !client_is_one_word(token) || bytes_equal(token, bytes_of(config->token)))
        return false;
    memcpy(client->token, token.data, token.size);
    client->token[token.size] = '\0';
    config->token = client->token;
    return true;
}

static struct client_reply exchange(struct client *client, struct arena *arena,
                                    const struct client_request *request)
{
    const int64_t wanted =
        request->silence > client->least_silence ? request->silence : client->least_silence;
    const int64_t silence = request->silence > 0 && wanted < SILENCE ? wanted : SILENCE;
    transfer_start(client->transfer, request, NULL);
    while (transfer_advance(client->transfer, request->hold + silence))
        continue;
    const struct client_reply reply = transfer_reply(client->transfer, arena);
    client->least_silence = reply.silent ? 2 * silence : 0;
    return reply;
}

struct client_reply client_try(struct client *client, struct arena *arena,
                               const struct client_request *request)
{
    struct client_reply reply = exchange(client, arena, request);
    if (client_renew_token(client, &reply))
        reply = exchange(client, arena, request);
    if (request->once && reply.uncertain)
        reply.transient = false;
    return reply;
}

bool client_pause(struct client *client, struct backoff *backoff, const struct client_reply *reply)
{
    if (!reply->transient)
        return false;
    const int64_t now = clock_steady();
    const int64_t pause = backoff_next(backoff, now, reply->retry_after);
    if (pause == BACKOFF_GIVE_UP)
        return false;
    if (client->server.config.retrying && reply->message)
        client->server.config.retrying(reply->message, pause);
    struct pollfd interrupt = {.fd = client->interrupt, .events = POLLIN};
    for (int64_t left = pause; left > 0; left = now + pause - clock_steady()) {
        if (poll(&interrupt, 1, (int)left) > 0)
            return false;
    }
    return true;
}

struct client_reply client_call(struct client *client, struct arena *arena,
                                const struct client_request *request, int64_t patience)
{
    struct backoff backoff = {.patience = patience};
    for (bool uncertain = false;;) {
        struct client_reply reply = client_try(client, arena, request);
        uncertain = reply.uncertain = reply.uncertain || uncertain;
        if (!client_pause(client, &backoff, &reply))
            return reply;
    }
}

bool client_is_one_word(struct bytes text)
{
    for (size_t i = 0; i < text.size; i++) {
        if (!isgraph((unsigned char)text.data[i]))
            return false;
    }
    return text.size > 0;
}

const char *client_escape(struct arena *arena, const char *text)
{
    char *escaped = memory_checked(curl_easy_escape(NULL, text, 0));
    const char *copy = arena_copy(arena, bytes_of(escaped)).data;
    curl_free(escaped);
    return copy;
}
