/* libfcgi, on a connection that we accept and keep.
 *
 * libfcgi wants to own the listening socket and to block in accept(), and has no call that gives it
 * a connection. So this module, and no other, uses two fields of FCGX_Request that fcgiapp.h calls
 * private: `ipcFd` and `keepConnection`. The struct is the caller's to allocate, so its layout is
 * part of the library's ABI. */
#ifndef RESTANTE_HTTP_FCGI_H
#define RESTANTE_HTTP_FCGI_H

#include <fcgiapp.h>
#include <stdbool.h>

/* FCGX_Accept_r() then reads one request from `fd`, or fails. */
void fcgi_adopt(FCGX_Request *request, int fd);

enum fcgi_ending {
    FCGI_KEPT,   /* for the next request */
    FCGI_CLOSED, /* as nginx asked */
    FCGI_BROKEN, /* and closed, before all was written */
};

/* Writes the end of the reply, and says what has become of the connection. */
enum fcgi_ending fcgi_finish(FCGX_Request *request);

/* Closes the connection, if libfcgi has not. */
void fcgi_close(FCGX_Request *request);

/* Whether the request that waits on `fd` is a GET. It takes nothing from the socket, and is only
 * a hint: it expects the method among the first parameters, where pool.conf has it. */
bool fcgi_awaits_get(int fd);

#endif
