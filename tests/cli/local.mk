# The commands, run as a user runs them.
C_TESTS += tests/cli/advice
tests_cli_advice_LDADD = $(CLI_LINK) $(LDADD)
C_TESTS += tests/cli/agent
C_TESTS += tests/cli/causes
C_TESTS += tests/cli/connection
C_TESTS += tests/cli/following
C_TESTS += tests/cli/migrate
tests_cli_migrate_LDADD = $(STORE_LINK) $(LDADD)
C_TESTS += tests/cli/names
C_TESTS += tests/cli/offline
C_TESTS += tests/cli/operator
C_TESTS += tests/cli/recovery
C_TESTS += tests/cli/restore
C_TESTS += tests/cli/slow_link
C_TESTS += tests/cli/usage
tests_cli_usage_LDADD = $(CLI_LINK) $(LDADD)

PRELOADS += tests/cli/fast_clock.so
EXTRA_DIST += tests/cli/fast_clock.h
