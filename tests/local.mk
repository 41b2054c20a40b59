# A test joins one of three lists, in the local.mk of its folder:
#   C_TESTS       tests/FOLDER/NAME, built from NAME.c and linked with LDADD
#   SCRIPT_TESTS  a .sh, .mjs or .py file, which exits 0, or 77 to be skipped
#   SLOW_TESTS    the same, but left out of the run under sanitizers
# Scripts find the programs in $RESTANTE_BUILD, and the checkout in $RESTANTE_SOURCE.
C_TESTS =
SCRIPT_TESTS =
SLOW_TESTS =
check_LIBRARIES =
check_DATA =

check_PROGRAMS += $(C_TESTS)
TESTS += $(SLOW_TESTS) $(SCRIPT_TESTS) $(C_TESTS)
SANITIZED_TESTS = $(SCRIPT_TESTS) $(C_TESTS)
EXTRA_DIST += $(SCRIPT_TESTS) $(SLOW_TESTS) dev

AM_CPPFLAGS += -I$(srcdir)/tests $(CMOCKA_CFLAGS)

TEST_EXTENSIONS = .sh .mjs .py
LOG_COMPILER = timeout --foreground --verbose 600
SH_LOG_COMPILER = $(LOG_COMPILER)
MJS_LOG_COMPILER = $(LOG_COMPILER) $(srcdir)/tests/support/node.sh
AM_TESTS_ENVIRONMENT = export RESTANTE_BUILD='$(abs_builddir)' RESTANTE_SOURCE='$(abs_srcdir)' \
	ASAN_OPTIONS=abort_on_error=1 UBSAN_OPTIONS=abort_on_error=1:print_stacktrace=1;

# For the scripts in .ci/.
LINT_FLAGS = $(DEFS) $(AM_CPPFLAGS) $(AM_CFLAGS)
.PHONY: test-parts
test-parts: $(check_LIBRARIES) $(check_DATA) $(filter-out $(C_TESTS),$(check_PROGRAMS))
print-%:
	@:$(info $($*))

include tests/support/local.mk
include tests/unit/local.mk
include tests/proof/local.mk
include tests/model/local.mk
include tests/system/local.mk
include tests/turns/local.mk
include tests/cli/local.mk
include tests/runner/local.mk
include tests/mcp/local.mk
include tests/a2a/local.mk
include tests/compat/local.mk
include tests/drills/local.mk
include tests/isolation/local.mk
include tests/postgresql/local.mk
include tests/history/local.mk
include tests/openapi/local.mk
include tests/browser/local.mk
include tests/typescript/local.mk
include tests/runtimes/local.mk
include tests/python/local.mk
include tests/install/local.mk
include tests/bench/local.mk
include tests/fuzz/local.mk
