SLOW_TESTS += \
	tests/browser/access.mjs \
	tests/browser/answers.mjs \
	tests/browser/dead_letters.mjs \
	tests/browser/end_user.mjs \
	tests/browser/names.mjs \
	tests/browser/operator.mjs \
	tests/browser/scale.mjs \
	tests/browser/session_view.mjs \
	tests/browser/slips.mjs \
	tests/browser/steps.mjs \
	tests/browser/streams.mjs \
	tests/browser/turns.mjs \
	tests/browser/waiting.mjs \
	tests/browser/wayfinding.mjs \
	tests/browser/workspaces.mjs

EXTRA_DIST += tests/browser/browser.mjs tests/browser/mail.mjs tests/browser/sample.mjs \
	tests/browser/screenshots.mjs
