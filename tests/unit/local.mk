C_TESTS += tests/unit/names
C_TESTS += tests/unit/settings_file
