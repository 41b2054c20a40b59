check_LIBRARIES += libsupport.a
libsupport_a_SOURCES = \
	tests/support/api.c tests/support/api.h \
	tests/support/cable.c tests/support/cable.h \
	tests/support/cli.c tests/support/cli.h \
	tests/support/database.c tests/support/database.h \
	tests/support/feed.c tests/support/feed.h \
	tests/support/files.c tests/support/files.h \
	tests/support/footprint.c tests/support/footprint.h \
	tests/support/http.c tests/support/http.h \
	tests/support/json.c tests/support/json.h \
	tests/support/json_cases.c tests/support/json_cases.h \
	tests/support/process.c tests/support/process.h \
	tests/support/reply_log.c tests/support/reply_log.h \
	tests/support/scratch.c tests/support/scratch.h \
	tests/support/small_disk.c tests/support/small_disk.h \
	tests/support/sql.c tests/support/sql.h \
	tests/support/sse.c tests/support/sse.h \
	tests/support/stack.c tests/support/stack.h \
	tests/support/stack_log.c tests/support/stack_log.h \
	tests/support/unit.c tests/support/unit.h

# What a test links unless it says otherwise: tests_unit_NAME_LDADD = libmore.a $(LDADD).
LDADD = libsupport.a $(BASE_LINK) $(CURL_LIBS) $(SQLITE_LIBS) $(CMOCKA_LIBS)

# For LD_PRELOAD. nginx loads one too, so they are built without CFLAGS and any sanitizer in them.
PRELOADS = tests/support/clock_shift.so tests/support/crash_at.so
check_DATA += $(PRELOADS)
CLEANFILES += $(PRELOADS)
EXTRA_DIST += $(PRELOADS:.so=.c)
$(PRELOADS): %.so: %.c
	$(AM_V_CCLD)$(MKDIR_P) $(@D) && $(CC) -D_GNU_SOURCE $(AM_CFLAGS) -O2 -shared -fPIC -o $@ $<

# For the tests written in JavaScript.
check_PROGRAMS += tests/support/databases
EXTRA_DIST += tests/support/databases.mjs tests/support/node.sh tests/support/sse.mjs \
	tests/support/stack.mjs tests/package.json tests/package-lock.json tests/tsconfig.json \
	tests/eslint.config.mjs tests/.npmrc .prettierrc
