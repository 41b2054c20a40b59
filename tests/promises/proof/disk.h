/* A SQLite VFS over the real one, which can fail any call and knows what has not been synced.
 *
 * It never syncs for real, so the tests do not wait for the disk. Hooks and tracking are for one
 * thread. */
#ifndef RESTANTE_PROOF_DISK_H
#define RESTANTE_PROOF_DISK_H

#include <stdbool.h>
#include <stdint.h>

enum disk_call {
    DISK_OPEN,
    DISK_READ,
    DISK_WRITE,
    DISK_TRUNCATE,
    DISK_SYNC,
    DISK_SIZE,
    DISK_LOCK,
    DISK_MAP,
    DISK_CALL_COUNT
};

/* Runs before each call on the store or its log, and gives SQLITE_OK or the error that the call is
 * to fail with. What it does with SQLite itself goes unseen. */
typedef int disk_hook(enum disk_call call, bool on_log, void *data);

/* Makes this SQLite's default VFS. */
void disk_install(void);

/* NULL for none. */
void disk_set_hook(disk_hook *hook, void *data);

/* From now on, keeps track of what is synced of the closed store at `path`. NULL ends that. */
void disk_track(const char *path);

/* Writes at `path` the store and the log as a power cut now could leave them. Each sector written
 * since its file's last sync is there with a chance of `percent`. */
void disk_cut_power(const char *path, uint32_t percent);

#endif
