noinst_LIBRARIES += libtask.a
libtask_a_SOURCES = \
	src/task/card.c src/task/card.h \
	src/task/task.c src/task/task.h
SQL_FILES += src/task/card.sql src/task/task.sql

TASK_LINK = libtask.a $(QUEUE_LINK)
