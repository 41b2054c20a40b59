# These run the rules and the store in the test's own process. docs/guarantees.md explains them.
PROOF_LINK = libsupport.a $(SERVICE_LINK) $(LDADD)

C_TESTS += tests/proof/plans
tests_proof_plans_LDADD = $(PROOF_LINK)
