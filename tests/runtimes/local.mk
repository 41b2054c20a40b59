# These need large downloads, some from conda-forge, so they are not part of `make check`.
# `./dev test --runtimes` installs those, and then runs them.
RUNTIME_TESTS = tests/runtimes/hosts.mjs tests/runtimes/node24.sh

EXTRA_DIST += $(RUNTIME_TESTS) tests/runtimes/guest.mjs tests/runtimes/edge.mjs \
	tests/runtimes/jest.cjs tests/runtimes/package.json tests/runtimes/package-lock.json
