noinst_LIBRARIES += libcoordinator.a
libcoordinator_a_SOURCES = src/coordinator/conversation.c src/coordinator/conversation.h
SQL_FILES += src/coordinator/conversation.sql

COORDINATOR_LINK = libcoordinator.a $(MAILBOX_LINK)
