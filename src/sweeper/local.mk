noinst_LIBRARIES += libsweeper.a
libsweeper_a_SOURCES = \
	src/sweeper/sweeper.c src/sweeper/sweeper.h \
	src/sweeper/textfile.c src/sweeper/textfile.h

sbin_PROGRAMS += restante-sweeper
restante_sweeper_SOURCES = src/sweeper/main.c
restante_sweeper_LDADD = libsweeper.a $(RUNTIME_LINK) $(SYSTEMD_LIBS)
