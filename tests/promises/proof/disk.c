#include "promises/proof/disk.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "promises/proof/dice.h"
#include "support/files.h"
#include "support/unit.h"

enum {
    SECTOR = 512,
    MOST_TRACKED_BYTES = 4 << 20,
};

struct image {
    size_t size;
    char bytes[MOST_TRACKED_BYTES];
};

struct tracked {
    struct image written, synced;
};

/* The real VFS's file follows it. */
struct file {
    sqlite3_file base;
    bool is_log;
    struct tracked *tracked;
};

static sqlite3_vfs *real_vfs;
static disk_hook *hook;
static void *hook_data;
static bool in_hook;
static char *tracked_path;
static struct tracked tracked_store, tracked_log;

static sqlite3_file *real(sqlite3_file *file)
{
    return (sqlite3_file *)((struct file *)file + 1);
}

static struct tracked *tracked(sqlite3_file *file)
{
    return ((struct file *)file)->tracked;
}

static int announce(sqlite3_file *file, enum disk_call call)
{
    if (!hook || in_hook)
        return SQLITE_OK;
    in_hook = true;
    const int code = hook(call, ((struct file *)file)->is_log, hook_data);
    in_hook = false;
    return code;
}

static void resize(struct image *image, size_t size)
{
    assert_true(size <= sizeof image->bytes);
    if (size > image->size)
        memset(image->bytes + image->size, 0, size - image->size);
    image->size = size;
}

static void put(struct image *image, size_t offset, const void *bytes, size_t size)
{
    if (offset + size > image->size)
        resize(image, offset + size);
    memcpy(image->bytes + offset, bytes, size);
}

static void copy(struct image *to, const struct image *from)
{
    to->size = 0;
    put(to, 0, from->bytes, from->size);
}

static int file_close(sqlite3_file *file)
{
    return real(file)->pMethods->xClose(real(file));
}

static int file_read(sqlite3_file *file, void *bytes, int size, sqlite3_int64 offset)
{
    const int code = announce(file, DISK_READ);
    return code ? code : real(file)->pMethods->xRead(real(file), bytes, size, offset);
}

static int file_write(sqlite3_file *file, const void *bytes, int size, sqlite3_int64 offset)
{
    const int code = announce(file, DISK_WRITE);
    if (code) /* a write that fails may have done a part */
        size /= 2;
    if (tracked(file))
        put(&tracked(file)->written, (size_t)offset, bytes, (size_t)size);
    const int real_code = real(file)->pMethods->xWrite(real(file), bytes, size, offset);
    return code ? code : real_code;
}

static int file_truncate(sqlite3_file *file, sqlite3_int64 size)
{
    const int code = announce(file, DISK_TRUNCATE);
    if (!code && tracked(file))
        resize(&tracked(file)->written, (size_t)size);
    return code ? code : real(file)->pMethods->xTruncate(real(file), size);
}

static int file_sync(sqlite3_file *file, int flags)
{
    (void)flags;
    const int code = announce(file, DISK_SYNC);
    if (!code && tracked(file))
        copy(&tracked(file)->synced, &tracked(file)->written);
    return code;
}

static int file_size(sqlite3_file *file, sqlite3_int64 *size)
{
    const int code = announce(file, DISK_SIZE);
    return code ? code : real(file)->pMethods->xFileSize(real(file), size);
}

static int file_lock(sqlite3_file *file, int level)
{
    const int code = announce(file, DISK_LOCK);
    return code ? code : real(file)->pMethods->xLock(real(file), level);
}

static int file_unlock(sqlite3_file *file, int level)
{
    return real(file)->pMethods->xUnlock(real(file), level);
}

static int file_is_reserved(sqlite3_file *file, int *reserved)
{
    return real(file)->pMethods->xCheckReservedLock(real(file), reserved);
}

static int file_control(sqlite3_file *file, int operation, void *argument)
{
    return real(file)->pMethods->xFileControl(real(file), operation, argument);
}

static int file_sector_size(sqlite3_file *file)
{
    return real(file)->pMethods->xSectorSize(real(file));
}

static int file_traits(sqlite3_file *file)
{
    return real(file)->pMethods->xDeviceCharacteristics(real(file));
}

static int shared_map(sqlite3_file *file, int page, int size, int extend, void volatile **memory)
{
    const int code = announce(file, DISK_MAP);
    return code ? code : real(file)->pMethods->xShmMap(real(file), page, size, extend, memory);
}

static int shared_lock(sqlite3_file *file, int first, int count, int flags)
{
    const int code = flags & SQLITE_SHM_LOCK ? announce(file, DISK_LOCK) : SQLITE_OK;
    return code ? code : real(file)->pMethods->xShmLock(real(file), first, count, flags);
}

static void shared_barrier(sqlite3_file *file)
{
    real(file)->pMethods->xShmBarrier(real(file));
}

static int shared_unmap(sqlite3_file *file, int remove)
{
    return real(file)->pMethods->xShmUnmap(real(file), remove);
}

/* Version 2 has no memory-mapped reads, so every read comes through here. */
static const sqlite3_io_methods methods = {
    .iVersion = 2,
    .xClose = file_close,
    .xRead = file_read,
    .xWrite = file_write,
    .xTruncate = file_truncate,
    .xSync = file_sync,
    .xFileSize = file_size,
    .xLock = file_lock,
    .xUnlock = file_unlock,
    .xCheckReservedLock = file_is_reserved,
    .xFileControl = file_control,
    .xSectorSize = file_sector_size,
    .xDeviceCharacteristics = file_traits,
    .xShmMap = shared_map,
    .xShmLock = shared_lock,
    .xShmBarrier = shared_barrier,
    .xShmUnmap = shared_unmap,
};

static int open_file(sqlite3_vfs *vfs, const char *name, sqlite3_file *base, int flags, int *got)
{
    (void)vfs;
    struct file *file = (struct file *)base;
    *file = (struct file){.is_log = flags & SQLITE_OPEN_WAL};
    if (tracked_path && flags & (SQLITE_OPEN_MAIN_DB | SQLITE_OPEN_WAL) &&
        strcmp(sqlite3_filename_database(name), tracked_path) == 0)
        file->tracked = file->is_log ? &tracked_log : &tracked_store;
    int code = announce(base, DISK_OPEN);
    if (!code)
        code = real_vfs->xOpen(real_vfs, name, real(base), flags, got);
    if (!code)
        base->pMethods = &methods;
    return code;
}

void disk_install(void)
{
    static sqlite3_vfs vfs;
    if (real_vfs)
        return;
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0); /* the driver's own call would come too late */
    real_vfs = sqlite3_vfs_find(NULL);
    vfs = *real_vfs;
    vfs.zName = "test-disk";
    vfs.szOsFile += (int)sizeof(struct file);
    vfs.xOpen = open_file;
    assert_int_equal(sqlite3_vfs_register(&vfs, true), SQLITE_OK);
}

void disk_set_hook(disk_hook *new_hook, void *data)
{
    hook = new_hook;
    hook_data = data;
    in_hook = false;
}

void disk_track(const char *path)
{
    free(tracked_path);
    tracked_path = path ? memory_checked(realpath(path, NULL)) : NULL;
    if (!path)
        return;
    struct image *image = &tracked_store.written;
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    const ssize_t size = read(file, image->bytes, sizeof image->bytes);
    close(file);
    assert_true(size > 0);
    image->size = (size_t)size;
    copy(&tracked_store.synced, image);
    tracked_log.written.size = tracked_log.synced.size = 0;
}

static void write_remains(const char *path, const struct tracked *file, uint32_t percent)
{
    static struct image remains;
    const struct image *written = &file->written;
    copy(&remains, &file->synced);
    for (size_t at = 0; percent > 0 && at < written->size; at += SECTOR) {
        if (dice_chance(percent))
            put(&remains, at, written->bytes + at,
                written->size - at < SECTOR ? written->size - at : SECTOR);
    }
    unlink(path); /* ext4 would flush a file that is truncated and written again */
    const int out = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    assert_int_equal(write(out, remains.bytes, remains.size), remains.size);
    close(out);
}

void disk_cut_power(const char *path, uint32_t percent)
{
    write_remains(path, &tracked_store, percent);
    write_remains(scratch_text("%s-wal", path), &tracked_log, percent);
}
