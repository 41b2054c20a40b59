#include "base/unix_socket.h"

#include <errno.h>
#include <stdalign.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    BACKLOG = 65535 /* the kernel lowers it; when it is full, nginx fails at once */
};

static int open_socket(const char *path, bool listening)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    const struct sockaddr *generic = (const struct sockaddr *)&address;
    const int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return -1;
    if (listening ? bind(fd, generic, sizeof address) == 0 && chmod(path, 0660) == 0 &&
                        listen(fd, BACKLOG) == 0
                  : connect(fd, generic, sizeof address) == 0)
        return fd;
    const int reason = errno;
    close(fd);
    errno = reason;
    return -1;
}

int unix_socket_connect(const char *path)
{
    return open_socket(path, false);
}

int unix_socket_listen(const char *path)
{
    struct stat status;
    if (lstat(path, &status) == 0 && S_ISSOCK(status.st_mode)) {
        const int probe = unix_socket_connect(path);
        if (probe >= 0)
            close(probe);
        else if (errno == ECONNREFUSED)
            unlink(path);
    }
    return open_socket(path, true);
}

bool unix_socket_send_fd(int socket, int fd)
{
    alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof fd)] = {0};
    const struct msghdr message = {.msg_control = control, .msg_controllen = sizeof control};
    struct cmsghdr *header = CMSG_FIRSTHDR(&message);
    *header = (struct cmsghdr){CMSG_LEN(sizeof fd), SOL_SOCKET, SCM_RIGHTS};
    memcpy(CMSG_DATA(header), &fd, sizeof fd);
    return sendmsg(socket, &message, 0) == 0;
}

int unix_socket_receive_fd(int socket)
{
    int fd = -1;
    alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof fd)];
    struct msghdr message = {.msg_control = control, .msg_controllen = sizeof control};
    if (recvmsg(socket, &message, MSG_CMSG_CLOEXEC) < 0)
        return -1;
    const struct cmsghdr *header = CMSG_FIRSTHDR(&message);
    if (header)
        memcpy(&fd, CMSG_DATA(header), sizeof fd);
    else
        errno = EMFILE;
    return fd;
}
