# What only a store in PostgreSQL has. These start their own servers, whatever TEST_STORE says.
if WITH_POSTGRESQL
C_TESTS += tests/postgresql/backlogs
C_TESTS += tests/postgresql/dialect
C_TESTS += tests/postgresql/hosts
C_TESTS += tests/postgresql/outages
C_TESTS += tests/postgresql/round_trips
C_TESTS += tests/postgresql/start
C_TESTS += tests/postgresql/schemas
endif
tests_postgresql_backlogs_LDADD = $(PROOF_LINK)
tests_postgresql_dialect_LDADD = $(PROOF_LINK)
tests_postgresql_round_trips_SOURCES = tests/postgresql/round_trips.c tests/proof/site.c
tests_postgresql_round_trips_LDADD = $(RUNTIME_LINK) $(PROOF_LINK)
tests_postgresql_schemas_LDADD = $(PROOF_LINK)
