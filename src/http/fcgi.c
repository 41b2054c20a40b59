#include "http/fcgi.h"

#include <string.h>
#include <sys/socket.h>

void fcgi_adopt(FCGX_Request *request, int fd)
{
    FCGX_InitRequest(request, -1, 0);
    request->ipcFd = fd;
    request->keepConnection = 1;
    FCGX_Detach(request); /* or a close would linger for two seconds */
}

enum fcgi_ending fcgi_finish(FCGX_Request *request)
{
    const bool was_to_be_kept = request->keepConnection;
    FCGX_Finish_r(request);
    return request->ipcFd >= 0 ? FCGI_KEPT : was_to_be_kept ? FCGI_BROKEN : FCGI_CLOSED;
}

void fcgi_close(FCGX_Request *request)
{
    FCGX_Free(request, request->ipcFd >= 0);
}

bool fcgi_awaits_get(int fd)
{
    static const char pair[] = "\016\003REQUEST_METHODGET"; /* two lengths, a name and a value */

    char start[64];
    const ssize_t size = recv(fd, start, sizeof start, MSG_PEEK | MSG_DONTWAIT);
    return size > 0 && memmem(start, (size_t)size, pair, strlen(pair));
}
