# Only `./dev fuzz` builds these, since they need clang. NAME.seeds has a first input on each line.
FUZZERS = tests/fuzz/json
EXTRA_PROGRAMS += tests/fuzz/json
CLEANFILES += $(FUZZERS)
EXTRA_DIST += tests/fuzz/fuzz.h tests/fuzz/run.sh $(FUZZERS:=.seeds)

tests_fuzz_json_LDFLAGS = -fsanitize=fuzzer
tests_fuzz_json_LDADD = $(BASE_LINK)

.PHONY: fuzzers
fuzzers: $(BUILT_SOURCES)
	$(MAKE) $(FUZZERS)
