# One program for each topic.
C_TESTS += tests/system/access
C_TESTS += tests/system/admin_guard
C_TESTS += tests/system/clock_steps
C_TESTS += tests/system/dead_letters
C_TESTS += tests/system/demo
C_TESTS += tests/system/leases
C_TESTS += tests/system/load
C_TESTS += tests/system/messages
C_TESTS += tests/system/nginx
C_TESTS += tests/system/requests
C_TESTS += tests/system/serve
C_TESTS += tests/system/turns

EXTRA_DIST += tests/demo.sh
