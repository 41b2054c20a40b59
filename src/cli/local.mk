noinst_LIBRARIES += libcli.a
libcli_a_SOURCES = \
	src/cli/catalog.c src/cli/catalog.h \
	src/cli/command.c src/cli/command.h \
	src/cli/dispatch.c src/cli/dispatch.h \
	src/cli/duration.c src/cli/duration.h \
	src/cli/help.c src/cli/help.h \
	src/cli/invocation.c src/cli/invocation.h \
	src/cli/serve.c src/cli/serve.h \
	src/cli/serve_children.c src/cli/serve_children.h \
	src/cli/serve_folder.c src/cli/serve_folder.h \
	src/cli/serve_nginx.c src/cli/serve_nginx.h \
	src/cli/serve_parts.c src/cli/serve_parts.h \
	src/cli/terminal.c src/cli/terminal.h \
	src/cli/token.h

CLI_LINK = libcli.a $(CLIENT_LINK) $(BASE_LINK)

bin_PROGRAMS += restante
restante_SOURCES = src/cli/main.c
restante_LDADD = $(CLI_LINK)

# Relative, so that neither a build tree nor an installed one minds being moved.
relative_path = "$$(realpath -ms --relative-to='$(1)' '$(2)')"
BUILT_SOURCES += src/cli/tree_paths.h
src/cli/tree_paths.h: Makefile
	$(AM_V_GEN)$(MKDIR_P) $(@D) && printf '#define %s "%s"\n' \
	    TREE_BUILD_TO_SOURCE "$$(realpath --relative-to=. '$(srcdir)')" \
	    TREE_BIN_TO_SBIN $(call relative_path,$(bindir),$(sbindir)) \
	    TREE_BIN_TO_DATA $(call relative_path,$(bindir),$(pkgdatadir)) >$@
