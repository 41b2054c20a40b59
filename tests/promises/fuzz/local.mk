# Only `./dev fuzz` builds these, since they need clang. NAME.seeds has a first input on each line.
FUZZERS = tests/promises/fuzz/a2a tests/promises/fuzz/json tests/promises/fuzz/mcp \
	tests/promises/fuzz/request
EXTRA_PROGRAMS += $(FUZZERS)
CLEANFILES += $(FUZZERS)
EXTRA_DIST += tests/promises/fuzz/fuzz.h tests/promises/fuzz/run.sh $(FUZZERS:=.seeds)

tests_promises_fuzz_a2a_SOURCES = tests/promises/fuzz/a2a.c tests/promises/fuzz/site.c \
	tests/promises/fuzz/site.h
tests_promises_fuzz_a2a_LDFLAGS = -fsanitize=fuzzer
tests_promises_fuzz_a2a_LDADD = $(API_LINK) $(PROOF_LINK)

tests_promises_fuzz_json_LDFLAGS = -fsanitize=fuzzer
tests_promises_fuzz_json_LDADD = $(BASE_LINK)

tests_promises_fuzz_mcp_SOURCES = tests/promises/fuzz/mcp.c tests/promises/fuzz/site.c \
	tests/promises/fuzz/site.h
tests_promises_fuzz_mcp_LDFLAGS = -fsanitize=fuzzer
tests_promises_fuzz_mcp_LDADD = $(API_LINK) $(PROOF_LINK)

tests_promises_fuzz_request_SOURCES = tests/promises/fuzz/request.c \
	tests/promises/fuzz/site.c tests/promises/fuzz/site.h
tests_promises_fuzz_request_LDFLAGS = -fsanitize=fuzzer
tests_promises_fuzz_request_LDADD = $(API_LINK) $(PROOF_LINK)

.PHONY: fuzzers
fuzzers: $(BUILT_SOURCES)
	$(MAKE) $(FUZZERS)
