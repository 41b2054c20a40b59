/* Stream sockets at a path. Both are non-blocking, and give -1 with errno set on failure. */
#ifndef RESTANTE_BASE_UNIX_SOCKET_H
#define RESTANTE_BASE_UNIX_SOCKET_H

/* Mode 0660. It replaces a socket that a dead process left, but not one that is in use. */
int unix_socket_listen(const char *path);

int unix_socket_connect(const char *path);

#endif
