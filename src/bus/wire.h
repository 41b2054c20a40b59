/* The bus speaks in single bytes on a unix socket. Any of them may be dropped. */
#ifndef RESTANTE_BUS_WIRE_H
#define RESTANTE_BUS_WIRE_H

#include <stdbool.h>
#include <sys/socket.h>

enum wire_signal {
    WIRE_HINT = 'h', /* the event log grew; the hub passes it on to the others */
    WIRE_PING = 'p', /* the hub sends it back */
};

/* It never waits: a peer whose socket is full has enough to read. */
static inline void wire_send(int fd, enum wire_signal signal)
{
    const char byte = (char)signal;
    send(fd, &byte, 1, MSG_DONTWAIT | MSG_NOSIGNAL);
}

struct wire_input {
    bool hint, ping, closed;
};

struct wire_input wire_read(int fd);

#endif
