#include "cli/runner/switchboard.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/json_scan.h"

enum {
    READ_BYTES = 64 << 10,
    /* A caller reads its reply at once. One that is suspended must not cost the run its lease. */
    REPLY_SECONDS = 5,
};

static void close_keeping_errno(int fd)
{
    const int error = errno;
    if (fd >= 0)
        close(fd);
    errno = error;
}

/* An address holds 107 bytes, which TMPDIR may pass, so the folder goes by a descriptor. */
static int open_socket(const char *path, bool listens)
{
    struct arena arena = {0};
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    const int folder =
        open(arena_printf(&arena, "%.*s.", (int)(name - path), path), O_PATH | O_CLOEXEC);
    const int fd = folder < 0 ? -1 : socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    const struct sockaddr *generic = (const struct sockaddr *)&address;
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/%s", folder, name);
    const bool is_open = fd >= 0 && (listens ? fchmod(fd, S_IRUSR | S_IWUSR) == 0 &&
                                                   bind(fd, generic, sizeof address) == 0 &&
                                                   listen(fd, SOMAXCONN) == 0
                                             : connect(fd, generic, sizeof address) == 0);
    close_keeping_errno(folder);
    close_keeping_errno(is_open ? -1 : fd);
    arena_free(&arena);
    return is_open ? fd : -1;
}

static bool watch(int news, int fd, struct switchboard_line *line)
{
    return epoll_ctl(news, EPOLL_CTL_ADD, fd, &(struct epoll_event){EPOLLIN, {.ptr = line}}) == 0;
}

bool switchboard_open(struct switchboard *board, const char *path)
{
    const int news = epoll_create1(EPOLL_CLOEXEC),
              listener = news < 0 ? -1 : open_socket(path, true);
    if (listener >= 0 && watch(news, listener, NULL)) {
        *board = (struct switchboard){path, listener, news};
        return true;
    }
    close_keeping_errno(listener);
    close_keeping_errno(news);
    return false;
}

void switchboard_close(struct switchboard *board)
{
    if (board->path) {
        unlink(board->path);
        close(board->listener);
        close(board->news);
    }
    *board = (struct switchboard){0};
}

bool switchboard_next(const struct switchboard *board, struct switchboard_line **line)
{
    struct epoll_event event;
    if (!board->path || epoll_wait(board->news, &event, 1, 0) != 1)
        return false;
    *line = event.data.ptr;
    return true;
}

bool switchboard_accept(const struct switchboard *board, struct switchboard_line *line)
{
    const struct timeval patience = {.tv_sec = REPLY_SECONDS};
    *line = (struct switchboard_line){.fd = accept4(board->listener, NULL, NULL, SOCK_CLOEXEC)};
    if (line->fd >= 0 &&
        setsockopt(line->fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience) == 0 &&
        watch(board->news, line->fd, line))
        return true;
    close_keeping_errno(line->fd);
    return false;
}

bool switchboard_dial(const char *path, struct switchboard_line *line)
{
    *line = (struct switchboard_line){.fd = open_socket(path, false)};
    return line->fd >= 0;
}

bool switchboard_say(struct switchboard_line *line, json_object *message)
{
    struct buffer text = {0};
    json_out_finish(message, &text);
    size_t sent = 0;
    for (ssize_t more; sent <= text.size; sent += more > 0 ? (size_t)more : 0) {
        more = send(line->fd, text.data + sent, text.size + 1 - sent, MSG_NOSIGNAL);
        if (more < 0 && errno != EINTR)
            break;
    }
    const bool is_said = sent > text.size;
    buffer_free(&text);
    return is_said;
}

bool switchboard_listen(struct switchboard_line *line)
{
    struct buffer *heard = &line->heard;
    if (line->taken > 0) {
        heard->size -= line->taken;
        memmove(heard->data, heard->data + line->taken, heard->size);
        line->taken = 0;
    }
    char chunk[READ_BYTES];
    const ssize_t got = recv(line->fd, chunk, sizeof chunk, 0);
    if (got > 0)
        buffer_add(heard, (struct bytes){chunk, (size_t)got});
    return got > 0 || (got < 0 && errno == EINTR);
}

bool switchboard_take(struct switchboard_line *line, struct bytes *message)
{
    const struct bytes heard = buffer_bytes(&line->heard);
    struct bytes rest = {heard.data + line->taken, heard.size - line->taken};
    const struct bytes text = bytes_split(&rest, '\0');
    if (!rest.data)
        return false;
    line->taken += text.size + 1;
    struct json_scan_fault fault;
    if (!json_scan(text, message, &fault))
        *message = (struct bytes){0};
    return true;
}

void switchboard_hang_up(const struct switchboard *board, struct switchboard_line *line)
{
    /* Closing is not enough while another thread's new guardian has a copy of the descriptor. */
    if (board)
        epoll_ctl(board->news, EPOLL_CTL_DEL, line->fd, NULL);
    close(line->fd);
    buffer_free(&line->heard);
}
