noinst_LIBRARIES += libaccess.a
libaccess_a_SOURCES = \
	src/access/freeze.c src/access/freeze.h \
	src/access/quota.c src/access/quota.h \
	src/access/token.c src/access/token.h \
	src/access/workspace.c src/access/workspace.h
SQL_FILES += src/access/token.sql src/access/workspace.sql

ACCESS_LINK = libaccess.a $(LEDGER_LINK)
