# These run the rules and the store in the test's own process. docs/testing.md explains them.
check_LIBRARIES += libproof.a
libproof_a_SOURCES = \
	tests/proof/dice.c tests/proof/dice.h \
	tests/proof/disk.c tests/proof/disk.h \
	tests/proof/rig.c tests/proof/rig.h \
	tests/proof/scenario.c tests/proof/scenario.h \
	tests/proof/sql_files.c tests/proof/sql_files.h
PROOF_LINK = libproof.a libsupport.a $(UPKEEP_LINK) $(LDADD)

C_TESTS += tests/proof/plans
tests_proof_plans_LDADD = $(PROOF_LINK)
C_TESTS += tests/proof/costs
tests_proof_costs_SOURCES = tests/proof/costs.c tests/proof/meter.c tests/proof/meter.h
tests_proof_costs_LDADD = $(PROOF_LINK)
C_TESTS += tests/proof/checkpoints
tests_proof_checkpoints_LDADD = $(PROOF_LINK)
C_TESTS += tests/proof/erasure
tests_proof_erasure_LDADD = $(PROOF_LINK)
C_TESTS += tests/proof/journal_costs
tests_proof_journal_costs_SOURCES = tests/proof/journal_costs.c tests/proof/meter.c tests/proof/meter.h
tests_proof_journal_costs_LDADD = $(PROOF_LINK)
C_TESTS += tests/proof/journal_erasure
tests_proof_journal_erasure_LDADD = $(PROOF_LINK)
C_TESTS += tests/proof/gather
tests_proof_gather_LDADD = $(PROOF_LINK)
C_TESTS += tests/proof/invariants
tests_proof_invariants_LDADD = $(PROOF_LINK)
C_TESTS += tests/proof/io_faults
tests_proof_io_faults_LDADD = $(RUNTIME_LINK) $(PROOF_LINK)
C_TESTS += tests/proof/migrations
tests_proof_migrations_LDADD = $(PROOF_LINK)
C_TESTS += tests/proof/pacing
C_TESTS += tests/proof/power_loss
tests_proof_pacing_LDADD = $(PROOF_LINK)
tests_proof_power_loss_LDADD = $(PROOF_LINK)
C_TESTS += tests/proof/records
tests_proof_records_LDADD = $(PROOF_LINK)
C_TESTS += tests/proof/scrub
tests_proof_scrub_LDADD = $(PROOF_LINK)
C_TESTS += tests/proof/sharing
tests_proof_sharing_LDADD = $(RUNTIME_LINK) $(PROOF_LINK)
C_TESTS += tests/proof/spills
tests_proof_spills_LDADD = $(RUNTIME_LINK) $(PROOF_LINK)
C_TESTS += tests/proof/statements
tests_proof_statements_SOURCES = tests/proof/statements.c tests/proof/site.c tests/proof/site.h
tests_proof_statements_LDADD = $(RUNTIME_LINK) $(PROOF_LINK)
C_TESTS += tests/proof/sweepers
tests_proof_sweepers_LDADD = $(PROOF_LINK)

EXTRA_DIST += tests/proof/fixtures
check_PROGRAMS += tests/proof/make_fixture
tests_proof_make_fixture_LDADD = $(PROOF_LINK)
.PHONY: fixture
fixture: $(BUILT_SOURCES) tests/proof/make_fixture
	tests/proof/make_fixture $(srcdir)/tests/proof/fixtures
