# These hold today's programs to what each folder of releases/ recorded. See docs/testing.md.
SCRIPT_TESTS += tests/compat/stores.mjs
C_TESTS += tests/compat/migrated
SLOW_TESTS += tests/compat/names.mjs
EXTRA_DIST += tests/compat/calls.mjs tests/compat/record.mjs tests/compat/release.mjs \
	tests/compat/scene.mjs tests/compat/scene_kit.mjs tests/compat/scene_reads.mjs \
	tests/compat/scene_turns.mjs tests/compat/changes.mjs tests/compat/surface.mjs \
	tests/compat/surface_declared.mjs tests/compat/releases

# RELEASE is a checkout that `./dev build` has built, and DATABASE the URL of an empty database.
RELEASE = $(abs_srcdir)
.PHONY: record-release
record-release: all tests/support/clock_shift.so
	RESTANTE_BUILD='$(abs_builddir)' node $(srcdir)/tests/compat/record.mjs '$(RELEASE)' '$(DATABASE)'
