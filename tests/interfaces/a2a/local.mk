# /a2a/, with the official client and on the wire.
SCRIPT_TESTS += tests/interfaces/a2a/client.mjs
SCRIPT_TESTS += tests/interfaces/a2a/faults.mjs
SCRIPT_TESTS += tests/interfaces/a2a/wire.mjs

EXTRA_DIST += tests/interfaces/a2a/scene.mjs
