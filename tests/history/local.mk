check_LIBRARIES += libhistory.a
libhistory_a_SOURCES = \
	tests/history/agents.c tests/history/agents.h \
	tests/history/checks.c tests/history/checks.h \
	tests/history/client.h \
	tests/history/clients.c tests/history/clients.h \
	tests/history/faults.c tests/history/faults.h \
	tests/history/history.c tests/history/history.h \
	tests/history/journal.h tests/history/journal_checks.c \
	tests/history/outages.c tests/history/outages.h \
	tests/history/replicas.c tests/history/replicas.h \
	tests/history/run.c tests/history/run.h

C_TESTS += tests/history/cluster
tests_history_cluster_LDADD = libhistory.a $(LDADD)
C_TESTS += tests/history/controls
tests_history_controls_LDADD = libhistory.a $(LDADD)
C_TESTS += tests/history/lag
tests_history_lag_LDADD = libhistory.a $(LDADD)
C_TESTS += tests/history/soak
tests_history_soak_LDADD = libhistory.a $(LDADD)
