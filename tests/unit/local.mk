C_TESTS += tests/unit/names
C_TESTS += tests/unit/settings_file
EXTRA_DIST += tests/support/unit.h
