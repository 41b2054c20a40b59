noinst_LIBRARIES += libruntime.a
libruntime_a_SOURCES = \
	src/runtime/audience.c src/runtime/audience.h \
	src/runtime/budget.c src/runtime/budget.h \
	src/runtime/committer.c src/runtime/committer.h \
	src/runtime/job.c src/runtime/job.h \
	src/runtime/parking.c src/runtime/parking.h \
	src/runtime/round.c src/runtime/round.h \
	src/runtime/runtime.c src/runtime/runtime.h \
	src/runtime/scheduler.c src/runtime/scheduler.h \
	src/runtime/tail.c src/runtime/tail.h \
	src/runtime/waiter.c src/runtime/waiter.h

RUNTIME_LINK = libruntime.a $(BUS_LINK) $(METRICS_LINK)
