# No workspace can stop another: each program puts a stack under one kind of load.
libsupport_a_SOURCES += tests/isolation/bystander.c tests/isolation/bystander.h

C_TESTS += tests/isolation/batches
C_TESTS += tests/isolation/dead_letters
C_TESTS += tests/isolation/quotas
C_TESTS += tests/isolation/making_room
C_TESTS += tests/isolation/memory
C_TESTS += tests/isolation/teams
C_TESTS += tests/isolation/disk
C_TESTS += tests/isolation/operator
