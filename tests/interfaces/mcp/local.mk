# /mcp, with the official clients.
SCRIPT_TESTS += tests/interfaces/mcp/arguments.mjs
SCRIPT_TESTS += tests/interfaces/mcp/cancel.mjs
SCRIPT_TESTS += tests/interfaces/mcp/following.mjs
SLOW_TESTS += tests/interfaces/mcp/clients.mjs
SCRIPT_TESTS += tests/interfaces/mcp/results.mjs

EXTRA_DIST += tests/interfaces/mcp/agents.mjs
