# One program for each row of docs/degraded-modes.md, or for a fault that needs its own set-up.
C_TESTS += tests/drills/bus
C_TESTS += tests/drills/damage
C_TESTS += tests/drills/freeze
C_TESTS += tests/drills/full_disk
C_TESTS += tests/drills/hung_writer
C_TESTS += tests/drills/outdated
C_TESTS += tests/drills/restarts
C_TESTS += tests/drills/unreadable
C_TESTS += tests/drills/unwritable
C_TESTS += tests/drills/writer

libsupport_a_SOURCES += \
	tests/drills/disk.c tests/drills/disk.h \
	tests/drills/drill.c tests/drills/drill.h

# nginx loads it too, so it is built without CFLAGS and any sanitizer in them.
check_DATA += tests/drills/disk_preload.so
CLEANFILES += tests/drills/disk_preload.so
EXTRA_DIST += tests/drills/disk_preload.c
tests/drills/disk_preload.so: tests/drills/disk_preload.c tests/drills/disk.h
	$(AM_V_CCLD)$(MKDIR_P) $(@D) && $(CC) -D_GNU_SOURCE $(AM_CFLAGS) -O2 -shared -fPIC -o $@ $<
