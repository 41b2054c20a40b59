SCRIPT_TESTS += tests/typescript/frames.mjs
SLOW_TESTS += tests/typescript/behaviours.mjs tests/typescript/package.mjs tests/typescript/chat.mjs
SLOW_TESTS += tests/typescript/durable.mjs
EXTRA_DIST += tests/typescript/anywhere.mjs tests/typescript/endurance.mjs tests/typescript/stage.mjs \
	tests/typescript/steps.mjs
EXTRA_DIST += tests/typescript/calls.mjs tests/typescript/faults.mjs tests/typescript/library.mjs \
	tests/typescript/print_api.mjs tests/typescript/proxy.mjs tests/typescript/scene.mjs \
	tests/typescript/methods.mjs tests/typescript/workers.mjs clients/behaviours.md clients/typescript/package.json \
	clients/typescript/README.md clients/typescript/src clients/typescript/tsconfig.json
EXTRA_DIST += tests/typescript/endings.mjs tests/typescript/installed.mjs \
	tests/typescript/networks.mjs tests/typescript/tokens.mjs tests/typescript/values.mjs
EXTRA_DIST += tests/typescript/chat_app.mjs tests/typescript/tsconfig.json examples/chat/README.md \
	examples/chat/package.json examples/chat/public examples/chat/screenshot.png examples/chat/src \
	examples/chat/tsconfig.json

GENERATED += clients/typescript/src/api.ts
generated/clients/typescript/src/api.ts: generated/docs/openapi.yaml tests/typescript/print_api.mjs
	$(AM_V_GEN)$(MKDIR_P) $(@D) && node $(srcdir)/tests/typescript/print_api.mjs $< >$@.new && mv $@.new $@
