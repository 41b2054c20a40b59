/* Non-blocking unix sockets. A function that gives a descriptor gives -1 and errno on failure. */
#ifndef RESTANTE_BASE_UNIX_SOCKET_H
#define RESTANTE_BASE_UNIX_SOCKET_H

#include <stdbool.h>

/* Mode 0660. It replaces a socket that a dead process left, but not one that is in use. */
int unix_socket_listen(const char *path);

int unix_socket_connect(const char *path);

/* Pass a copy of `fd` to another process, through a pair of datagram sockets. */
bool unix_socket_send_fd(int socket, int fd);
int unix_socket_receive_fd(int socket);

#endif
