C_TESTS += tests/unit/json_scan
C_TESTS += tests/unit/names
C_TESTS += tests/unit/settings
C_TESTS += tests/unit/settings_file
