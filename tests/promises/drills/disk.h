/* A stack whose disk can be made to fail, with no privilege. */
#ifndef RESTANTE_DRILLS_DISK_H
#define RESTANTE_DRILLS_DISK_H

#include <stdbool.h>

/* What the store's files then get from the system. */
enum disk_fault {
    DISK_SOUND,
    DISK_FULL,        /* ENOSPC, even for an overwrite, as on a copy-on-write file system */
    DISK_WRITES_FAIL, /* EIO */
    DISK_SYNCS_FAIL,
    DISK_ALL_FAILS,
    DISK_SYNCS_HANG, /* for as long as the fault lasts */
};

enum {
    DISK_HUNG_MODE = 0755 /* that a hanging sync gives the control file */
};

struct disk {
    const char *control_file;
    const char *const *environment; /* for the programs that are to use it */
};

struct disk disk_new(void);
void disk_set(const struct disk *disk, enum disk_fault fault);

/* Whether any sync has met DISK_SYNCS_HANG. */
bool disk_has_hung(const struct disk *disk);

#endif
