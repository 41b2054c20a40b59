# No workspace can stop another: each program puts a stack under one kind of load.
libsupport_a_SOURCES += tests/promises/isolation/bystander.c tests/promises/isolation/bystander.h

C_TESTS += tests/promises/isolation/batches
C_TESTS += tests/promises/isolation/dead_letters
C_TESTS += tests/promises/isolation/quotas
C_TESTS += tests/promises/isolation/making_room
C_TESTS += tests/promises/isolation/memory
C_TESTS += tests/promises/isolation/teams
C_TESTS += tests/promises/isolation/disk
C_TESTS += tests/promises/isolation/operator
