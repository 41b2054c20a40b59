#include "bus/wire.h"

#include <errno.h>
#include <string.h>

struct wire_input wire_read(int fd)
{
    char bytes[4096];
    const ssize_t count = recv(fd, bytes, sizeof bytes, MSG_DONTWAIT);
    if (count <= 0)
        return (struct wire_input){.closed = count == 0 || (errno != EAGAIN && errno != EINTR)};
    return (struct wire_input){.hint = memchr(bytes, WIRE_HINT, (size_t)count) != NULL,
                               .ping = memchr(bytes, WIRE_PING, (size_t)count) != NULL};
}
