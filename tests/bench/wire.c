#include "wire.h"

#include <arpa/inet.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"

#define PATIENCE (30 * CLOCK_SECOND)

static struct sockaddr_in loopback(int port)
{
    return (struct sockaddr_in){
        .sin_family = AF_INET,
        .sin_port = htons((uint16_t)port),
        .sin_addr.s_addr = htonl(INADDR_LOOPBACK),
    };
}

static int new_socket(void)
{
    const int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0)
        err(EXIT_FAILURE, "socket");
    return fd;
}

int wire_free_port(void)
{
    const int fd = new_socket();
    struct sockaddr_in address = loopback(0);
    socklen_t size = sizeof address;
    if (bind(fd, (struct sockaddr *)&address, size) != 0 ||
        getsockname(fd, (struct sockaddr *)&address, &size) != 0)
        err(EXIT_FAILURE, "cannot find a free port");
    close(fd);
    return ntohs(address.sin_port);
}

static void wait_for(const struct wire *wire, short event)
{
    if (poll(&(struct pollfd){.fd = wire->fd, .events = event}, 1, PATIENCE) != 1)
        errx(EXIT_FAILURE, "the server was silent for %g s", clock_seconds(PATIENCE));
}

/* No certificate is checked: the benchmark has just started the server, and times no handshake. */
static bool shake_hands(struct wire *wire)
{
    static SSL_CTX *context;
    if (!context) {
        context = memory_checked(SSL_CTX_new(TLS_client_method()));
        SSL_CTX_set_read_ahead(context, 1); /* one system call for a record, not two */
    }
    wire->tls = memory_checked(SSL_new(context));
    SSL_set_fd(wire->tls, wire->fd);
    for (int result; (result = SSL_connect(wire->tls)) != 1; wait_for(wire, POLLIN)) {
        if (SSL_get_error(wire->tls, result) != SSL_ERROR_WANT_READ)
            return false;
    }
    return true;
}

bool wire_try_open(struct wire *wire, int port, enum wire_kind kind)
{
    *wire = (struct wire){.fd = new_socket()};
    const struct sockaddr_in address = loopback(port);
    if (connect(wire->fd, (const struct sockaddr *)&address, sizeof address) == 0 &&
        setsockopt(wire->fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) == 0 &&
        fcntl(wire->fd, F_SETFL, O_NONBLOCK) == 0 && (kind == WIRE_PLAIN || shake_hands(wire)))
        return true;
    wire_close(wire);
    return false;
}

void wire_open(struct wire *wire, int port, enum wire_kind kind)
{
    if (!wire_try_open(wire, port, kind))
        errx(EXIT_FAILURE, "cannot connect to port %d", port);
}

void wire_close(struct wire *wire)
{
    SSL_free(wire->tls);
    ERR_clear_error();
    close(wire->fd);
    buffer_free(&wire->out);
    buffer_free(&wire->in);
    *wire = (struct wire){.fd = -1};
}

/* Whether a read or write that gave `result` should be tried again. */
static bool would_block(const struct wire *wire, ssize_t result)
{
    if (!wire->tls)
        return result < 0 && errno == EAGAIN;
    const int error = SSL_get_error(wire->tls, (int)result);
    return error == SSL_ERROR_WANT_READ || error == SSL_ERROR_WANT_WRITE;
}

void wire_send(struct wire *wire)
{
    for (struct bytes rest = buffer_bytes(&wire->out); rest.size > 0;) {
        const ssize_t sent = wire->tls ? SSL_write(wire->tls, rest.data, (int)rest.size)
                                       : write(wire->fd, rest.data, rest.size);
        if (sent > 0)
            rest = (struct bytes){rest.data + sent, rest.size - (size_t)sent};
        else if (would_block(wire, sent))
            wait_for(wire, POLLOUT);
        else
            errx(EXIT_FAILURE, "the server hung up before a request");
    }
    wire->out.size = wire->in.size = 0;
    buffer_add_text(&wire->in, "");
}

bool wire_try_read(struct wire *wire)
{
    char piece[SSL3_RT_MAX_PLAIN_LENGTH];
    do {
        const ssize_t size = wire->tls ? SSL_read(wire->tls, piece, sizeof piece)
                                       : read(wire->fd, piece, sizeof piece);
        if (size <= 0)
            return would_block(wire, size);
        buffer_add(&wire->in, (struct bytes){piece, (size_t)size});
    } while (wire->tls && SSL_has_pending(wire->tls));
    return true;
}

void wire_read(struct wire *wire)
{
    const size_t before = wire->in.size;
    if (!wire_try_read(wire) && wire->in.size == before)
        errx(EXIT_FAILURE, "the server hung up before its reply");
}

void wire_wait(const struct wire *wire)
{
    wait_for(wire, POLLIN);
}
