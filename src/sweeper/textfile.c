#include "sweeper/textfile.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/arena.h"

bool textfile_write(const char *path, struct bytes text)
{
    /* The exporter reads only *.prom, and runs as another user. */
    struct arena arena = {0};
    const char *draft = arena_printf(&arena, "%s.tmp", path);
    unlink(draft);
    FILE *file = fopen(draft, "wxe");
    bool done = file && fchmod(fileno(file), 0644) == 0 &&
                fwrite(text.data, 1, text.size, file) == text.size;
    if (file && fclose(file) != 0)
        done = false;
    done = done && rename(draft, path) == 0;
    const int reason = errno;
    arena_free(&arena);
    errno = reason;
    return done;
}
