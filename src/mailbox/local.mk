noinst_LIBRARIES += libmailbox.a
libmailbox_a_SOURCES = \
	src/mailbox/drain.c src/mailbox/drain.h \
	src/mailbox/fanout.c src/mailbox/fanout.h \
	src/mailbox/gate.c src/mailbox/gate.h \
	src/mailbox/mail.c src/mailbox/mail.h \
	src/mailbox/mailbox.c src/mailbox/mailbox.h \
	src/mailbox/outcome.c src/mailbox/outcome.h \
	src/mailbox/party.c src/mailbox/party.h \
	src/mailbox/presence.c src/mailbox/presence.h \
	src/mailbox/purge.c src/mailbox/purge.h \
	src/mailbox/session.c src/mailbox/session.h \
	src/mailbox/team.c src/mailbox/team.h
SQL_FILES += src/mailbox/fanout.sql src/mailbox/gate.sql src/mailbox/mailbox.sql \
	src/mailbox/party.sql src/mailbox/session.sql src/mailbox/team.sql

MAILBOX_LINK = libmailbox.a $(TASK_LINK)
