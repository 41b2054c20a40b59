#include "support/files.h"

#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/buffer.h"
#include "cli/tree_paths.h"
#include "support/unit.h"

static char temp_root[PATH_MAX];
static pid_t temp_owner;

/* Every test program is BUILD/tests/FOLDER/NAME. */
const char *files_built(const char *name)
{
    char program[PATH_MAX];
    assert_non_null(realpath("/proc/self/exe", program));
    char *folder = program;
    while (strcmp(basename(folder), "tests") != 0)
        folder = dirname(folder);
    return scratch_text("%s/%s", dirname(folder), name);
}

const char *files_source(const char *name)
{
    return files_built(scratch_text(TREE_BUILD_TO_SOURCE "/%s", name));
}

/* A destructor runs after every atexit handler, and so after the stacks have stopped. */
__attribute__((destructor)) static void remove_temp_root(void)
{
    if (temp_owner == getpid())
        files_remove(temp_root);
}

const char *files_temp_folder(void)
{
    if (!temp_owner) {
        const char *parent = getenv("TMPDIR");
        snprintf(temp_root, sizeof temp_root, "%s/restante-test-XXXXXX", parent ? parent : "/tmp");
        assert_non_null(mkdtemp(temp_root));
        temp_owner = getpid();
    }
    char path[PATH_MAX + sizeof "/XXXXXX"];
    snprintf(path, sizeof path, "%s/XXXXXX", temp_root);
    assert_non_null(mkdtemp(path));
    return scratch_text("%s", path);
}

const char *files_read(const char *path, ...)
{
    SCRATCH_FORMATTED(name, scratch_vtext, path);
    const int file = open(name, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return NULL;
    struct buffer content = {0};
    char block[16384];
    for (ssize_t size; (size = read(file, block, sizeof block)) > 0;)
        buffer_add(&content, (struct bytes){block, (size_t)size});
    close(file);
    const char *text = scratch_copy(buffer_bytes(&content));
    buffer_free(&content);
    return text;
}

void files_write(const char *path, const char *text)
{
    FILE *file = fopen(path, "we");
    if (!file || fputs(text, file) < 0 || fclose(file) != 0)
        unit_fail(UNIT_HERE, "cannot write %s", path);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status;
    (void)type;
    (void)walk;
    (void)remove(path);
    return 0;
}

void files_remove(const char *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}
