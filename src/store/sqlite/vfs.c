#include "store/sqlite/vfs.h"

#include <pthread.h>
#include <stdalign.h>
#include <string.h>

#include "base/log.h"
#include "base/memory.h"
#include "store/sqlite/scrub.h"

enum {
    /* A file of SQLite's need not take more than its largest page in one write. */
    LARGEST_WRITE = 64 << 10,
    SMALLEST_PAGE = 512,
};

/* While COMMIT runs. SQLite syncs the log before it lets anybody see a commit, so until then its
 * writes can be held back and joined: it would make two system calls for each page. */
struct commit {
    bool synced;
    bool is_sealed;  /* that sync has come, and nothing is held back any more */
    int64_t written; /* bytes, held back or not */
    char *held;      /* room for LARGEST_WRITE */
    int size;        /* of what is held back */
    sqlite3_int64 offset;
};

/* It follows the real VFS's file in memory. `methods` are that file's, but for a few. */
struct file {
    sqlite3_io_methods methods;
    const sqlite3_io_methods *real;

    struct commit *commit; /* of a log, or NULL */

    bool scrubbing;
    int64_t most_bytes; /* while scrubbing, the store is no larger than this */
};

static sqlite3_vfs *real_vfs;

static struct file *file_of(const sqlite3_file *base)
{
    return CONTAINER_OF(base->pMethods, struct file, methods);
}

static int log_flush(sqlite3_file *base)
{
    const struct file *file = file_of(base);
    struct commit *commit = file->commit;
    if (!commit || commit->size == 0)
        return SQLITE_OK;
    const int size = commit->size;
    commit->size = 0;
    return file->real->xWrite(base, commit->held, size, commit->offset);
}

static int log_write(sqlite3_file *base, const void *bytes, int size, sqlite3_int64 offset)
{
    const struct file *file = file_of(base);
    struct commit *commit = file->commit;
    if (!commit || commit->is_sealed)
        return file->real->xWrite(base, bytes, size, offset);
    commit->written += size;
    const bool joins =
        offset == commit->offset + commit->size && commit->size + size <= LARGEST_WRITE;
    const int code = joins ? SQLITE_OK : log_flush(base);
    if (code != SQLITE_OK)
        return code;
    if (size > LARGEST_WRITE)
        return file->real->xWrite(base, bytes, size, offset);
    commit->offset = offset - commit->size;
    memcpy(commit->held + commit->size, bytes, (size_t)size);
    commit->size += size;
    return SQLITE_OK;
}

static int log_read(sqlite3_file *base, void *bytes, int size, sqlite3_int64 offset)
{
    const int code = log_flush(base);
    return code != SQLITE_OK ? code : file_of(base)->real->xRead(base, bytes, size, offset);
}

/* A sync that comes before any page is for the header of a log that starts again. Without it, a
 * power cut could bring back part of the old log, so it is never left out. */
static int log_sync(sqlite3_file *base, int flags)
{
    struct commit *commit = file_of(base)->commit;
    const int code = log_flush(base);
    if (commit)
        commit->is_sealed = commit->written >= SMALLEST_PAGE;
    if (code != SQLITE_OK || (commit && commit->is_sealed && !commit->synced))
        return code;
    return file_of(base)->real->xSync(base, flags);
}

/* SQLite writes the main file a page at a time. */
static int main_write(sqlite3_file *base, const void *bytes, int size, sqlite3_int64 offset)
{
    const struct file *file = file_of(base);
    uint8_t clean[SCRUB_LARGEST_PAGE];
    const bool scrubbed = file->scrubbing && offset + size <= file->most_bytes &&
                          scrub_page(bytes, (size_t)size, file->most_bytes / size, clean);
    return file->real->xWrite(base, scrubbed ? clean : bytes, size, offset);
}

static void note_size(struct file *file, int64_t bytes)
{
    if (bytes > file->most_bytes)
        file->most_bytes = bytes;
}

/* Before its first write, a checkpoint asks the file's size, and hints at any that is larger. */
static int main_size(sqlite3_file *base, sqlite3_int64 *size)
{
    struct file *file = file_of(base);
    const int code = file->real->xFileSize(base, size);
    if (code == SQLITE_OK)
        note_size(file, *size);
    return code;
}

static int main_control(sqlite3_file *base, int operation, void *argument)
{
    struct file *file = file_of(base);
    if (operation == SQLITE_FCNTL_CKPT_START || operation == SQLITE_FCNTL_CKPT_DONE)
        file->scrubbing = operation == SQLITE_FCNTL_CKPT_START;
    else if (operation == SQLITE_FCNTL_SIZE_HINT)
        note_size(file, *(const sqlite3_int64 *)argument);
    return file->real->xFileControl(base, operation, argument);
}

static int open_file(sqlite3_vfs *vfs, const char *name, sqlite3_file *base, int flags, int *got)
{
    const int code = real_vfs->xOpen(real_vfs, name, base, flags, got);
    if (code != SQLITE_OK || !(flags & (SQLITE_OPEN_MAIN_DB | SQLITE_OPEN_WAL)))
        return code;
    struct file *file = (struct file *)(void *)((char *)base + vfs->szOsFile) - 1;
    *file = (struct file){.methods = *base->pMethods, .real = base->pMethods};
    if (flags & SQLITE_OPEN_WAL) {
        file->methods.xWrite = log_write;
        file->methods.xRead = log_read;
        file->methods.xSync = log_sync;
    } else {
        file->methods.xWrite = main_write;
        file->methods.xFileSize = main_size;
        file->methods.xFileControl = main_control;
    }
    base->pMethods = &file->methods;
    return SQLITE_OK;
}

static const char our_name[] = "restante";

static void register_vfs(void)
{
    static sqlite3_vfs vfs;
    real_vfs = memory_checked(sqlite3_vfs_find(NULL));
    const int padding = -real_vfs->szOsFile & (int)(alignof(struct file) - 1);
    vfs = *real_vfs;
    vfs.zName = our_name;
    vfs.szOsFile += padding + (int)sizeof(struct file);
    vfs.xOpen = open_file;
    sqlite3_vfs_register(&vfs, false);
}

const char *vfs_name(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_vfs);
    return our_name;
}

static int run(sqlite3_stmt *statement)
{
    (void)sqlite3_step(statement); /* the reset repeats its error */
    return sqlite3_reset(statement);
}

int vfs_commit(sqlite3_stmt *statement, bool synced)
{
    sqlite3_file *log = NULL;
    sqlite3_file_control(sqlite3_db_handle(statement), "main", SQLITE_FCNTL_JOURNAL_POINTER,
                         (void *)&log);
    /* A copy that the CLI opens may not be in WAL mode. */
    if (!log->pMethods || log->pMethods->xWrite != log_write)
        return run(statement);

    struct file *file = file_of(log);
    char held[LARGEST_WRITE];
    struct commit commit = {.synced = synced, .held = held};
    file->commit = &commit;
    const int code = run(statement);
    /* Nothing is left by now unless `synchronous` has been lowered, as a test's control does. */
    if (code == SQLITE_OK && log_flush(log) != SQLITE_OK)
        log_bug("a commit ended with no sync, and cannot be written");
    file->commit = NULL;
    return code;
}

void vfs_scrub_copy(sqlite3 *to, int64_t bytes)
{
    sqlite3_file *base = NULL;
    sqlite3_file_control(to, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&base);
    file_of(base)->scrubbing = true;
    note_size(file_of(base), bytes);
}
