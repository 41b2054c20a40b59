#include "promises/drills/disk.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "support/files.h"
#include "support/unit.h"

struct disk disk_new(void)
{
    const char *folder = files_temp_folder();
    struct disk disk = {.control_file = scratch_text("%s/fault", folder)};
    disk_set(&disk, DISK_SOUND);
    /* LD_PRELOAD splits at spaces, which the build folder's name may have. */
    const char *library = scratch_text("%s/disk_preload.so", folder);
    assert_int_equal(symlink(files_built("tests/promises/drills/disk_preload.so"), library), 0);
    const char *environment[] = {scratch_text("LD_PRELOAD=%s", library),
                                 scratch_text("DISK_FAULT_FILE=%s", disk.control_file),
                                 "ASAN_OPTIONS=abort_on_error=1:verify_asan_link_order=0", NULL};
    disk.environment = memcpy(scratch_new(sizeof environment), environment, sizeof environment);
    return disk;
}

void disk_set(const struct disk *disk, enum disk_fault fault)
{
    const int file = open(disk->control_file, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    assert_int_equal(write(file, &fault, sizeof fault), sizeof fault);
    close(file);
}

bool disk_has_hung(const struct disk *disk)
{
    return access(disk->control_file, X_OK) == 0;
}
