/* The socket on which a turn's program asks its runner for what cannot wait until it has ended,
 * as all in record.h can. Each message is a JSON object and a NUL. */
#ifndef RESTANTE_CLI_RUNNER_SWITCHBOARD_H
#define RESTANTE_CLI_RUNNER_SWITCHBOARD_H

#include "base/arena.h"
#include "base/json_out.h"

#define SWITCHBOARD_VARIABLE "RESTANTE_SOCKET"

/* One end of a connection. */
struct switchboard_line {
    int fd;
    struct buffer heard;
    size_t taken; /* of `heard` */
};

/* A zeroed switchboard is closed. */
struct switchboard {
    const char *path;
    int listener;
    int news; /* readable when switchboard_next() has something */
};

/* The runner's side. False, with errno set, if the socket cannot be made. */
bool switchboard_open(struct switchboard *board, const char *path);
void switchboard_close(struct switchboard *board);

/* Whether there is news: `*line` is then one to listen to, or NULL for a caller to accept. */
bool switchboard_next(const struct switchboard *board, struct switchboard_line **line);

/* `line` must stay where it is until it is hung up. False sets errno. */
bool switchboard_accept(const struct switchboard *board, struct switchboard_line *line);

/* The program's side. False sets errno. */
bool switchboard_dial(const char *path, struct switchboard_line *line);

/* Frees `message`. False if the other side has gone. */
bool switchboard_say(struct switchboard_line *line, json_object *message);

/* Waits for more of what the other side says. False once that has gone. */
bool switchboard_listen(struct switchboard_line *line);

/* The next whole message that has been heard, valid until switchboard_listen(). */
bool switchboard_take(struct switchboard_line *line, struct bytes *message);

/* `board` is NULL on the program's side. */
void switchboard_hang_up(const struct switchboard *board, struct switchboard_line *line);

#endif
