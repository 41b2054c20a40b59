# What a turn can do besides run: record steps, stream, wait, call others, remember, serve a browser.
C_TESTS += tests/api/turns/batch
C_TESTS += tests/api/turns/children
C_TESTS += tests/api/turns/clients
C_TESTS += tests/api/turns/conversations
C_TESTS += tests/api/turns/crew
C_TESTS += tests/api/turns/delayed
C_TESTS += tests/api/turns/end_users
C_TESTS += tests/api/turns/groups
C_TESTS += tests/api/turns/limits
C_TESTS += tests/api/turns/long_waits
C_TESTS += tests/api/turns/output
C_TESTS += tests/api/turns/replay
C_TESTS += tests/api/turns/steps
C_TESTS += tests/api/turns/suspension
C_TESTS += tests/api/turns/transcript
C_TESTS += tests/api/turns/waiting
C_TESTS += tests/api/turns/races
