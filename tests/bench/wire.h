/* A loopback connection with one request in flight. A failure ends the run unless a call says
 * otherwise. */
#ifndef RESTANTE_BENCH_WIRE_H
#define RESTANTE_BENCH_WIRE_H

#include "base/buffer.h"

struct wire {
    int fd;
    struct ssl_st *tls;
    struct buffer out; /* the next request */
    struct buffer in;  /* what has come since the last one was sent */
};

enum wire_kind {
    WIRE_PLAIN,
    WIRE_TLS,
};

int wire_free_port(void);

/* False if nothing listens there, or it hangs up during the handshake. */
bool wire_try_open(struct wire *wire, int port, enum wire_kind kind);
void wire_open(struct wire *wire, int port, enum wire_kind kind);
void wire_close(struct wire *wire);

/* Sends `out`, and empties both buffers. */
void wire_send(struct wire *wire);

/* Adds to `in` what has arrived, without waiting. False if the server has hung up. */
bool wire_try_read(struct wire *wire);
void wire_read(struct wire *wire);

/* Returns once there is something to read. */
void wire_wait(const struct wire *wire);

#endif
