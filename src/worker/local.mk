noinst_LIBRARIES += libworker.a
libworker_a_SOURCES = \
	src/worker/pool.c src/worker/pool.h \
	src/worker/roster.c src/worker/roster.h \
	src/worker/worker.c src/worker/worker.h

sbin_PROGRAMS += restanted
restanted_SOURCES = src/worker/main.c
restanted_LDADD = libworker.a $(API_LINK) $(SYSTEMD_LIBS)
