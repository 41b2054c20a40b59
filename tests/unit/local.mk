C_TESTS += tests/unit/names
EXTRA_DIST += tests/support/unit.h
