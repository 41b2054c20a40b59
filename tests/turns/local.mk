# What a turn can do besides run: record steps, stream, wait, call others, remember, serve a browser.
C_TESTS += tests/turns/batch
C_TESTS += tests/turns/children
C_TESTS += tests/turns/clients
C_TESTS += tests/turns/conversations
C_TESTS += tests/turns/crew
C_TESTS += tests/turns/delayed
C_TESTS += tests/turns/end_users
C_TESTS += tests/turns/groups
C_TESTS += tests/turns/limits
C_TESTS += tests/turns/long_waits
C_TESTS += tests/turns/output
C_TESTS += tests/turns/replay
C_TESTS += tests/turns/steps
C_TESTS += tests/turns/suspension
C_TESTS += tests/turns/transcript
C_TESTS += tests/turns/waiting
C_TESTS += tests/turns/races
