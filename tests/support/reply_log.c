#include "support/reply_log.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/json_out.h"
#include "base/log.h"

enum {
    KINDS = 4096,
    MOST_OF_A_KIND = 20,
    LARGEST_BODY = 64 << 10,
};

static int file = -1;

static void open_file(void)
{
    const char *build = getenv("RESTANTE_BUILD");
    if (!build)
        return;
    const char *folder = scratch_text("%s/tests/replies", build);
    mkdir(folder, 0777);
    file = open(scratch_text("%s/%s", folder, program_invocation_short_name),
                O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666);
}

/* Hexadecimal digits are left out, so that ids and receipts do not each make a kind. */
static size_t kind_of(const char *method, const char *path, int status)
{
    size_t hash = (size_t)status + strlen(method);
    for (; *path; path++)
        hash = strchr("0123456789abcdef", *path) ? hash : hash * 31 + (unsigned char)*path;
    return hash % KINDS;
}

void reply_log_add(const char *method, const char *path, struct reply reply)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static atomic_int counts[KINDS];

    pthread_once(&once, open_file);
    if (file < 0 || reply.status == 0 || strcmp(method, "HEAD") == 0 ||
        strlen(reply.body) > LARGEST_BODY ||
        atomic_fetch_add(&counts[kind_of(method, path, reply.status)], 1) >= MOST_OF_A_KIND)
        return;
    const char *type = http_header(reply, "Content-Type");
    json_object *entry = json_out_object();
    json_out_text(entry, "method", method);
    json_out_text(entry, "path", path);
    json_out_int(entry, "status", reply.status);
    json_out_text(entry, "type", type ? type : "");
    json_out_text(entry, "body", reply.body);
    struct buffer line = {0};
    json_out_finish(entry, &line);
    buffer_add_text(&line, "\n");
    if (write(file, line.data, line.size) != (ssize_t)line.size)
        log_bug("cannot record a reply: %s", strerror(errno));
    buffer_free(&line);
}
