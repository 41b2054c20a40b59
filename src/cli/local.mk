noinst_LIBRARIES += libcli.a
libcli_a_SOURCES = \
	src/cli/catalog.c src/cli/catalog.h \
	src/cli/command.c src/cli/command.h \
	src/cli/dispatch.c src/cli/dispatch.h \
	src/cli/duration.c src/cli/duration.h \
	src/cli/help.c src/cli/help.h \
	src/cli/invocation.c src/cli/invocation.h \
	src/cli/terminal.c src/cli/terminal.h \
	src/cli/token.h

CLI_LINK = libcli.a $(BASE_LINK)

bin_PROGRAMS += restante
restante_SOURCES = src/cli/main.c
restante_LDADD = $(CLI_LINK)
