#include "http/exchange.h"

#include <fcgiapp.h>
#include <stdlib.h>
#include <sys/socket.h>

#include "base/bounds.h"
#include "base/memory.h"

/* libfcgi can neither resume a partial read nor survive EAGAIN, so the socket blocks. It does not
 * wait in practice. nginx has the whole request before it sends any of it. And a unix socket is
 * writable only when most of its buffer is free, so each such event is good for WRITE_CREDIT. */
enum {
    WRITE_CREDIT = 32 << 10,
    WRITE_OVERHEAD = 1 << 10, /* about what the kernel charges to the buffer for each write */
    STALL_SECONDS = 2,        /* then nginx has stopped in mid-request, and the connection goes */
    ENDING_SECONDS = 60,      /* that the end of a reply may wait for a reader to take any more */
};

struct exchange {
    struct listener *listener;
    struct list link;
    FCGX_Request fcgi;
    ev_io readable, writable;
    ev_timer patience;
    bool fresh; /* accepted, with its first request still to come */

    bool busy, finishing, broken;
    struct exchange_watcher *watcher;
    struct buffer body;
    bool body_too_large;
    struct buffer outbox;
    size_t outbox_sent;
    uint64_t written;
    size_t credit;
};

struct exchange *exchange_of(struct list *link)
{
    return CONTAINER_OF(link, struct exchange, link);
}

static void end_request(struct exchange *x, bool complete)
{
    struct exchange_watcher *watcher = x->watcher;
    x->watcher = NULL;
    if (watcher)
        watcher->on_end(watcher, complete);
    ev_io_stop(x->listener->loop, &x->writable);
    ev_timer_stop(x->listener->loop, &x->patience);
    buffer_free(&x->body);
    buffer_free(&x->outbox);
    x->busy = x->finishing = false;
}

void exchange_abort(struct exchange *x)
{
    end_request(x, false);
    ev_io_stop(x->listener->loop, &x->readable);
    FCGX_Free(&x->fcgi, x->fcgi.ipcFd >= 0);
    list_remove(&x->link);
    free(x);
}

void exchange_retire(struct exchange *x)
{
    /* After this nginx cannot start a request here, but one that has arrived can still be read. */
    if (!x->busy && !x->fresh)
        shutdown(x->readable.fd, SHUT_RD);
}

/* True if the outbox is now empty. What libfcgi has buffered stays there unless `flush`. */
static bool spend_credit(struct exchange *x, bool flush)
{
    const size_t left = x->outbox.size - x->outbox_sent;
    if (x->broken || x->credit <= WRITE_OVERHEAD)
        return false;
    const size_t count = left < x->credit - WRITE_OVERHEAD ? left : x->credit - WRITE_OVERHEAD;
    if (count > 0) {
        FCGX_PutStr(x->outbox.data + x->outbox_sent, (int)count, x->fcgi.out);
        if (flush || count < left)
            FCGX_FFlush(x->fcgi.out);
        x->broken = FCGX_GetError(x->fcgi.out) != 0; /* FCGX_FFlush() does not report them all */
        if (x->broken)
            return false;
        x->credit -= count + WRITE_OVERHEAD;
        x->outbox_sent += count;
        x->written += count;
    }
    if (count < left)
        return false;
    buffer_free(&x->outbox);
    x->outbox_sent = 0;
    return true;
}

static void await_writable(struct exchange *x)
{
    ev_io_start(x->listener->loop, &x->writable);
    if (x->broken)
        ev_feed_event(x->listener->loop, &x->writable, EV_WRITE);
    if (x->finishing)
        ev_timer_again(x->listener->loop, &x->patience);
}

void exchange_flush(struct exchange *x)
{
    if (!ev_is_active(&x->writable) && !exchange_is_clear(x) && !spend_credit(x, true))
        await_writable(x);
}

void exchange_finish(struct exchange *x)
{
    x->finishing = true;
    if (!spend_credit(x, false)) {
        await_writable(x);
        return;
    }
    /* libfcgi closes the socket if this last write fails, or if nginx did not ask to keep it. */
    const bool kept = x->fcgi.keepConnection;
    FCGX_Finish_r(&x->fcgi);
    const bool closed = x->fcgi.ipcFd < 0;
    end_request(x, !closed || !kept);
    if (closed || x->listener->draining)
        exchange_abort(x);
}

static void on_writable(struct ev_loop *loop, ev_io *watcher, int events)
{
    (void)events;
    struct exchange *x = CONTAINER_OF(watcher, struct exchange, writable);
    x->credit = WRITE_CREDIT;
    if (x->broken) {
        exchange_abort(x);
    } else if (x->finishing) {
        exchange_finish(x);
    } else if (!spend_credit(x, true)) {
        await_writable(x);
    } else {
        ev_io_stop(loop, watcher);
        x->watcher->on_drained(x->watcher);
    }
}

static void on_patience_over(struct ev_loop *loop, ev_timer *watcher, int events)
{
    (void)loop;
    (void)events;
    exchange_abort(CONTAINER_OF(watcher, struct exchange, patience));
}

/* To its very end, or the next request on the connection would be lost. */
static bool read_body(struct exchange *x)
{
    char part[16 << 10];
    x->body_too_large = false;
    for (int count; (count = FCGX_GetStr(part, sizeof part, x->fcgi.in)) > 0;) {
        x->body_too_large |= x->body.size + (size_t)count > BOUNDS_REQUEST_BYTES;
        if (!x->body_too_large)
            buffer_add(&x->body, (struct bytes){part, (size_t)count});
    }
    return FCGX_GetError(x->fcgi.in) == 0;
}

/* nginx sends nothing during a request, so input then means that the client has left. */
static void on_readable(struct ev_loop *loop, ev_io *watcher, int events)
{
    (void)loop;
    (void)events;
    struct exchange *x = CONTAINER_OF(watcher, struct exchange, readable);
    if (x->busy || FCGX_Accept_r(&x->fcgi) != 0 || !read_body(x)) {
        exchange_abort(x);
        return;
    }
    x->busy = true;
    x->fresh = false;
    x->outbox_sent = x->written = 0;
    x->credit = WRITE_CREDIT;
    x->listener->on_request(x->listener, x);
}

void exchange_open(struct listener *listener, int fd)
{
    const struct timeval stall = {.tv_sec = STALL_SECONDS};
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &stall, sizeof stall);
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &stall, sizeof stall);

    struct exchange *x = memory_new(sizeof *x);
    x->listener = listener;
    x->fresh = true;
    list_init(&x->link);
    list_append(&listener->exchanges, &x->link);
    /* With no listening socket of its own, FCGX_Accept_r() reads one request from ours, or fails.
     * Detached, it closes without lingering for two seconds. */
    FCGX_InitRequest(&x->fcgi, -1, 0);
    x->fcgi.ipcFd = fd;
    x->fcgi.keepConnection = 1;
    FCGX_Detach(&x->fcgi);
    ev_io_init(&x->readable, on_readable, fd, EV_READ);
    ev_io_init(&x->writable, on_writable, fd, EV_WRITE);
    ev_timer_init(&x->patience, on_patience_over, 0, ENDING_SECONDS);
    ev_io_start(listener->loop, &x->readable);
}

void exchange_watch(struct exchange *x, struct exchange_watcher *watcher)
{
    x->watcher = watcher;
}

const char *exchange_param(const struct exchange *x, const char *name)
{
    const char *value = FCGX_GetParam(name, x->fcgi.envp);
    return value && *value ? value : NULL;
}

struct bytes exchange_body(const struct exchange *x)
{
    return x->body_too_large ? (struct bytes){0} : buffer_bytes(&x->body);
}

int exchange_worker(const struct exchange *x)
{
    return x->listener->worker;
}

struct buffer *exchange_outbox(struct exchange *x)
{
    return &x->outbox;
}

uint64_t exchange_queued(const struct exchange *x)
{
    return x->written + (x->outbox.size - x->outbox_sent);
}

uint64_t exchange_written(const struct exchange *x)
{
    return x->written;
}
